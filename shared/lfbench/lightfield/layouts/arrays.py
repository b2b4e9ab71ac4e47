"""What .npy and .mat files share: one array of (row, column, y, x, channel)."""

from collections.abc import Callable

import numpy as np

from lfbench.errors import InputError
from lfbench.lightfield.field import is_grey_shape
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.layouts.stored import Stored, axis_order, check_grid, settle_depth
from lfbench.lightfield.options import ReadOptions, give


def open_array(
    shape: tuple[int, ...], dtype: np.dtype, fetch: Callable[[int, int], np.ndarray], options: ReadOptions
) -> Stored:
    """Check an array by its header. `fetch` takes the first two indices, and is not called here."""
    if not (is_grey_shape(shape) or (len(shape) == 5 and 1 <= shape[4] <= 4)):
        raise InputError(f"the array has the shape {shape}; reshape it to (rows, columns, height, width, 3)")
    swapped = axis_order(options) == "column-first"
    rows, columns = (shape[1], shape[0]) if swapped else shape[:2]
    depth, depth_finding = _depth(dtype, options.bit_depth)
    geometry = Geometry(rows, columns, shape[2], shape[3], depth)
    check_grid((rows, columns), options)

    def samples(row: int, column: int) -> np.ndarray:
        view = np.atleast_3d(fetch(column, row) if swapped else fetch(row, column))
        return _quantise(view, geometry) if dtype.kind == "f" else view

    axes = "column, row" if swapped else "row, column"
    reason = "as the option order says" if options.order else "by convention"
    finding = f"The array's axes are ({axes}, y, x, channel), {reason}."
    findings = (finding, *_doubts(shape), depth_finding)
    return Stored(geometry, samples, findings, "alpha" if shape[4:] in ((2,), (4,)) else None)


def _doubts(shape: tuple[int, ...]) -> list[str]:
    """What to say of a shape that fits another common order of axes as well."""
    if len(shape) == 4 and shape[1] == 3:
        return ["It is read as grey views; if its axes are (view, channel, y, x), transpose and reshape it."]
    if min(shape[:2]) > max(shape[2:4]):
        return ["The grid is larger than a view; if its axes are (y, x, row, column, channel), transpose it."]
    return []


def _depth(dtype: np.dtype, given: int | None) -> tuple[int, str]:
    if dtype.kind not in "uif":
        raise InputError(f"the array holds {dtype}; convert it to integers")
    if dtype == np.uint8:
        return settle_depth(255, given)
    if given is None:
        raise InputError(f"{dtype.name} samples do not tell their depth; {give('bit_depth', 10, 16)}")
    if dtype.kind == "f":
        return given, f"Floating-point samples in [0, 1] are rounded to {given} bits."
    return given, f"The {dtype.name} samples are taken unscaled as {given} bits."


def _quantise(view: np.ndarray, geometry: Geometry) -> np.ndarray:
    if not (view.min() >= 0 and view.max() <= 1):
        raise InputError(f"floating-point samples run from {view.min()} to {view.max()}; scale or clip them to [0, 1]")
    rounded: np.ndarray = np.floor(view.astype(np.float64) * geometry.peak + 0.5)
    return rounded.astype(geometry.sample_type)
