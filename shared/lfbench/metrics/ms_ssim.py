"""Multi-scale structural similarity (Wang, Simoncelli and Bovik, 2003), as piq 0.8 defines it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lfbench.kernels import as_input, kernel
from lfbench.lightfield.colour import PLANE_PEAK, Planes
from lfbench.metrics.pair import View, ViewPair
from lfbench.metrics.planes import checked_planes
from lfbench.metrics.ssim import WINDOW, luma_terms, ssim_terms

SCALE_WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)
MIN_SIDE = (WINDOW - 1) * 2 ** (len(SCALE_WEIGHTS) - 1) + 1

Pyramid = list[NDArray[np.float32]]


def ms_ssim(reference: Planes, distorted: Planes, peak: int = PLANE_PEAK) -> float:
    reference, distorted = checked_planes(reference, distorted, MIN_SIDE)
    finest = ssim_terms(reference, distorted, float(peak))
    return _combine(finest, _coarser_scales(reference), _coarser_scales(distorted), peak)


def ms_ssim_y(pair: ViewPair) -> float:
    return _combine(pair.once(luma_terms), pair.reference.once(_luma_scales), _luma_scales(pair.distorted), PLANE_PEAK)


def _combine(finest: tuple[float, float], reference: Pyramid, distorted: Pyramid, peak: int) -> float:
    """The weighted product of cs at each scale and of l cs at the last. A negative factor counts as 0."""
    terms = [finest, *(ssim_terms(*planes, float(peak)) for planes in zip(reference, distorted, strict=True))]
    factors = [*(contrast_structure for _, contrast_structure in terms[:-1]), terms[-1][0]]
    return math.prod(math.pow(max(factor, 0.0), weight) for factor, weight in zip(factors, SCALE_WEIGHTS, strict=True))


def _luma_scales(view: View) -> Pyramid:
    return _coarser_scales(as_input(view.luma))


def _coarser_scales(plane: NDArray[Any]) -> Pyramid:
    scales = []
    for _ in SCALE_WEIGHTS[1:]:
        plane = _halve(plane)
        scales.append(plane)
    return scales


@kernel
def _halve(plane: NDArray[Any]) -> NDArray[np.float32]:
    """Means of 2x2 blocks. If either side is odd, the top row and the left column are first repeated."""
    height, width = plane.shape
    pad = max(height % 2, width % 2)
    half = np.empty(((height + pad) // 2, (width + pad) // 2), np.float32)
    for i in range(half.shape[0]):
        above, below = plane[max(2 * i - pad, 0)], plane[2 * i + 1 - pad]
        half[i, 0] = (np.float32(above[0]) + np.float32(below[0])) / 2
        # Slicing the padded column off leaves a loop with no branch, which vectorises.
        above, below, rest = above[pad:], below[pad:], half[i, pad:]
        for j in range(rest.size):
            left = np.float32(above[2 * j]) + np.float32(below[2 * j])
            right = np.float32(above[2 * j + 1]) + np.float32(below[2 * j + 1])
            rest[j] = np.float32(0.25) * (left + right)
    return half
