"""The one scheme by which any two-frame interpolator fills a grid: along the given rows, then down every column."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from lfbench.errors import InputError
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import Pixels, PlacedView, Views
from lfbench.networks.runtime import device, full_precision

Interpolator = Callable[[Tensor, Tensor, int], Iterator[Tensor]]
"""Yields in order the frames between two that are `gap` views apart. A frame is (1, 3, height, width), 0 to 1."""

MAX_PIXELS = 2**25
_BLEND_SPAN = 0.5
"""In views, how close two frames must be for a place between them to be their linear blend."""


def fill(sparse: Views, interpolator: Interpolator) -> Iterator[PlacedView]:
    """Yield the views that `sparse` lacks, going down one strip of cells at a time so that two cell sides are held."""
    geometry = sparse.geometry
    if geometry.height * geometry.width > MAX_PIXELS:
        raise InputError(f"{geometry}: networks take at most {MAX_PIXELS:,} pixels a view; crop with the window option")
    rows = [position - geometry.row_positions[0] for position in geometry.row_positions]
    for index, position in enumerate(geometry.column_positions):
        left = position - geometry.column_positions[0]
        above: list[Tensor] = []
        for row_index, row in enumerate(rows):
            side = _cell_side(sparse, interpolator, row_index, index)
            for column, frame in enumerate(side[1:], left + 1):
                yield (row, column), _as_view(frame, geometry)
            top = rows[row_index - 1]
            for column, (upper, lower) in enumerate(zip(above, side, strict=False), left):
                for new_row, frame in enumerate(_between(interpolator, upper, lower, row - top), top + 1):
                    yield (new_row, column), _as_view(frame, geometry)
            above = side


def by_halving(midpoint: Callable[[Tensor, Tensor], Tensor]) -> Interpolator:
    """An interpolator for any gap, from a network that makes only the frame half-way between two."""

    def halve(first: Tensor, second: Tensor, end: float, start: float = 0) -> Iterator[Tensor]:
        place = int(start) + 1
        if place >= end:
            return
        if end - start <= _BLEND_SPAN:
            yield torch.lerp(first, second, (place - start) / (end - start))
            return
        middle, centre = midpoint(first, second), (start + end) / 2
        yield from halve(first, middle, centre, start)
        if centre.is_integer():
            yield middle
        yield from halve(middle, second, end, centre)

    return halve


def _cell_side(sparse: Views, interpolator: Interpolator, row: int, column: int) -> list[Tensor]:
    """A given view, and the new ones up to the next given view of its row."""
    positions, peak = sparse.geometry.column_positions, sparse.geometry.peak
    side = [_as_frame(sparse.view(row, column), peak)]
    for start, end in pairwise(positions[column : column + 2]):
        side += _between(interpolator, side[0], _as_frame(sparse.view(row, column + 1), peak), end - start)
    return side


def _between(interpolator: Interpolator, first: Tensor, second: Tensor, gap: int) -> Iterator[Tensor]:
    """Where nothing moves the answer is known, and a network would only come near it."""
    frames = iter([first] * (gap - 1)) if torch.equal(first, second) else interpolator(first, second, gap)
    for _ in range(gap - 1):
        # torch's settings are put back before each yield, since the caller's code runs then.
        with full_precision():
            frame = next(frames).clamp(0, 1)
        yield frame


def _as_frame(view: Pixels, peak: int) -> Tensor:
    return torch.from_numpy(view.astype(np.float32, order="C") / peak).to(device())[None].permute(0, 3, 1, 2)


def _as_view(frame: Tensor, geometry: Geometry) -> Pixels:
    samples = frame[0].permute(1, 2, 0).cpu().numpy() * geometry.peak
    view: Pixels = np.rint(samples).astype(geometry.sample_type, order="C")
    return view
