"""From the numbers in file names to places on the grid."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise
from math import gcd

import numpy as np

from lfbench.errors import InputError
from lfbench.lightfield.geometry import Index
from lfbench.lightfield.layouts.files import listed
from lfbench.lightfield.layouts.names import Names
from lfbench.lightfield.layouts.placement import Fetch, Placement, Table, first_index_is_row, place_sequence
from lfbench.lightfield.layouts.stored import axis_order, check_grid
from lfbench.lightfield.options import AXIS_ORDERS, ReadOptions, give

_JPEG_PLENO = re.compile(r"[0-9]{3,}_[0-9]{3,}\.(ppm|pgm|pgx)", re.IGNORECASE)
_HCI = re.compile(r"input_Cam[0-9]+\.\w+", re.IGNORECASE)
_HCI_GRID = (9, 9)
_AS_GIVEN = "as the option order says"
_AS_THE_VIEWS = "like the views that these belong to"


def place(names: Names, fetch: Fetch, options: ReadOptions, usual_order: str | None = None) -> Placement:
    """Place a family of files. `usual_order` stands in for parallax where the names follow no convention."""
    row, column = names.labelled("row|r"), names.labelled("column|col|c")
    if row is not None and column is not None:
        order = "row-first" if row < column else "column-first"
        if axis_order(options) not in (None, order):
            raise InputError(
                f"order is {options.order}, but the labels in {names.files[0].name} say {order}; leave it out"
            )
        return _by_indices(names, (min(row, column), max(row, column)), fetch, options, order, "as the names say")
    if all(_JPEG_PLENO.fullmatch(file.name) for file in names.files):
        return _by_indices(names, (0, 1), fetch, options, "column-first", "by the convention of JPEG Pleno")
    varying = names.varying()
    pair = max(combinations(varying, 2), key=lambda pair: _fill(names, pair), default=None)
    counter = max(reversed(varying), key=lambda field: len(set(names.values(field))), default=None)
    if counter is None:
        if len(names.files) == 1 and options.grid == (1, 1):
            return Placement(np.zeros((1, 1), np.intp), "row-first", "The one image is the only view, as given.")
        raise InputError(
            f"no numbers tell the views apart in {listed(names.files)}; name them by row and column, "
            f"or for a mosaic {give('layout', 'lenslet', 'tiled')}"
        )
    if pair and (_fill(names, pair) > 0.5 or len(set(names.values(counter))) < len(names.files)):
        usual = usual_order if usual_order in AXIS_ORDERS else None
        return _by_indices(names, pair, fetch, options, usual, _AS_THE_VIEWS)
    return _by_counter(names, counter, fetch, options, usual_order)


def is_hci(names: Names) -> bool:
    return _HCI.fullmatch(names.files[0].name) is not None


def _fill(names: Names, pair: Index) -> float:
    """1 if the two fields fill a grid with one file in each place, and less otherwise."""
    first, second = map(names.values, pair)
    return len(set(zip(first, second, strict=True))) / max(len(set(first)) * len(set(second)), len(first))


def _numbers_by_key(names: Names, fields: Sequence[int]) -> dict[tuple[int, ...], int]:
    numbers: dict[tuple[int, ...], int] = {}
    for number, key in enumerate(zip(*map(names.values, fields), strict=True)):
        if numbers.setdefault(key, number) != number:
            raise InputError(
                f"{names.files[numbers[key]].name} and {names.files[number].name} are the same view; "
                f"remove one, or {give('pattern', 'GLOB')} to pick one set"
            )
    return numbers


def _step(values: Sequence[int]) -> int:
    return gcd(*(after - before for before, after in pairwise(values)))


def _first_gap(values: Sequence[int], step: int) -> int | None:
    return next((before + step for before, after in pairwise(values) if after - before != step), None)


def _index_table(names: Names, pair: Index, grid: Index | None) -> tuple[Table, list[list[int]]]:
    """The files' numbers by their first and second index, and the values of each index."""
    numbers = _numbers_by_key(names, pair)
    axes = [sorted(set(names.values(field))) for field in pair]
    for first in axes[0]:
        for second in axes[1]:
            if (first, second) not in numbers:
                raise InputError(f"{names.name_for({pair[0]: first, pair[1]: second})} is missing; restore it")
    if sorted(grid or ()) != sorted(map(len, axes)):
        for this, other in ((0, 1), (1, 0)):
            # Any two values are evenly spaced, so they are held to the step of the other index.
            step = _step(axes[this]) if len(axes[this]) > 2 else gcd(_step(axes[this]), _step(axes[other]) or 1)
            if (gap := _first_gap(axes[this], step)) is not None:
                raise InputError(
                    f"{names.name_for({pair[this]: gap, pair[other]: axes[other][0]})} is missing, with its whole row "
                    f"or column; restore them, or if the field is meant to be sparse {give('grid', 'ROWSxCOLUMNS')}"
                )
    return np.array([[numbers[first, second] for second in axes[1]] for first in axes[0]], np.intp), axes


