"""What the leaderboard says of a submission, worked out once when it ends."""

from collections.abc import Collection, Iterable
from statistics import fmean

from lfbench.api.leaderboard import Summary
from lfbench.report.results import Results


def summarise(results: Results, conditions: Collection[str]) -> list[Summary]:
    return [_summary(results, condition) for condition in conditions]


def _summary(results: Results, condition: str) -> Summary:
    rows = [row for row in results.stimuli if row.condition == condition]
    by_scene = [row for row in results.bd if row.condition == condition]
    # An average over fewer scenes, or over a curve that lacks a point, does not compare with the others.
    is_whole = all(row.scores for row in results.stimuli if row.condition in (condition, results.anchor))
    has_values = all(row.bd_rate is not None for row in by_scene if row.metric == results.metrics[0].id)
    return Summary(
        condition=condition,
        verified=all(row.verified for row in rows),
        complete=is_whole and has_values,
        averages=[row for row in results.bd_averages if row.condition == condition],
        by_scene=by_scene,
        encode_seconds=_mean(row.encoding.seconds for row in rows if row.encoding),
        decode_seconds=_mean(
            row.decode_seconds + (row.synthesis_seconds or 0) for row in rows if row.decode_seconds is not None
        ),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return fmean(present) if present else None
