"""Lossless packing of one view: differences from the row above, split into byte planes, then Zstandard."""

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from lfbench.kernels import as_input, kernel
from lfbench.lightfield.views import Pixels


def pack(view: Pixels) -> bytes:
    rows = as_input(view).reshape(len(view), -1)
    planes = bytearray(view.nbytes)
    _differences(rows, np.frombuffer(planes, np.uint8).reshape(view.itemsize, *rows.shape))
    return bytes(imagecodecs.zstd_encode(planes, level=1))


def unpack(packed: bytes, height: int, width: int, sample_type: str) -> Pixels:
    view: Pixels = np.empty((height, width, 3), sample_type)
    planes = np.frombuffer(imagecodecs.zstd_decode(packed), np.uint8).reshape(view.itemsize, height, 3 * width)
    _sums(planes, view.reshape(height, -1))
    return view


@kernel
def _differences(rows: Pixels, planes: NDArray[np.uint8]) -> None:
    """Each sample less the one above, plus 128 so that small differences of either sign share a high byte."""
    above = np.zeros(rows.shape[1], rows.dtype)
    for i in range(rows.shape[0]):
        for byte in range(planes.shape[0]):
            for j in range(rows.shape[1]):
                planes[byte, i, j] = (np.uint16(rows[i, j] - above[j] + np.uint16(128)) >> np.uint16(8 * byte)) & 255
        for j in range(rows.shape[1]):
            above[j] = rows[i, j]


@kernel
def _sums(planes: NDArray[np.uint8], rows: Pixels) -> None:
    """The inverse of `_differences`. For 8 bits the one plane serves as the high byte too, which wraps away."""
    above = np.zeros(rows.shape[1], rows.dtype)
    for i in range(rows.shape[0]):
        low, high, row = planes[0, i], planes[-1, i], rows[i]
        for j in range(row.size):
            above[j] += np.uint16(low[j]) + (np.uint16(high[j]) << 8) - 128
            row[j] = above[j]
