"""A table of text cells, whose columns are read as names or as numbers on request."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from lfbench.errors import InputError, unknown

UNCOMPUTED = "#UNCOMPUTED!"
"""Stands for a workbook's formula that was saved without its value."""

_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
_NUMBER = re.compile(r"[-+\u2212]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}")


def column_key(name: str) -> str:
    """What all spellings of a column's name share: `PSNR Y`, `psnr-y` and `psnr_y` are one column."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def without_unit(name: str) -> str:
    """The key of a name such as `Rate (kbps)`. `Rate (target)` stays apart from the achieved rate."""
    key = column_key(name)
    return key if "target" in key else re.sub(r"_?[(\[].*", "", key)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def as_number(cell: str) -> float:
    """The value of a cell that `is_number`."""
    return float(cell.replace(",", ".").replace("\u2212", "-"))


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


@dataclass(frozen=True)
class Table:
    """Errors name the line and the value; the caller adds the file with `errors.about`."""

    cells: dict[str, Sequence[str]]
    """Each column's cells, under its name as the header spells it."""
    lines: Sequence[int]
    """The line of the file on which each row starts."""

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    def column(self, name: str) -> str:
        """The header's spelling of `name`."""
        for column in self.cells:
            if column_key(column) == column_key(name):
                return column
        raise unknown("column", name, self.cells)

    def find(self, names: Iterable[str], taken: Collection[str] = (), *, units: bool = False) -> str | None:
        """The header's spelling of the first of `names` that it has; with `units`, also if one column adds a unit."""
        free = [column for column in self.cells if column not in taken]
        for key in map(column_key, names):
            for spelling in (column_key, without_unit) if units else (column_key,):
                if len(found := [column for column in free if spelling(column) == key]) == 1:
                    return found[0]
        return None

    def only(self, rows: Sequence[int]) -> "Table":
        """The table of these rows alone."""
        cells: dict[str, Sequence[str]] = {name: [column[row] for row in rows] for name, column in self.cells.items()}
        return Table(cells, [self.lines[row] for row in rows])

    def texts(self, column: str) -> Sequence[str]:
        """A column of labels, which may be empty."""
        cells = self.cells[column]
        if UNCOMPUTED in cells:
            raise self.fault(column, cells.index(UNCOMPUTED), "")
        return cells

    def names(self, column: str) -> Sequence[str]:
        """A column of identifiers, such as `007` or `NA`, none of which may be empty."""
        cells = self.texts(column)
        if "" in cells:
            raise self.fault(column, cells.index(""), "is empty; fill it in, or delete the row if it holds no data")
        return cells

    def numbers(self, column: str) -> list[float | None]:
        """A column of numbers, with None where a cell is empty or says that its value is missing."""
        marks = _decimal_marks(self.cells[column]) or self._all_decimal_marks or {"."}
        return [self._number(column, row, marks) for row in range(len(self.lines))]

    def fault(self, column: str, row: int, complaint: str) -> InputError:
        """The error for one cell."""
        cell = self.cells[column][row]
        value = f"{cell!r:.60}" if cell else "the cell"
        if cell == UNCOMPUTED:
            value, complaint = "the formula", "has no saved value; open the workbook in a spreadsheet and save it again"
        return InputError(f"line {self.lines[row]}, column {column!r}: {value} {complaint}")

    @cached_property
    def _all_decimal_marks(self) -> set[str]:
        return _decimal_marks(cell for cells in self.cells.values() for cell in cells)

    def _number(self, column: str, row: int, marks: set[str]) -> float | None:
        cell = self.cells[column][row]
        if is_missing(cell):
            return None
        if not is_number(cell):
            remedy = "write one with no unit or thousands separator, or leave the cell empty"
            raise self.fault(column, row, f"is not a number; {remedy}")
        doubtful = _MAYBE_THOUSANDS.fullmatch(cell)
        if doubtful and marks != {doubtful[1]}:
            remedy = f"write {cell.replace(doubtful[1], '')} for thousands, or {cell}0 for decimals"
            raise self.fault(column, row, f"is ambiguous; {remedy}")
        return as_number(cell)


def _decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that `cells` use where they cannot be separating thousands."""
    plain = (cell for cell in set(cells) if is_number(cell) and not _MAYBE_THOUSANDS.fullmatch(cell))
    return {mark for cell in plain for mark in ".," if mark in cell}
