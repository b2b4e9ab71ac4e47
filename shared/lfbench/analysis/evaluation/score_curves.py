"""Bjøntegaard deltas with subjective scores for the metric."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lfbench.analysis.bd_table import BdRow, RatePoint, bd_rows, with_note
from lfbench.analysis.evaluation.columns import StimulusTable, with_scenes
from lfbench.analysis.evaluation.options import EvaluationOptions
from lfbench.analysis.evaluation.scores import read_score_table, scores_of
from lfbench.analysis.rd_table import RdTable
from lfbench.analysis.simulated import SIMULATED_NOTICE
from lfbench.errors import InputError


@dataclass(frozen=True)
class ScoreDeltas:
    metric: str
    rows: list[BdRow]
    simulated: bool
    notes: list[str]
    """What did not join."""


def score_deltas(path: Path, curves: RdTable, anchor: str, scores: Path, column: str | None = None) -> ScoreDeltas:
    """For the `curves` read from `path`. Tests seldom show every coded point, so a curve goes on without the others."""
    options = EvaluationOptions(scene_column=curves.roles.get("scene"), score_column=column or None)
    coded, rated = StimulusTable.of(path, curves.table, options), read_score_table(scores, options)
    coded, rated = with_scenes(coded, [rated]), with_scenes(rated, [coded])
    if coded.roles["stimulus"] == curves.roles["condition"]:
        raise InputError(f"{path}: does not name its points; add a column `stimulus`, with the names in {scores}")
    found = scores_of(rated, options)
    name = found.column.lower()
    if name in curves.metrics:
        raise InputError(f"{path}: has a column {name!r} too; leave out --scores, or choose others with --metrics")
    values = {key: value for key, value in found.values.items() if not math.isnan(value)}
    if values.keys().isdisjoint(coded.keys):
        raise InputError(f"{scores}: has no stimulus of {path}, such as {str(coded.keys[0])!r}; use the same names")
    on_curves = [
        (key, (each.scene, each.condition), each.bpp) for key, each in zip(coded.keys, curves.points, strict=True)
    ]
    shown = {curve for key, curve, _ in on_curves if key in values}
    thinned = {curve for key, curve, _ in on_curves if key not in values} & shown
    points = [
        RatePoint(*curve, rate, {name: values.get(key)})
        for key, curve, rate in on_curves
        if key in values or curve not in shown
    ]
    rows = [
        with_note(row, "leaves out points with no score")
        if thinned & {(row.scene, row.condition), (row.scene, anchor)}
        else row
        for row in bd_rows(points, anchor, [name])
    ]
    strays = {"No score for": set(coded.keys) - values.keys(), "No rate for": values.keys() - set(coded.keys)}
    notes = [f"{label} {', '.join(map(str, sorted(keys)))}." for label, keys in strays.items() if keys]
    return ScoreDeltas(name, rows, found.simulated, notes)


def marked_simulated(rows: Iterable[BdRow], metrics: Iterable[str]) -> list[BdRow]:
    """With the notice on the rows of those `metrics`."""
    names = set(metrics)
    return [with_note(row, SIMULATED_NOTICE.removesuffix(".")) if row.metric in names else row for row in rows]
