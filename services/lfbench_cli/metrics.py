"""`lfbench metrics`."""

from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_json, print_table

_LISTED = ("id", "description", "higher_is_better", "range", "unit", "input", "min_side", "whole_field", "variant")


def metrics(as_json: AsJson = False) -> None:
    """List the metrics that scoring and benchmarks can use."""
    from lfbench.metrics.registry import METRICS

    if as_json:
        print_json(
            [
                {name: getattr(spec, name) for name in _LISTED}
                | {"extra": "learned" if spec.learned else None, "installed": spec.installed}
                for spec in METRICS.values()
            ]
        )
        return
    rows = [
        (
            spec.id,
            "higher" if spec.higher_is_better else "lower",
            _span(*spec.range, spec.unit),
            spec.input,
            spec.variant,
            "learned" + ("" if spec.installed else " (not installed)") if spec.learned else "",
        )
        for spec in METRICS.values()
    ]
    print_table([("Metric", "Better", "Range", "Input", "Variant", "Extra"), *rows], text_columns=6)


def _span(lowest: float | None, highest: float | None, unit: str) -> str:
    ends = [f"{word} {end:g}" for word, end in (("from", lowest), ("to", highest)) if end is not None]
    return f"{' '.join(ends) or 'any'} {unit}".rstrip()
