"""Results from a plan and whatever of it the store holds. Pooling happens here, so changing it scores nothing again."""

import math
from collections import defaultdict
from collections.abc import Mapping

from lfbench.analysis.bd_table import RatePoint, bd_averages, bd_rows, marked
from lfbench.codecs.external.manifest import Form
from lfbench.jobs.plan import Batch, Plan
from lfbench.jobs.records import Failure, Pictures, Record, StoredField, StoredScore, pictures_name
from lfbench.jobs.store import Store, load
from lfbench.jobs.survey import Standing, survey
from lfbench.metrics.pooling import Pooling
from lfbench.metrics.registry import METRICS
from lfbench.report.results import MetricInfo, PooledScore, Results, SceneInfo, StimulusResult
from lfbench.synthesis.registry import SYNTHESISERS


def collect(plan: Plan, store: Store, failures: Mapping[str, Failure]) -> Results:
    pooling = Pooling.parse(plan.pooling)
    standings = [(batch, standing) for batch in plan.batches for standing in survey(batch, store, failures)]
    stimuli = [_stimulus(batch, standing, pooling, store) for batch, standing in standings]
    points = [RatePoint(row.scene, row.condition, row.bpp or math.nan, row.values) for row in stimuli]
    bd = bd_rows(points, plan.anchor, plan.metrics, {name: METRICS[name].higher_is_better for name in plan.metrics})
    unverified = {row.condition for row in stimuli if not row.verified}
    return Results(
        anchor=plan.anchor,
        pooling=plan.pooling,
        metrics=[MetricInfo.model_validate(METRICS[name], from_attributes=True) for name in plan.metrics],
        scenes=[_scene(batch, store) for batch in {batch.scene.name: batch for batch in plan.batches}.values()],
        stimuli=stimuli,
        bd=marked(bd, plan.anchor, unverified),
        bd_averages=marked(bd_averages(bd), plan.anchor, unverified),
        versions=_versions([standing for _, standing in standings]),
    )


def _scene(batch: Batch, store: Store) -> SceneInfo:
    scene = batch.scene
    return SceneInfo(
        name=scene.name,
        geometry=scene.field.geometry,
        digest=scene.field.digest,
        findings=scene.findings,
        pictured_view=batch.pictured_view,
        images=_images(batch, None, store),
    )


def _stimulus(batch: Batch, standing: Standing, pooling: Pooling, store: Store) -> StimulusResult:
    stimulus, records = standing.stimulus, standing.records
    specs = [stimulus.recipe.spec, *([SYNTHESISERS[stimulus.synthesis]] if stimulus.synthesis else [])]
    decoding = records["decode"].outcome.usage if "decode" in records else None
    return StimulusResult(
        scene=batch.scene.name,
        stimulus=stimulus.id,
        condition=stimulus.condition,
        family=stimulus.family,
        **stimulus.recipe.model_dump(exclude={"tolerance", "packaged"}),
        step=stimulus.step,
        synthesis=stimulus.synthesis,
        variants=[spec.variant for spec in specs],
        encoding=records["encode"].outcome.encoding if "encode" in records else None,
        decode_seconds=decoding.seconds if decoding else None,
        decode_cpu_seconds=decoding.cpu_seconds if decoding else None,
        decode_peak_memory_bytes=decoding.peak_memory_bytes if decoding else None,
        package=stimulus.package,
        verified=not stimulus.package or stimulus.package.form != Form.BITSTREAMS_AND_VIEWS,
        synthesis_seconds=records[stimulus.synthesis_kind].seconds if stimulus.synthesis_kind in records else None,
        digest=standing.dense.digest if standing.dense else None,
        scores={
            metric: PooledScore(
                value=pooling.pool(score.per_view, METRICS[metric]) if score.per_view else score.whole_field,
                per_view=score.per_view,
                reason=score.reason,
            )
            for metric, score in standing.scores.items()
        },
        failure=standing.failure,
        images=_images(batch, standing.dense, store) if standing.dense else {},
    )


def _images(batch: Batch, distorted: StoredField | None, store: Store) -> dict[str, str]:
    pictures = load(store, pictures_name(batch.scene.field, distorted, batch.pictured_view), Pictures)
    return pictures.images if pictures else {}


def _versions(standings: list[Standing]) -> dict[str, list[str]]:
    versions = defaultdict(set)
    for standing in standings:
        made: list[Record | StoredScore] = [*standing.records.values(), *standing.scores.values()]
        for result in made:
            for name, version in result.versions.items():
                versions[name].add(version)
    return {name: sorted(found) for name, found in versions.items()}
