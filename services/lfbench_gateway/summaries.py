"""What the leaderboard says of a submission, worked out once when it ends."""

from lfbench.analysis.bd_table import mean_of_present
from lfbench.api.leaderboard import Summary
from lfbench.codecs.recipe import TARGET
from lfbench.jobs.plan import Plan, PlannedScene
from lfbench.report.results import Results


def summarise(plan: Plan, results: Results, condition: str) -> Summary:
    rows = [row for row in results.stimuli if row.condition == condition]
    by_scene = [row for row in results.bd if row.condition == condition]
    # An average over fewer scenes, or over other rates than the protocol's, does not compare with the others.
    is_whole = all(row.scores for row in results.stimuli if row.condition in (condition, results.anchor))
    has_values = all(row.bd_rate is not None for row in by_scene if row.metric == results.metrics[0].id)
    scenes = {batch.scene.name: batch.scene for batch in plan.batches}.values()
    return Summary(
        condition=condition,
        verified=all(row.verified for row in rows),
        complete=is_whole and has_values and all(_keeps_to_the_rates(scene, results, condition) for scene in scenes),
        averages=[row for row in results.bd_averages if row.condition == condition],
        by_scene=by_scene,
        encode_seconds=mean_of_present(row.encoding.seconds for row in rows if row.encoding),
        decode_seconds=mean_of_present(
            row.decode_seconds + (row.synthesis_seconds or 0) for row in rows if row.decode_seconds is not None
        ),
    )


def _keeps_to_the_rates(scene: PlannedScene, results: Results, condition: str) -> bool:
    """Whether it meets just the scene's targets; or, where there are none, has as many points as the anchor."""
    own, anchor = (
        [row for row in results.stimuli if (row.scene, row.condition) == (scene.name, name)]
        for name in (condition, results.anchor)
    )
    if scene.ladder is None:
        return len(own) >= len(anchor)
    met = [row.value for row in own if row.control == TARGET and row.encoding and row.encoding.target_met]
    return len(own) == len(met) and sorted(met) == sorted(scene.ladder)
