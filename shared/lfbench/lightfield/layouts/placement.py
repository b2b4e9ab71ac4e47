"""Where each view of a sequence lies on the grid, from the options or else from parallax."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lfbench.errors import InputError
from lfbench.lightfield.geometry import Index
from lfbench.lightfield.options import give
from lfbench.lightfield.scan import scan_order

if TYPE_CHECKING:
    from lfbench.lightfield.layouts.parallax import Gauge, Motion

Table = NDArray[np.intp]
"""For each (row, column), the number of its view in the sequence."""

Fetch = Callable[[int], np.ndarray]
"""The samples of the view with a number."""

_DETECTABLE = {
    "row-first": "row by row",
    "column-first": "column by column",
    "serpentine": "in a serpentine along the rows",
    "column-serpentine": "in a serpentine along the columns",
}
_GIVE_ORDER = give("order", "row-first", "column-first", "serpentine")
_GIVE_GRID = give("grid", "ROWSxCOLUMNS")


class Placement(NamedTuple):
    table: Table
    order: str
    finding: str
    row_positions: tuple[int, ...] = ()
    column_positions: tuple[int, ...] = ()


def place_sequence(
    count: int, fetch: Fetch, grid: Index | None, order: str | None, reason: str, ends: str
) -> Placement:
    """Place `count` views. `reason` says where `order` came from, and `ends` what would be missing at either end."""
    if grid is None and count == 1:
        grid = (1, 1)
    if grid is None:
        grid, order = _follow_parallax(count, _gauge(fetch), order, ends)
        reason = "as the parallax along the sequence shows"
    elif grid[0] * grid[1] != count:
        remedy = f"{ends}, or the grid is wrong" if count < grid[0] * grid[1] else "correct the grid"
        raise InputError(f"a grid of {grid[0]}x{grid[1]} needs {grid[0] * grid[1]} views, not {count}; {remedy}")
    elif order is None and 1 in grid:
        order, reason = "row-first", "as they lie on one line"
    elif order is None:
        order, reason = _order_on(grid, _gauge(fetch)), "as the parallax between neighbours shows"
    course = _DETECTABLE.get(order, f"in {order} order")
    return Placement(_table(grid, order), order, f"The views run {course} over {grid[0]}x{grid[1]}, {reason}.")


def first_index_is_row(table: Table, fetch: Fetch) -> bool | None:
    """Whether the picture moves vertically along the first axis of `table`, or None if parallax cannot tell."""
    measure = _gauge(fetch)
    rows, columns = table.shape
    for row, column in dict.fromkeys(
        ((rows * n // 4) % (rows - 1), (columns * n // 4) % (columns - 1)) for n in (2, 1, 3)
    ):
        start = table[row, column]
        along_first, along_second = (
            motion.axis if motion else None
            for motion in (measure(start, table[row + 1, column]), measure(start, table[row, column + 1]))
        )
        if along_first != along_second:
            return along_first == "vertical" or along_second == "horizontal"
    return None


def _gauge(fetch: Fetch) -> "Gauge":
    from lfbench.lightfield.layouts.parallax import gauge

    return gauge(fetch)


def _table(grid: Index, order: str) -> Table:
    if order.startswith("column-"):
        return _table((grid[1], grid[0]), "serpentine" if order == "column-serpentine" else "raster").T
    table = np.empty(grid, np.intp)
    for number, index in enumerate(scan_order("raster" if order == "row-first" else order, *grid)):
        table[index] = number
    return table


def _order_on(grid: Index, measure: "Gauge") -> str:
    # Some steps may be unmeasurable, such as those to the dark corner views of a lenslet camera.
    fitting = [order for order in _DETECTABLE if _agreement(_table(grid, order), measure) > 0.5]
    if len(fitting) != 1:
        raise InputError(f"parallax shows no order that puts the views on a grid of {grid[0]}x{grid[1]}; {_GIVE_ORDER}")
    return fitting[0]


def _follow_parallax(count: int, measure: "Gauge", given: str | None, ends: str) -> tuple[Index, str]:
    """The grid and the order: the first turn gives the length of a line, and the rest of the grid must bear it out."""
    first = measure(0, 1)
    if first is None or first.axis is None or given not in (None, "raster", *_DETECTABLE):
        remedy = _GIVE_GRID if given else f"{_GIVE_GRID} and {_GIVE_ORDER}"
        raise InputError(f"the {count} views have only a counter, and parallax does not show their grid; {remedy}")
    length = next((end for end in range(2, count) if not _continues(measure(end - 1, end), first)), count)
    if first.axis == "horizontal":
        grid, orders = (count // length, length), ["row-first", "serpentine"]
    else:
        grid, orders = (length, count // length), ["column-first", "column-serpentine"]
    if length == count:
        return grid, orders[0]
    fitting = [order for order in orders if count % length == 0 and _agreement(_table(grid, order), measure) == 1]
    if not fitting:
        raise InputError(
            f"parallax shows a turn after {length} views, but the {count} views make no such grid; "
            f"{ends}; if none is, {_GIVE_GRID}"
        )
    if given and not np.array_equal(_table(grid, given), _table(grid, fitting[0])):
        raise InputError(f"order is {given}, but parallax shows {fitting[0]}; leave it out, or also {_GIVE_GRID}")
    return grid, fitting[0]


def _continues(step: "Motion | None", first: "Motion") -> bool:
    return step is not None and step.runs_with(first)


def _agreement(table: Table, measure: "Gauge") -> float:
    """The share of sampled steps between neighbours that move as `table` says, or 0 if any moves otherwise."""
    agreeing = []
    for axis, lines in (("horizontal", table), ("vertical", table.T)):
        first = None
        for start, end in _sample_steps(lines):
            step = measure(start, end)
            agreeing.append(step is not None)
            if step is not None:
                first = first or step
                if step.axis != axis or not step.runs_with(first):
                    return 0
    return sum(agreeing) / len(agreeing)


def _sample_steps(lines: Table) -> Iterator[tuple[int, int]]:
    """The first, middle and last step of the first two lines, the middle one and the last."""
    count, length = lines.shape
    for line in sorted({0, 1, count // 2, count - 1}):
        for place in sorted({0, (length - 1) // 2, length - 2}):
            yield lines[line, place], lines[line, place + 1]
