"""Light field entropy: the information lost at every viewpoint between the views, and its form in decibels."""

import math
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from lfbench.lightfield.colour import PLANE_PEAK, to_luma
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.views import Views
from lfbench.metrics.entropy_cell import LEAST_SIGMA, Corner, Losses, cell_losses, luma_variance
from lfbench.metrics.pair import Fields, UndefinedError
from lfbench.threads import thread_count, thread_map

_STEP = 255 / PLANE_PEAK
"""One step of 10-bit Y, in the 8-bit steps that sigma is given in."""
_CELLS_A_THREAD = 8


def lfe(fields: Fields) -> list[float]:
    """In nats, summed over the cells and the pixels."""
    geometry = fields.reference.geometry
    if geometry.view_count == 1:
        raise UndefinedError("needs at least two views; this field has one")
    losses = fields.once(_field_losses)
    if losses is None:
        raise UndefinedError("needs a pixel with confidence in all the views of a cell; this reference has none")
    # A line is scored as cells whose opposite sides are the same, and the integral across those is pi / 2.
    across = math.pi / 2 if 1 in (geometry.rows, geometry.columns) else 1
    return [float(loss) * _STEP**2 / across for loss in losses]


def plfe(fields: Fields) -> list[float]:
    """In dB. A cell counts at least one squared step of error, so identical fields give what PSNR gives."""
    geometry = fields.reference.geometry
    cells = max(geometry.rows - 1, 1) * max(geometry.columns - 1, 1)
    squared_errors = (loss * 2 * (LEAST_SIGMA / _STEP) ** 2 / cells for loss in lfe(fields))
    return [10 * math.log10(PLANE_PEAK**2 * geometry.height * geometry.width / max(e, 1)) for e in squared_errors]


def _field_losses(fields: Fields) -> Losses | None:
    known = [losses for losses in _each_cell(fields) if losses is not None]
    return np.sum(known, axis=0) if known else None


def _each_cell(fields: Fields) -> Iterator[Losses | None]:
    """A few cells at a time, holding each view from its first cell to its last."""
    cells, held = _cells(fields.reference.geometry), dict[Index, Corner]()
    last_use = {index: number for number, cell in enumerate(cells) for index in cell}
    at_once = _CELLS_A_THREAD * thread_count()
    for start in range(0, len(cells), at_once):
        batch = cells[start : start + at_once]
        new = sorted({index for cell in batch for index in cell} - held.keys())
        held.update(zip(new, thread_map(lambda index: _corner(fields, *index), new), strict=True))
        yield from thread_map(cell_losses, ([held[index] for index in cell] for cell in batch))
        for index in [index for index in held if last_use[index] < start + at_once]:
            del held[index]


def _cells(geometry: Geometry) -> list[tuple[Index, ...]]:
    """The four corners of each, in lines across the grid's shorter side, so that few views wait for the next line."""
    down, across = (list(pairwise(range(count))) or [(0, 0)] for count in (geometry.rows, geometry.columns))
    cells = [tuple(product(rows, columns)) for rows, columns in product(down, across)]
    return sorted(cells, key=lambda cell: cell[0][1]) if geometry.columns > geometry.rows else cells


def _corner(fields: Fields, row: int, column: int) -> Corner:
    def luma(source: Views) -> np.ndarray:
        return to_luma(source.view(row, column), source.geometry.bit_depth).view(np.int16)

    reference = luma(fields.reference)
    errors = np.empty((len(fields.stimuli), *reference.shape), np.int16)
    for error, distorted in zip(errors, fields.stimuli, strict=True):
        np.subtract(luma(distorted), reference, out=error)
    confidence = fields.reference.view_confidence(row, column)
    return Corner(errors, None if confidence is None else luma_variance(confidence))
