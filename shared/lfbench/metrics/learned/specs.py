from lfbench.metrics.spec import MetricSpec

LEARNED_METRICS: tuple[MetricSpec, ...] = ()
