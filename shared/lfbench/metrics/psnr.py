"""Peak signal-to-noise ratio."""

import math

import numpy as np

from lfbench.kernels import kernel
from lfbench.lightfield.colour import PLANE_PEAK, Planes
from lfbench.metrics.pair import ViewPair
from lfbench.metrics.planes import checked_planes


def psnr(reference: Planes, distorted: Planes, peak: int = PLANE_PEAK) -> float:
    """In dB. Identical planes count a squared-error sum of 1, as in MPEG's tools, so the value is finite."""
    reference, distorted = checked_planes(reference, distorted)
    return 10 * math.log10(peak**2 * reference.size / max(_squared_error(reference.ravel(), distorted.ravel()), 1))


def psnr_y(pair: ViewPair) -> float:
    return pair.once(_luma_psnr)


def psnr_yuv(pair: ViewPair) -> float:
    cb, cr = (psnr(pair.reference.planes[index], pair.distorted.planes[index]) for index in (1, 2))
    return (6 * psnr_y(pair) + cb + cr) / 8


def _luma_psnr(pair: ViewPair) -> float:
    return psnr(pair.reference.luma, pair.distorted.luma)


@kernel
def _squared_error(reference: Planes, distorted: Planes) -> int:
    """The sum of (reference - distorted)^2, exactly."""
    total = np.int64(0)
    for i in range(reference.size):
        difference = np.int32(reference[i]) - np.int32(distorted[i])
        total += difference * difference
    return int(total)
