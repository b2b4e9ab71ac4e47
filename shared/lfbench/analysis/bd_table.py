"""Bjøntegaard deltas of every condition against an anchor, scene by scene and on average."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import product
from statistics import fmean

from lfbench.analysis.tables import csv_text

AVERAGE = "average"


@dataclass(frozen=True)
class RatePoint:
    scene: str
    condition: str
    bpp: float
    """NaN for a stimulus that failed: its curve goes on without it, and the note says so."""
    values: Mapping[str, float | None]


@dataclass(frozen=True)
class BdRow:
    scene: str
    condition: str
    metric: str
    bd_rate: float | None
    """Per cent; negative is a saving."""
    bd_quality: float | None
    """Test minus anchor, in the metric's units."""
    note: str


def bd_rows(
    points: Iterable[RatePoint],
    anchor: str,
    metrics: Sequence[str],
    higher_is_better: Mapping[str, bool] | None = None,
) -> list[BdRow]:
    """A row for each scene, condition other than `anchor`, and metric, in the order first seen.

    A metric that `higher_is_better` does not name takes its direction from each pair of curves.
    """
    curves: defaultdict[tuple[str, str], list[RatePoint]] = defaultdict(list)
    for point in points:
        curves[point.scene, point.condition].append(point)
    scenes = dict.fromkeys(scene for scene, _ in curves)
    conditions = dict.fromkeys(condition for _, condition in curves if condition != anchor)
    rows = []
    for scene, condition, metric in product(scenes, conditions, metrics):
        # Imported here because scipy is slow to load, and many runs compare nothing.
        from lfbench.analysis.bjontegaard import delta

        anchor_curve, test_curve = (
            [(point.bpp, point.values.get(metric)) for point in curves[scene, name]] for name in (anchor, condition)
        )
        found = delta(anchor_curve, test_curve, (higher_is_better or {}).get(metric))
        rows.append(BdRow(scene, condition, metric, found.rate, found.quality, found.note))
    return rows


def by_comparison(rows: Iterable[BdRow]) -> list[list[BdRow]]:
    """The rows in groups of one condition and one metric, in the order first seen."""
    groups: defaultdict[tuple[str, str], list[BdRow]] = defaultdict(list)
    for row in rows:
        groups[row.condition, row.metric].append(row)
    return list(groups.values())


def bd_averages(rows: Iterable[BdRow]) -> list[BdRow]:
    """The mean over scenes for each condition and metric. Its note names the scenes that have no value."""
    return [_average(group) for group in by_comparison(rows)]


def marked(rows: Iterable[BdRow], anchor: str, unverified: Collection[str]) -> list[BdRow]:
    """With a note wherever either curve is that of an `unverified` condition."""
    return [
        with_note(row, *(f"{name} is unverified" for name in (row.condition, anchor) if name in unverified))
        for row in rows
    ]


def with_note(row: BdRow, *notes: str) -> BdRow:
    return replace(row, note="; ".join(filter(None, [*notes, row.note])))


def bd_csv(rows: Iterable[BdRow]) -> str:
    """The text of `bd.csv`."""
    return csv_text([field.name for field in fields(BdRow)], map(asdict, rows))


def _average(rows: Sequence[BdRow]) -> BdRow:
    no_rate = ", ".join(row.scene for row in rows if row.bd_rate is None)
    no_quality = ", ".join(row.scene for row in rows if row.bd_quality is None)
    omitted = (
        {"omits": no_rate} if no_rate == no_quality else {"BD-rate omits": no_rate, "BD-quality omits": no_quality}
    )
    return BdRow(
        scene=AVERAGE,
        condition=rows[0].condition,
        metric=rows[0].metric,
        bd_rate=mean_of_present(row.bd_rate for row in rows),
        bd_quality=mean_of_present(row.bd_quality for row in rows),
        note="; ".join(f"{label} {scenes}" for label, scenes in omitted.items() if scenes),
    )


def mean_of_present(values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return fmean(present) if present else None
