"""Structural similarity (Wang, Bovik, Sheikh and Simoncelli, 2004)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lfbench.kernels import exact_kernel, kernel
from lfbench.lightfield.colour import PLANE_PEAK, Planes
from lfbench.metrics.pair import ViewPair
from lfbench.metrics.planes import checked_planes
from lfbench.metrics.windows import gaussian_taps

WINDOW = 11
TAPS = gaussian_taps(WINDOW, 1.5)
K1, K2 = 0.01, 0.03

Row = NDArray[np.float32]


def ssim(reference: Planes, distorted: Planes, peak: int = PLANE_PEAK) -> float:
    """The mean over all whole 11x11 Gaussian windows, at the planes' own size."""
    return ssim_terms(*checked_planes(reference, distorted, WINDOW), float(peak))[0]


def ssim_y(pair: ViewPair) -> float:
    return pair.once(luma_terms)[0]


def luma_terms(pair: ViewPair) -> tuple[float, float]:
    """`ssim_terms` of Y, which is also the first scale of MS-SSIM."""
    return ssim_terms(*checked_planes(pair.reference.luma, pair.distorted.luma, WINDOW), float(PLANE_PEAK))


@exact_kernel
def ssim_terms(reference: NDArray[Any], distorted: NDArray[Any], peak: float) -> tuple[float, float]:
    """The means of l cs and of cs, for checked planes.

    With s = x + y and d = x - y, SSIM's two factors need four moments instead of five:

        l = (mean_s^2 - mean_d^2 + 2 C1) / (mean_s^2 + mean_d^2 + 2 C1)
        cs = (var_s - var_d + 2 C2) / (var_s + var_d + 2 C2)

    s is centred on mid-grey so that float32 holds its variance. Rows are filtered across as they arrive and
    kept in a ring of 11, so the filter down reads from the cache and no whole plane of moments exists.
    """
    height, width = reference.shape
    count = width - WINDOW + 1
    moments = np.empty((4, width), np.float32)
    ring = np.empty((WINDOW, 4 * count), np.float32)
    means = np.empty(4 * count, np.float32)
    similarity = contrast_structure = 0.0
    for row in range(height):
        _moments(reference[row], distorted[row], np.float32(peak), moments)
        for moment in range(4):
            _filter_across(moments[moment], ring[row % WINDOW, moment * count : (moment + 1) * count])
        if row >= WINDOW - 1:
            _filter_down(ring, row + 1, means)
            row_similarity, row_contrast_structure = _row_terms(means.reshape(4, count), np.float32(peak))
            similarity += float(row_similarity)
            contrast_structure += float(row_contrast_structure)
    windows = count * (height - WINDOW + 1)
    return similarity / windows, contrast_structure / windows


@kernel
def _moments(reference: NDArray[Any], distorted: NDArray[Any], peak: np.float32, moments: Row) -> None:
    """s, d, s^2 and d^2 along one row."""
    for j in range(reference.size):
        x, y = np.float32(reference[j]), np.float32(distorted[j])
        s, d = x + y - peak, x - y
        moments[0, j], moments[1, j], moments[2, j], moments[3, j] = s, d, s * s, d * d


@kernel
def _filter_across(row: Row, filtered: Row) -> None:
    for j in range(filtered.size):
        total = np.float32(0)
        for tap in range(WINDOW):
            total += TAPS[tap] * row[j + tap]
        filtered[j] = total


@kernel
def _filter_down(ring: Row, oldest: int, filtered: Row) -> None:
    for j in range(filtered.size):
        total = np.float32(0)
        for tap in range(WINDOW):
            total += TAPS[tap] * ring[(oldest + tap) % WINDOW, j]
        filtered[j] = total


@kernel
def _row_terms(means: Row, peak: np.float32) -> tuple[np.float32, np.float32]:
    """The sums of l cs and of cs along one row. Each factor is 1 less a share, which is exact where d is 0."""
    one, two = np.float32(1), np.float32(2)
    c1, c2 = two * np.float32(K1 * peak) ** 2, two * np.float32(K2 * peak) ** 2
    similarity = contrast_structure = np.float32(0)
    for j in range(means.shape[1]):
        mean_s, mean_d2 = means[0, j], means[1, j] * means[1, j]
        var_s, var_d = means[2, j] - mean_s * mean_s, means[3, j] - mean_d2
        cs = one - two * var_d / (var_s + var_d + c2)
        contrast_structure += cs
        similarity += cs * (one - two * mean_d2 / ((mean_s + peak) * (mean_s + peak) + mean_d2 + c1))
    return similarity, contrast_structure
