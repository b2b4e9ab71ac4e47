"""IV-PSNR and IV-SSIM (Dziembowski et al., 2022 and 2024), as MPEG's QMIV 3.0 computes them by default."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lfbench.kernels import kernel
from lfbench.lightfield.colour import PLANE_PEAK, Planes
from lfbench.metrics.iv_search import Match, search
from lfbench.metrics.pair import ViewPair
from lfbench.metrics.planes import checked_planes
from lfbench.metrics.psnr import psnr
from lfbench.metrics.ssim import ssim

_PLANE_WEIGHTS = (4, 1, 1)
_STRIDE = 4
_WINDOW = 2 * _STRIDE

Sums = NDArray[np.int32]


def iv_psnr(matches: Sequence[Match], peak: int = PLANE_PEAK) -> float:
    """In dB, from the result of `search`."""
    return _worse_direction(matches, lambda visited, found, offset: psnr(*_aligned(visited, found, offset), peak))


def iv_ssim(matches: Sequence[Match], peak: int = PLANE_PEAK, *, gaussian: bool = False) -> float:
    """On 8x8 windows 4 apart, or on every 11x11 Gaussian window as in QMIV 1.0."""
    compare = ssim if gaussian else _block_ssim
    return _worse_direction(
        matches, lambda visited, found, offset: compare(visited, _restored(found, offset, peak), peak)
    )


def iv_psnr_yuv(pair: ViewPair) -> float:
    return iv_psnr(pair.once(_matches))


def iv_ssim_yuv(pair: ViewPair) -> float:
    return iv_ssim(pair.once(_matches))


def iv_ssim_gaussian_yuv(pair: ViewPair) -> float:
    return iv_ssim(pair.once(_matches), gaussian=True)


def _matches(pair: ViewPair) -> tuple[Match, Match]:
    return search(pair.reference.planes, pair.distorted.planes)


def _worse_direction(matches: Sequence[Match], measure: Callable[[Planes, Planes, int], float]) -> float:
    """The lower of the directions' weighted means over the planes."""
    values = [list(map(measure, match.visited, match.found, match.offsets)) for match in matches]
    return float(np.min(np.dot(values, _PLANE_WEIGHTS))) / sum(_PLANE_WEIGHTS)


def _aligned(visited: Planes, found: Planes, offset: int) -> tuple[Planes, Planes]:
    """Planes that differ by visited + offset - found, with nothing clipped and nothing negative."""
    if offset == 0:
        return visited, found
    return (visited + np.uint16(offset), found) if offset > 0 else (visited, found + np.uint16(-offset))


def _restored(found: Planes, offset: int, peak: int) -> Planes:
    """`found` without the colour shift, clipped."""
    return np.clip(found.view(np.int16) - np.int16(offset), 0, peak).view(np.uint16) if offset else found


def _block_ssim(reference: Planes, distorted: Planes, peak: int) -> float:
    return _mean_over_windows(*checked_planes(reference, distorted, _WINDOW), float(peak))


@kernel
def _mean_over_windows(reference: Planes, distorted: Planes, peak: float) -> float:
    """Each window is 2x2 blocks of 4x4 pixels, so every pixel is summed once, and exactly."""
    rows, columns = reference.shape[0] // _STRIDE, reference.shape[1] // _STRIDE
    strip, blocks = np.empty((4, columns * _STRIDE), np.int32), np.empty((2, 4, columns), np.int32)
    total = 0.0
    for row in range(rows):
        _sum_down(reference[row * _STRIDE :], distorted[row * _STRIDE :], strip)
        _sum_across(strip.ravel(), blocks[row % 2].ravel())
        if row:
            total += _row_similarity(blocks[0], blocks[1], peak)
    windows: int = (rows - 1) * (columns - 1)
    return total / windows


@kernel
def _sum_down(reference: Planes, distorted: Planes, strip: Sums) -> None:
    """x, z, x^2 + z^2 and x z, each summed over the first four rows."""
    for j in range(strip.shape[1]):
        sum_x = sum_z = squares = products = np.int32(0)
        for i in range(_STRIDE):
            x, z = np.int32(reference[i, j]), np.int32(distorted[i, j])
            sum_x, sum_z, squares, products = sum_x + x, sum_z + z, squares + x * x + z * z, products + x * z
        strip[0, j], strip[1, j], strip[2, j], strip[3, j] = sum_x, sum_z, squares, products


@kernel
def _sum_across(strip: Sums, blocks: Sums) -> None:
    for j in range(blocks.size):
        blocks[j] = strip[4 * j] + strip[4 * j + 1] + strip[4 * j + 2] + strip[4 * j + 3]


@kernel
def _row_similarity(first: Sums, second: Sums, peak: float) -> float:
    """The sum of SSIM over the windows of two rows of blocks. Each factor is 1 less a share, exact where x is z."""
    c1, c2 = (0.01 * peak) ** 2, (0.03 * peak) ** 2
    total = 0.0
    for j in range(first.shape[1] - 1):
        mean_x, mean_z = _window_mean(first, second, 0, j), _window_mean(first, second, 1, j)
        squares, products = _window_mean(first, second, 2, j), _window_mean(first, second, 3, j)
        energy, shift = mean_x * mean_x + mean_z * mean_z, (mean_x - mean_z) ** 2
        total += (1 - shift / (energy + c1)) * (1 - (squares - 2 * products - shift) / (squares - energy + c2))
    return total


@kernel
def _window_mean(first: Sums, second: Sums, moment: int, j: int) -> float:
    total = np.int32(first[moment, j] + first[moment, j + 1] + second[moment, j] + second[moment, j + 1])
    return float(total) / _WINDOW**2
