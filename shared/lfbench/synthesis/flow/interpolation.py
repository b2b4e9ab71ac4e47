"""The `flow` method: the grid is filled a block of up to 3x3 given views at a time."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.views import PlacedView, Views, each_view, select
from lfbench.synthesis.flow.images import check_size
from lfbench.synthesis.flow.poses import bilinear_weights
from lfbench.synthesis.flow.rendering import Share, Source, render
from lfbench.synthesis.flow.sources import analyse
from lfbench.threads import thread_map

_BLOCK_SIDE = 3
_REACH = 1.5
"""In cell sides, how far off a given view still adds to a new one. It is above a cell's diagonal."""


def interpolate(sparse: Views) -> Iterator[PlacedView]:
    """Yield the views that `sparse` lacks."""
    geometry = sparse.geometry
    check_size(geometry)
    for (rows, new_rows), (columns, new_columns) in product(
        _spans(geometry.row_positions), _spans(geometry.column_positions)
    ):
        top = geometry.row_positions[rows[0]] - geometry.row_positions[0]
        left = geometry.column_positions[columns[0]] - geometry.column_positions[0]
        for (row, column), view in _fill(select(sparse, rows, columns), new_rows, new_columns):
            yield (top + row, left + column), view


def _spans(positions: Sequence[int]) -> Iterator[tuple[range, range]]:
    """Along one axis: the given views of each block, and the places, counted from the first of them, that it fills.

    Blocks share their borders, and the last reaches back so as to be as large as the others.
    """
    done = positions[0]
    for start in range(0, max(len(positions) - 1, 1), _BLOCK_SIDE - 1):
        stop = min(start + _BLOCK_SIDE, len(positions))
        given = range(max(stop - _BLOCK_SIDE, 0), stop)
        origin, end = positions[given[0]], positions[given[-1]] + 1
        yield given, range(done - origin, end - origin)
        done = end


def _fill(block: Views, rows: range, columns: range) -> Iterator[PlacedView]:
    """The views that `block` lacks among `rows` and `columns`."""
    geometry = block.geometry
    missing = [
        (row, column)
        for row, column in product(rows, columns)
        if row not in geometry.row_positions or column not in geometry.column_positions
    ]
    if not missing:
        return
    views = dict(each_view(block))
    sources = {index: Source.of(views[index], *estimate) for index, estimate in analyse(geometry, views).items()}

    def make(place: Index) -> PlacedView:
        view = render(_shares(sources, geometry, place))
        return place, np.rint(view.clip(0, geometry.peak)).astype(geometry.sample_type)

    yield from thread_map(make, missing)


def _shares(sources: dict[Index, Source], geometry: Geometry, place: Index) -> list[Share]:
    """The given views within reach of `place`, with their weights."""
    rows, columns = geometry.row_positions, geometry.column_positions
    linear = bilinear_weights(geometry, place)
    cell_side = np.concatenate([np.diff(rows), np.diff(columns)]).max()
    distance = np.hypot.outer(np.subtract(rows, place[0]), np.subtract(columns, place[1])) / cell_side
    return [
        Share(source, linear[index], np.exp(-(distance[index] ** 2) / 2))
        for index, source in sources.items()
        if distance[index] < _REACH
    ]
