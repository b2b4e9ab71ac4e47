"""Ratings with one column for each observer."""

import re
from collections import Counter
from fnmatch import fnmatchcase

from lfbench.analysis.table import UNCOMPUTED, column_key, is_missing, is_number
from lfbench.errors import InputError
from lfbench.subjective.categories import ACR, DSCS, DSIS, category_key, cell_key
from lfbench.subjective.options import ScaleOptions
from lfbench.subjective.vote_table import VoteTable

_SUMMARY = "d?mos|mean|average|avg|median|std|stdev|sd|sos|var|variance|ci|sum|total|count"
_NO_OBSERVER = re.compile(rf"(?<![a-z])({_SUMMARY}|bpp|qp|crf|(bit)?rate|kbps|psnr|ssim|vmaf|unnamed)(?![a-z])")
_INDEX = ("id", "index", "no", "n", "row", "#", "level")
_NAME_THEM = "name the observers' columns with --observer-columns, such as 's*'"


def observer_columns(votes: VoteTable, options: ScaleOptions) -> list[str]:
    """Refuses where a column of other numbers might pass for an observer."""
    taken = {column for role, columns in votes.roles.items() if role not in ("a", "b") for column in columns}
    free = [column for column in votes.table.columns if column not in taken]
    if options.observer_columns:
        return _chosen(free, options.observer_columns)
    if not options.header:
        return free
    labels = {category_key(name) for name in (*DSCS, *DSIS, *ACR, *options.categories)}
    columns = [
        column
        for column in free
        if not _NO_OBSERVER.search(column_key(column))
        and column_key(column) not in _INDEX
        and any(
            is_number(cell) or cell == UNCOMPUTED or category_key(cell) in labels for cell in votes.table.cells[column]
        )
    ]
    columns = [column for column in free if column in columns or _has_initials(votes, column, columns)]
    stimuli = set(zip(votes.cells("scene"), votes.cells("stimulus"), strict=True))
    if len(columns) < 2 or (len(columns) < 5 and 2 * len(stimuli) <= len(votes.table.lines)):
        raise InputError(
            f"cannot tell the votes among the columns {', '.join(votes.table.columns):.300}; for a row a vote, give "
            f"--column observer=NAME and the like; for a column an observer, {_NAME_THEM}"
        )
    if odd := _odd_columns(votes, columns):
        raise InputError(f"the column {odd[0]!r} is unlike the others and may be no observer; {_NAME_THEM}")
    return columns


def stimulus_names(votes: VoteTable, options: ScaleOptions) -> list[str]:
    """A bare matrix has its rows numbered."""
    if not options.header and "stimulus" not in votes.roles:
        return [str(row + 1) for row in range(len(votes.table.lines))]
    names = list(votes.names("stimulus"))
    for row, name in enumerate(names):
        if re.fullmatch(f"({_SUMMARY}):?", name.lower()):
            raise votes.table.fault(votes.column("stimulus"), row, "looks like a summary; delete the row or rename it")
    return names


def _chosen(columns: list[str], patterns: tuple[str, ...]) -> list[str]:
    chosen: set[str] = set()
    for pattern in patterns:
        found = [name for name in columns if name == pattern or fnmatchcase(name.casefold(), pattern.casefold())]
        if not found:
            raise InputError(f"no column among {', '.join(columns):.300} is {pattern!r}; correct --observer-columns")
        chosen.update(found)
    return [column for column in columns if column in chosen]


def _has_initials(votes: VoteTable, column: str, observers: list[str]) -> bool:
    """Among observers who are named by letters or initials, N and SD are people if they vote like them."""
    alike = [name for name in observers if name.isalpha() and len(name) == len(column)]
    if not column.isalpha() or len(column) > 2 or 2 * len(alike) <= len(observers):
        return False
    own, others = (
        {cell_key(cell) for name in names for cell in votes.table.cells[name] if not is_missing(cell)}
        for names in ([column], observers)
    )
    return len(own) > 1 and 2 * len(own & others) > len(own)


def _odd_columns(votes: VoteTable, columns: list[str]) -> list[str]:
    """Observers are usually numbered to one pattern, and otherwise at least share values."""
    shapes = [re.sub(r"\d+", "0", column_key(column)) for column in columns]
    usual, count = Counter(shapes).most_common(1)[0]
    if count > 2:
        return [column for column, shape in zip(columns, shapes, strict=True) if shape != usual]
    used = {
        column: {cell_key(cell) for cell in votes.table.cells[column] if not is_missing(cell)} for column in columns
    }
    users = Counter(cell for cells in used.values() for cell in cells)
    apart = [column for column, cells in used.items() if len(cells) > 2 and all(users[cell] == 1 for cell in cells)]
    return apart if 2 * len(apart) < len(columns) else []
