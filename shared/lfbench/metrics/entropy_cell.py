"""The integral of error^2 / (2 variance) over the viewpoints (x, y) between four views.

It is a quadratic form in the four errors of a pixel. Its weights depend on the reference's confidence alone, so
they are found once for all stimuli: weight [i, j] integrates Y_i X_j / variance, where X is ((1-x)^2, x (1-x), x^2)
and Y is the same in y. The integral over x has a closed form, and that over y is numerical.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lfbench.kernels import as_input, kernel
from lfbench.lightfield.views import Confidence

Errors = NDArray[np.int16]
Floats = NDArray[np.float32]
Losses = NDArray[np.float64]
"""One for each stimulus."""

LEAST_SIGMA = 1 / 6
LEAST_CONFIDENCE = 1e-6
"""Anything less counts as 0, which keeps products of variances within float32."""

_INTERVALS = 8192
_INVERSE_SIGMAS = np.array(
    [2 * NormalDist().inv_cdf((1 + min(k, _INTERVALS - 1) / _INTERVALS) / 2) for k in range(_INTERVALS + 2)], np.float32
)
_EVEN_LINE = np.array([1 / 2, math.pi / 4 - 1 / 2, 1 / 2])
_EVEN_WEIGHTS = (np.outer(_EVEN_LINE, _EVEN_LINE).ravel() / LEAST_SIGMA**2).astype(np.float32)
"""With full confidence the variance is a product of a factor in x and one in y, and so are the weights."""
_MARGIN = 5
"""Nodes on each side beyond the furthest peak. With 4, the worst pixel is 0.01 dB off."""


class Corner(NamedTuple):
    errors: Errors
    """Distorted less reference luma, (stimuli, height, width)."""
    variance: Floats | None
    """Of `luma_variance`, or None for full confidence."""


def luma_variance(confidence: Confidence) -> Floats:
    """sigma^2, where sigma = max(1/6, 0.5 / Phi^-1((1 + w) / 2)). 0 stands for the infinite one of no confidence."""
    return _variances(as_input(confidence).ravel(), _INVERSE_SIGMAS).reshape(confidence.shape)


def cell_losses(corners: Sequence[Corner]) -> Losses | None:
    """Summed over the pixels, for four corners of one size, row by row. None if no pixel has confidence at all four."""
    errors = tuple(corner.errors for corner in corners)
    variances = tuple(corner.variance for corner in corners if corner.variance is not None)
    if not variances:
        return _even_losses(errors, np.repeat(_EVEN_WEIGHTS[:, np.newaxis], errors[0].shape[2], axis=1))
    losses, confident = _uneven_losses(errors, variances)
    return losses if confident else None


@kernel
def _variances(confidence: Floats, inverse_sigmas: Floats) -> Floats:
    """1 / sigma is nearly linear in w, so a table of it interpolates well."""
    variances = np.empty(confidence.size, np.float32)
    for i in range(confidence.size):
        place = min(max(confidence[i], np.float32(0)), np.float32(1)) * np.float32(_INTERVALS)
        k = np.uint32(place)
        low, high = inverse_sigmas[k], inverse_sigmas[k + np.uint32(1)]
        inverse = min(low + (place - np.float32(k)) * (high - low), np.float32(1 / LEAST_SIGMA))
        variances[i] = np.float32(1) / (inverse * inverse) if confidence[i] >= LEAST_CONFIDENCE else np.float32(0)
    return variances


@kernel
def _even_losses(errors: tuple[Errors, ...], weights: Floats) -> Losses:
    losses = np.zeros(len(errors[0]))
    for row in range(errors[0].shape[1]):
        _add_row_losses(errors, row, weights, losses)
    return losses


@kernel
def _uneven_losses(errors: tuple[Errors, ...], variances: tuple[Floats, ...]) -> tuple[Losses, bool]:
    """The losses, and whether any pixel counted. A row of pixels at a time, so that its weights stay in the cache.

    Over y this is the trapezoid rule in t = ln(y / (1 - y)), at whole t. The integrand's peaks, however sharp in y,
    are all equally wide in t, and lie within ln(sigma ratio) of 0. Beyond them it is level in y, so the two outermost
    nodes stand for all that lie further out.
    """
    height, width = variances[0].shape
    losses, confident = np.zeros(len(errors[0])), False
    corners, kept = np.empty((4, width), np.float32), np.empty(width, np.float32)
    line, weights = np.empty((3, width), np.float32), np.empty((9, width), np.float32)
    for row in range(height):
        ratio = _gather_variances(variances, row, corners, kept)
        if not kept.any():
            continue
        confident = True
        weights[:] = 0
        reach = _MARGIN + round(math.log(ratio) / 2)
        for t in range(-reach, reach + 1):
            y = 1 / (1 + math.exp(-t))
            dy = y * (1 - y) if abs(t) < reach else 1 / (1 + math.exp(reach - 0.5) * 2 * math.sinh(0.5))
            _line_weights(corners, np.float32((1 - y) ** 2), np.float32(y * y), kept, line)
            for i, factor in enumerate(((1 - y) ** 2, y * (1 - y), y * y)):
                _add_scaled(line.ravel(), np.float32(factor * dy), weights[3 * i : 3 * i + 3].ravel())
        _add_row_losses(errors, row, weights, losses)
    return losses, confident


@kernel
def _gather_variances(variances: tuple[Floats, ...], row: int, corners: Floats, kept: Floats) -> float:
    """Copy one row, with 1 for the pixels that do not count. Returns the largest ratio of variances down a side."""
    v00, v01, v10, v11 = variances[0][row], variances[1][row], variances[2][row], variances[3][row]
    one = np.float32(1)
    for j in range(kept.size):
        kept[j] = one if min(v00[j], v01[j], v10[j], v11[j]) > 0 else np.float32(0)
    for corner in range(4):
        source, copy = variances[corner][row], corners[corner]
        for j in range(kept.size):
            copy[j] = source[j] if kept[j] else one
    # Positive floats are ordered as their bits are, and it is a maximum of integers that vectorises.
    above, below = corners[:2].ravel(), corners[2:].ravel()
    largest = np.int32(0)
    for j in range(above.size):
        largest = max(largest, np.float32(max(above[j], below[j]) / min(above[j], below[j])).view(np.int32))
    return float(np.int32(largest).view(np.float32))


@kernel
def _line_weights(corners: Floats, top: np.float32, bottom: np.float32, kept: Floats, line: Floats) -> None:
    """The integrals over x of X / ((1-x)^2 a + x^2 b), where a and b are the variances at the line's two ends.

    With s = a + b, p = a / s, q = b / s and u = x - p, the integrals of 1, u and u^2 over that denominator are
    m0 = pi / (2 sqrt(a b)), m1 = ln(b / a) / (2 s) and m2 = 1 / s - p q m0; and x = p + u, 1 - x = q - u.
    """
    two = np.float32(2)
    for j in range(kept.size):
        a, b = top * corners[0, j] + bottom * corners[2, j], top * corners[1, j] + bottom * corners[3, j]
        inverse_s, inverse_root = kept[j] / (a + b), np.float32(1) / np.sqrt(a * b)
        p, q = a * inverse_s, b * inverse_s
        m0 = np.float32(math.pi / 2) * inverse_root
        m1 = _log(b * inverse_root) * inverse_s
        m2 = inverse_s - p * q * m0
        line[0, j] = q * q * m0 - two * q * m1 + m2
        line[1, j] = p * q * m0 + (q - p) * m1 - m2
        line[2, j] = p * p * m0 + two * p * m1 + m2


@kernel
def _log(value: np.float32) -> np.float32:
    """ln, by the series of atanh on a mantissa near 1. A call of the C library's would not vectorise."""
    bits = np.float32(value).view(np.int32)
    exponent = np.int32(bits - np.float32(math.sqrt(0.5)).view(np.int32)) >> 23
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    z = (mantissa - np.float32(1)) / (mantissa + np.float32(1))
    series = z * (np.float32(2) + z * z * (np.float32(2 / 3) + z * z * np.float32(2 / 5)))
    return np.float32(series + np.float32(np.int32(exponent)) * np.float32(math.log(2)))


@kernel
def _add_scaled(values: Floats, factor: np.float32, totals: Floats) -> None:
    for j in range(values.size):
        totals[j] += factor * values[j]


@kernel
def _add_row_losses(errors: tuple[Errors, ...], row: int, weights: Floats, losses: Losses) -> None:
    """Half the quadratic form along one row. a and b are the errors at the top corners, c and d those below them."""
    two = np.float32(2)
    for stimulus in range(losses.size):
        e00, e01 = errors[0][stimulus, row], errors[1][stimulus, row]
        e10, e11 = errors[2][stimulus, row], errors[3][stimulus, row]
        total = np.float32(0)
        for j in range(e00.size):
            a, b, c, d = np.float32(e00[j]), np.float32(e01[j]), np.float32(e10[j]), np.float32(e11[j])
            top = weights[0, j] * a * a + two * weights[1, j] * a * b + weights[2, j] * b * b
            mixed = weights[3, j] * a * c + weights[4, j] * (a * d + b * c) + weights[5, j] * b * d
            bottom = weights[6, j] * c * c + two * weights[7, j] * c * d + weights[8, j] * d * d
            total += top + two * mixed + bottom
        losses[stimulus] += total / 2
