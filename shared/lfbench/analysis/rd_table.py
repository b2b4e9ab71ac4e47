"""Rate-distortion points from anyone's table: which column is the scene, the condition, the rate or a metric."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from lfbench.analysis.bd_table import RatePoint
from lfbench.analysis.names import check_spellings
from lfbench.analysis.table import UNCOMPUTED, Table, column_key, is_number, without_unit
from lfbench.analysis.table_reader import read_table
from lfbench.errors import InputError, about, unknown

ONLY_SCENE = "all"
MAX_COMPARISONS = 20_000

USUAL_NAMES = {
    "scene": ("scene", "lightfield", "light_field", "sequence", "content", "image", "video", "clip", "dataset"),
    "condition": ("condition", "configuration", "config", "method", "codec", "encoder"),
    "rate": ("bpp", "bits_per_pixel", "actual_bpp", "actual_rate", "bitrate", "bit_rate", "rate", "kbps"),
}
"""Of two in one table, the earlier wins."""

_RUN_COLUMNS = ["scene", "stimulus", "condition", "family", "bpp"]
_SETTING = re.compile(
    r"(?<![a-z])(target|qp|q|cq|crf|lambda|step|preset|scan|speed|effort|level|gop|synthesis|encodes|threads|seed"
    r"|(enc|dec|run)?time|seconds|secs?|duration|fps|memory|bytes|bits?|(file)?size|ratio|bpp|(bit)?rate|[km]bps"
    r"|width|height|frames|views|depth|id|point|version|date|year|sha|md5|hash|unnamed|notes?|comments?)(?![a-z])"
    r"|^(stimulus|family|index|no|row|run|#)$"
)
_ABOUT_SCORES = re.compile(
    r"(d?mos_)?((lower_|upper_|95%?_)?ci(_?95%?)?(_low|_high|_lower|_upper)?|std(ev|_?dev|err)?|sd|sem?"
    r"|standard_(error|deviation))|n|votes|ratings|observers|subjects"
)
_DRESSED_NUMBER = re.compile(r"[-+\u2212]?(\d{1,3}([,. ']\d{3})+([.,]\d+)?|[\d.,]+ ?(%|dB))")
_KNOWN_METRIC = re.compile(r"psnr|ssim|vmaf|lpips|dists|vdp")


@dataclass(frozen=True)
class RdTable:
    table: Table
    points: list[RatePoint]
    """One for each row."""
    metrics: list[str]
    """In lower case, however the header spells them."""
    roles: dict[str, str]
    """The columns taken for the `condition`, the `rate` and, if there is one, the `scene`."""
    ignored: list[str]
    unverified: set[str]
    """The conditions that a run's `verified` column marks so."""


def read_rd_table(
    path: Path,
    anchor: str,
    metrics: Sequence[str] = (),
    *,
    scene_column: str | None = None,
    condition_column: str | None = None,
    rate_column: str | None = None,
    metrics_optional: bool = False,
) -> RdTable:
    """Read a table with a row for each coded point. Columns that are not given are found by their usual names."""
    given = {"scene": scene_column, "condition": condition_column, "rate": rate_column}
    landmarks = [name for role, usual in USUAL_NAMES.items() for name in (given[role], *usual) if name]
    table = read_table(path, [*landmarks, *metrics])
    with about(path):
        roles = _roles(table, given)
        columns = list(dict.fromkeys(map(table.column, metrics))) or likely_metrics(table, roles.values())
        if not columns and not metrics_optional:
            raise InputError(f"no metric column among {', '.join(table.columns):.300}; name one with --metrics")
        points = _points(table, roles, columns)
        _check_comparable(points, anchor, len(columns) + metrics_optional)
    ignored = [column for column in table.columns if column not in (*roles.values(), *columns)]
    unverified = unverified_names(table, [point.condition for point in points])
    return RdTable(table, points, [column.lower() for column in columns], roles, ignored, unverified)


def _roles(table: Table, given: dict[str, str | None]) -> dict[str, str]:
    roles = {role: table.column(name) for role, name in given.items() if name}
    if len(set(roles.values())) < len(roles):
        raise InputError("the scene, the condition and the rate each need a column of their own; check the options")
    free = {without_unit(column): column for column in reversed(table.columns) if column not in roles.values()}
    for role, usual in USUAL_NAMES.items():
        if found := next((free[name] for name in usual if name in free), None):
            roles.setdefault(role, found)
        if role not in roles and role != "scene":
            raise InputError(f"no {role} column among {', '.join(table.columns):.300}; name it with --{role}-column")
    return roles


def likely_metrics(table: Table, taken: Collection[str]) -> list[str]:
    """The columns besides `taken` that hold metrics. In a run's `results.csv`, those are the numbers after `note`."""
    keys = [column_key(column) for column in table.columns]
    if keys[: len(_RUN_COLUMNS)] == _RUN_COLUMNS and "note" in keys[:-1]:
        candidates = table.columns[keys.index("note") + 1 :]
    else:
        candidates = [column for column in table.columns if not _is_setting(column_key(column))]
    # One number is enough, so that a typo in another cell is reported and does not hide the column.
    return [
        column
        for column in candidates
        if column not in taken
        and not _ABOUT_SCORES.fullmatch(without_unit(column))
        and (_KNOWN_METRIC.search(column_key(column)) or any(map(_is_quantity, table.cells[column])))
    ]


def unverified_names(table: Table, names: Sequence[str]) -> set[str]:
    """Those of `names`, one for each row, that a run's `verified` column marks so."""
    flags = table.texts(column) if (column := table.find(["verified"])) else ()
    return {name for name, flag in zip(names, flags, strict=False) if flag.lower() == "false"}


def _is_quantity(cell: str) -> bool:
    """Also `1,234.5` and `97 %`, which must be refused rather than passed over as text."""
    return is_number(cell) or cell == UNCOMPUTED or _DRESSED_NUMBER.fullmatch(cell) is not None


def _is_setting(key: str) -> bool:
    return bool(_SETTING.search(key)) or any(key in usual for usual in USUAL_NAMES.values())


def _points(table: Table, roles: dict[str, str], metric_columns: Sequence[str]) -> list[RatePoint]:
    scenes = table.names(roles["scene"]) if "scene" in roles else [ONLY_SCENE] * len(table.lines)
    conditions = table.names(roles["condition"])
    check_spellings("scenes", set(scenes))
    check_spellings("conditions", set(conditions))
    values = {column.lower(): table.numbers(column) for column in metric_columns}
    points = []
    for row, rate in enumerate(table.numbers(roles["rate"])):
        measured = {metric: numbers[row] for metric, numbers in values.items()}
        failed = rate is None and all(value is None for value in measured.values())
        if not failed and (rate is None or not 0 < rate < math.inf):
            raise table.fault(roles["rate"], row, "is not a rate above zero; give the achieved rate or delete the row")
        points.append(RatePoint(scenes[row], conditions[row], math.nan if rate is None else rate, measured))
    return points


def _check_comparable(points: Sequence[RatePoint], anchor: str, metric_count: int) -> None:
    conditions = dict.fromkeys(point.condition for point in points)
    comparisons = len({point.scene for point in points}) * (len(conditions) - 1) * metric_count
    if comparisons > MAX_COMPARISONS:
        raise InputError(
            f"{comparisons:,} comparisons are more than the limit of {MAX_COMPARISONS:,}; "
            "check the scene and condition columns, choose fewer --metrics, or split the table"
        )
    if anchor not in conditions:
        raise unknown("anchor", anchor, conditions)
    if len(conditions) == 1:
        raise InputError(f"{anchor!r} is the only condition; add the rows of another, or check --condition-column")
