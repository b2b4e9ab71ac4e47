"""Separable filters, and the local statistics that the information-based metrics take from them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lfbench.kernels import exact_kernel, kernel
from lfbench.lightfield.colour import Planes

Map = NDArray[np.float32]
Taps = tuple[np.float32, ...]
"""A tuple's length is part of its type, so numba unrolls the loop over taps and vectorises the one over pixels."""

PUBLISHED_PEAK = 255
"""The peak for which the constants of VIF, IW-SSIM and FSIM were chosen."""
_ROUNDING = 4 * np.finfo(np.float32).eps
"""A variance below this share of the mean square is the filter's rounding, which a large flat area would add up."""


def gaussian_taps(size: int, sigma: float) -> Taps:
    bell = np.exp(-0.5 * ((np.arange(size) - size // 2) / sigma) ** 2)
    return tuple((bell / bell.sum()).astype(np.float32))


def centred(plane: Planes, peak: int) -> tuple[Map, float]:
    """The plane on the published scale less a level near its mean, and that level.

    float32 then holds local variances, and a flat plane becomes exactly 0.
    """
    level, step = round(float(plane[::8, ::8].mean())), PUBLISHED_PEAK / peak
    values = plane.astype(np.float32)
    values -= level
    values *= step
    return values, level * step


def blur(plane: Map, taps: Taps, step: int = 1) -> Map:
    """The weighted means of every `step`th whole window. The plane must hold at least one."""
    return np.ascontiguousarray(_blur_rows(plane, taps, step)[:, ::step])


@dataclass(frozen=True)
class Windows:
    """A plane, with its mean and variance in every whole window."""

    plane: Map
    taps: Taps
    mean: Map
    variance: Map

    @classmethod
    def of(cls, plane: Map, taps: Taps) -> Self:
        return cls(plane, taps, *_mean_and_variance(plane, taps))

    def covariance(self, other: "Windows") -> Map:
        return _covariance(self.plane, self.mean, other.plane, other.mean, self.taps)


def fit_channel(reference: Windows, error: Map, flat_variance: float) -> tuple[Map, Map]:
    """The gain g and the variance of v in each window's least-squares fit of distorted = g reference + v.

    `error` is distorted less reference: its moments are small, so little cancels, and no error gives exactly 1 and 0.
    Where the reference's variance is below `flat_variance`, g is 0.
    """
    errors = Windows.of(error, reference.taps)
    gain, noise = reference.covariance(errors), errors.variance
    _fit_in_place(reference.variance.ravel(), gain.ravel(), noise.ravel(), np.float32(flat_variance))
    return gain, noise


@kernel
def _blur_rows(plane: Map, taps: Taps, step: int) -> Map:
    """Filter down into one row that stays in the cache, and then across it."""
    height, width = plane.shape
    blurred = np.empty(((height - len(taps)) // step + 1, width - len(taps) + 1), np.float32)
    row = np.empty(width, np.float32)
    # Indexing a tuple compiles to a branch for each item, which makes a long filter too large to unroll.
    weights = np.array(taps)
    for i in range(blurred.shape[0]):
        window, across = plane[i * step :], blurred[i]
        for j in range(width):
            total = np.float32(0)
            for tap in range(len(taps)):
                total += weights[tap] * window[tap, j]
            row[j] = total
        for j in range(across.size):
            total = np.float32(0)
            for tap in range(len(taps)):
                total += weights[tap] * row[j + tap]
            across[j] = total
    return blurred


@kernel
def _mean_and_variance(plane: Map, taps: Taps) -> tuple[Map, Map]:
    """One call for all of it, since on small planes threads would otherwise queue for the GIL."""
    mean = _blur_rows(plane, taps, 1)
    variance = _blur_rows(_product(plane, plane), taps, 1)
    means, moments = mean.ravel(), variance.ravel()
    for j in range(moments.size):
        spread = moments[j] - means[j] * means[j]
        moments[j] = spread if spread > _ROUNDING * moments[j] else np.float32(0)
    return mean, variance


@kernel
def _covariance(first: Map, first_mean: Map, second: Map, second_mean: Map, taps: Taps) -> Map:
    covariance = _blur_rows(_product(first, second), taps, 1)
    moments, a, b = covariance.ravel(), first_mean.ravel(), second_mean.ravel()
    for j in range(moments.size):
        moments[j] -= a[j] * b[j]
    return covariance


@kernel
def _product(first: Map, second: Map) -> Map:
    """numba's own `*` neither vectorises as well nor compiles as fast."""
    product = np.empty(first.shape, np.float32)
    result, a, b = product.ravel(), first.ravel(), second.ravel()
    for j in range(result.size):
        result[j] = a[j] * b[j]
    return product


@exact_kernel
def _fit_in_place(variance: Map, gain: Map, noise: Map, flat_variance: np.float32) -> None:
    """Turn cov(r, e) in `gain` into 1 + cov / var_r, and var_e in `noise` into var_e - cov^2 / var_r."""
    zero, one = np.float32(0), np.float32(1)
    for j in range(variance.size):
        covariance, flat = gain[j], variance[j] < flat_variance
        slope = zero if flat else covariance / variance[j]
        gain[j] = zero if flat else one + slope
        noise[j] = max(noise[j] - slope * covariance, zero)
