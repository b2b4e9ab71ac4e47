"""Conversion between RGB and YCbCr 4:4:4.

The formulas run in float64 in the order written, so that every machine rounds them alike.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lfbench.errors import unknown
from lfbench.kernels import as_input, exact_kernel
from lfbench.lightfield.views import Pixels

Planes = NDArray[np.uint16]
"""Y, Cb and Cr as (3, height, width), or one of them as (height, width)."""

PLANE_DEPTH = 10
PLANE_PEAK = 1023


class Matrix(NamedTuple):
    """y = kr R + kg G + kb B; cb = (B - y) / cb_span; cr = (R - y) / cr_span."""

    kr: float
    kg: float
    kb: float
    cb_span: float
    cr_span: float


class Levels(NamedTuple):
    """Y = luma_range y + black; C = chroma_range c + neutral."""

    luma_range: float
    black: float
    chroma_range: float
    neutral: float
    peak: float


_MATRICES = {
    "bt709": Matrix(0.2126, 0.7152, 0.0722, 1.8556, 1.5748),
    "bt601": Matrix(0.299, 0.587, 0.114, 1.772, 1.402),
}
COLOURS = ("bt709-limited", "bt709-full", "bt601-limited", "bt601-full")
DEFAULT_COLOUR = COLOURS[0]


def to_luma(rgb: Pixels, bit_depth: int) -> Planes:
    """The 10-bit BT.709 limited-range Y of one view."""
    luma = np.empty(rgb.shape[:2], np.uint16)
    _luma(as_input(rgb).ravel(), 2.0**bit_depth - 1, *_coefficients(DEFAULT_COLOUR, PLANE_DEPTH), luma.ravel())
    return luma


def to_planes(rgb: Pixels, bit_depth: int, colour: str = DEFAULT_COLOUR) -> Planes:
    """The 10-bit Y, Cb and Cr of one view."""
    planes = np.empty((3, *rgb.shape[:2]), np.uint16)
    _planes(as_input(rgb).ravel(), 2.0**bit_depth - 1, *_coefficients(colour, PLANE_DEPTH), *planes.reshape(3, -1))
    return planes


def to_rgb(planes: Planes, bit_depth: int, colour: str = DEFAULT_COLOUR, plane_depth: int = PLANE_DEPTH) -> Pixels:
    """Clipped RGB of `bit_depth` bits from one view's planes of `plane_depth` bits."""
    rgb = np.empty((*planes.shape[1:], 3), np.uint16)
    luma, cb, cr = as_input(planes.astype(np.uint16, copy=False)).reshape(3, -1)
    _rgb(luma, cb, cr, *_coefficients(colour, plane_depth), 2.0**bit_depth - 1, rgb.ravel())
    return rgb.astype(np.uint8) if bit_depth == 8 else rgb


def change_depth(rgb: Pixels, bit_depth: int, new_depth: int) -> Pixels:
    """`rgb` rescaled from one peak to another, rounded half up."""
    if bit_depth == new_depth:
        return rgb
    scaled = np.floor(np.arange(2**bit_depth) * (2**new_depth - 1) / (2**bit_depth - 1) + 0.5)
    table: Pixels = scaled.astype(np.uint8 if new_depth == 8 else np.uint16)
    return table[rgb]


def _coefficients(colour: str, depth: int) -> tuple[Matrix, Levels]:
    if colour not in COLOURS:
        raise unknown("colour", colour, COLOURS)
    matrix, span = colour.split("-")
    unit, peak = 2.0 ** (depth - 8), 2.0**depth - 1
    if span == "full":
        return _MATRICES[matrix], Levels(peak, 0.0, peak, 128 * unit, peak)
    return _MATRICES[matrix], Levels(219 * unit, 16 * unit, 224 * unit, 128 * unit, peak)


@exact_kernel
def _rounded(value: float, peak: float) -> np.int32:
    """`value` clipped to [0, peak] and rounded half up."""
    return np.int32(min(max(value, 0.0), peak) + 0.5)


@exact_kernel
def _luma(rgb: Pixels, peak: float, matrix: Matrix, levels: Levels, luma: Planes) -> None:
    """Y alone, which is all that most metrics need."""
    for i in range(luma.size):
        red, green, blue = rgb[3 * i] / peak, rgb[3 * i + 1] / peak, rgb[3 * i + 2] / peak
        y = matrix.kr * red + matrix.kg * green + matrix.kb * blue
        luma[i] = _rounded(levels.luma_range * y + levels.black, levels.peak)


@exact_kernel
def _planes(rgb: Pixels, peak: float, matrix: Matrix, levels: Levels, luma: Planes, cb: Planes, cr: Planes) -> None:
    """The formulas of `Matrix` and `Levels`, on interleaved RGB divided by its peak."""
    for i in range(luma.size):
        red, green, blue = rgb[3 * i] / peak, rgb[3 * i + 1] / peak, rgb[3 * i + 2] / peak
        y = matrix.kr * red + matrix.kg * green + matrix.kb * blue
        luma[i] = _rounded(levels.luma_range * y + levels.black, levels.peak)
        cb[i] = _rounded(levels.chroma_range * (blue - y) / matrix.cb_span + levels.neutral, levels.peak)
        cr[i] = _rounded(levels.chroma_range * (red - y) / matrix.cr_span + levels.neutral, levels.peak)


@exact_kernel
def _rgb(luma: Planes, cb: Planes, cr: Planes, matrix: Matrix, levels: Levels, peak: float, rgb: Planes) -> None:
    """The inverse of `_planes`."""
    for i in range(luma.size):
        y = (luma[i] - levels.black) / levels.luma_range
        blue = y + matrix.cb_span * (cb[i] - levels.neutral) / levels.chroma_range
        red = y + matrix.cr_span * (cr[i] - levels.neutral) / levels.chroma_range
        green = (y - matrix.kr * red - matrix.kb * blue) / matrix.kg
        rgb[3 * i] = _rounded(peak * red, peak)
        rgb[3 * i + 1] = _rounded(peak * green, peak)
        rgb[3 * i + 2] = _blue_code(blue, peak)


@exact_kernel
def _blue_code(blue: float, peak: float) -> np.int32:
    """The nearest code, unless that would lose an 8-bit value that lossless planes had kept; then the other neighbour.

    Rounding Y and Cb moves blue by up to 0.41 of an 8-bit step, and rounding to 10 bits adds up to 0.125. Together
    they would carry one colour in 2,800 past half a step. Red and green stay below it.
    """
    code, eight_bit = _rounded(peak * blue, peak), _rounded(255 * blue, 255.0)
    if abs(255 * blue - eight_bit) < 0.41:
        return np.int32(code + eight_bit - _rounded(code * (255 / peak), 255.0))
    return code