def _by_indices(
    names: Names, pair: Index, fetch: Fetch, options: ReadOptions, order: str | None, reason: str
) -> Placement:
    table, axes = _index_table(names, pair, options.grid)
    if axis_order(options):
        order, reason = options.order, _AS_GIVEN
    if order is None:
        order, reason = _order_of_indices(table, fetch, options.grid)
    if order == "column-first":
        table, axes, pair = table.T, axes[::-1], (pair[1], pair[0])
    check_grid((len(axes[0]), len(axes[1])), options)
    rows, columns = (tuple(value - axis[0] for value in axis) for axis in axes)
    finding = (
        f"The names fill a grid of {len(rows)}x{len(columns)}. In {names.files[0].name}, number {pair[0] + 1} is the "
        f"row and number {pair[1] + 1} the column ({order}), {reason}."
    )
    return Placement(table, order, finding, rows, columns)


def _order_of_indices(table: Table, fetch: Fetch, grid: Index | None) -> tuple[str, str]:
    row_first, reason = first_index_is_row(table, fetch), "as the parallax between neighbours shows"
    if row_first is None and grid and grid[0] != grid[1]:
        row_first, reason = table.shape[0] == grid[0], "as the option grid implies"
    if row_first is None:
        raise InputError(f"neither the names nor parallax show which index is the row; {give('order', *AXIS_ORDERS)}")
    return "row-first" if row_first else "column-first", reason


def _by_counter(names: Names, field: int, fetch: Fetch, options: ReadOptions, usual_order: str | None) -> Placement:
    numbers = _numbers_by_key(names, [field])
    values = sorted(value for (value,) in numbers)
    sequence = np.array([numbers[value,] for value in values], np.intp)
    grid, order, reason, step = options.grid, usual_order, _AS_THE_VIEWS, _step(values) if len(values) > 2 else 1
    if (gap := _first_gap(values, step)) is not None:
        raise InputError(f"{names.name_for({field: gap})} is missing; restore it")
    if is_hci(names):
        order, reason = "row-first", "by the convention of the HCI benchmark"
        if grid is None and values == list(range(_HCI_GRID[0] * _HCI_GRID[1])):
            grid = _HCI_GRID
    if options.order:
        order, reason = options.order, _AS_GIVEN
    beyond = [names.name_for({field: value}) for value in (values[0] - step, values[-1] + step) if value >= 0]
    ends = f"a view such as {' or '.join(beyond)} may be missing"
    placement = place_sequence(len(values), lambda number: fetch(sequence[number]), grid, order, reason, ends)
    placement = placement._replace(table=sequence[placement.table])
    along = tuple(value - values[0] for value in values)
    if len(placement.table) == 1:
        return placement._replace(column_positions=along)
    return placement._replace(row_positions=along) if len(placement.table) == len(along) else placement
