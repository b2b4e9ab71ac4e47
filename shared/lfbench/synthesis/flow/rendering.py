"""A new view from given views whose poses and disparities are known."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from lfbench.kernels import exact_kernel, kernel
from lfbench.lightfield.views import Pixels
from lfbench.synthesis.flow.images import Floats, blur, carry, warp

_DETAIL_SIZE = 1.1
"""The Gaussian, in pixels, that parts detail from shading."""

_WIDE_DETAIL = 0.85
"""How much of the detail comes from all the views nearby, whose noise averages out, and not the corners alone."""

_OUT_OF_FRAME = 1e-3


class Source(NamedTuple):
    """A given view."""

    samples: Floats
    """RGB and, in a fourth channel so that one warp moves both, the nearest disparity within a pixel."""
    disparity: Floats
    pose: Floats

    @classmethod
    def of(cls, view: Pixels, disparity: Floats, pose: Floats) -> "Source":
        nearest = cv2.dilate(disparity, np.ones((3, 3), np.uint8))
        return cls(np.dstack([view, nearest]).astype(np.float32, copy=False), disparity, pose)


class Share(NamedTuple):
    """A given view's part in a new one."""

    source: Source
    linear: float
    """Its weight in bilinear interpolation, which is 0 but for the corners of the new view's cell."""
    wide: float
    """Its weight in the detail."""


def render(shares: Sequence[Share]) -> Floats:
    """The RGB of the view that lies at the bilinear mean of the poses.

    Each corner is warped by its own disparity, so that their errors at edges average out. The corners' median
    fills in what one of them does not see, and warps the other views.
    """
    pose = np.sum([share.linear * share.source.pose for share in shares], axis=0, dtype=np.float32)
    carried = {k: carry(source.disparity, pose - source.pose) for k, (source, linear, _) in enumerate(shares) if linear}
    common = np.empty_like(shares[0].source.disparity)
    _median(np.stack(list(carried.values())), common)
    linear_sum, wide_sum = np.zeros((2, *common.shape, 4), np.float32)
    for k, (source, linear, wide) in enumerate(shares):
        disparity = np.where(np.isnan(carried[k]), common, carried[k]) if linear else common
        move = source.pose - pose
        warped = warp(source.samples, disparity, move, cv2.INTER_CUBIC)
        _accumulate(warped, disparity, move, np.float32(linear), np.float32(wide), linear_sum, wide_sum)
    view = _mean(linear_sum)
    change = _mean(wide_sum) - view
    view += _WIDE_DETAIL * (change - blur(change, _DETAIL_SIZE))
    return view


@exact_kernel
def _median(maps: Floats, median: Floats) -> None:
    """The median of the `maps` that are not NaN, or else that of the pixel before. There are at most four."""
    count, height, width = maps.shape
    value = np.float32(0)
    for y in range(height):
        for x in range(width):
            seen, total, low, high = 0, 0.0, np.inf, -np.inf
            for k in range(count):
                sample = maps[k, y, x]
                if not np.isnan(sample):
                    seen, total, low, high = seen + 1, total + sample, min(low, sample), max(high, sample)
            if seen:
                value = np.float32((total - low - high) / (seen - 2) if seen > 2 else total / seen)
            median[y, x] = value


@kernel
def _accumulate(
    warped: Floats,
    disparity: Floats,
    move: Floats,
    linear: np.float32,
    wide: np.float32,
    linear_sum: Floats,
    wide_sum: Floats,
) -> None:
    """Add (R, G, B, 1) times a weight and the visibility, 1 / (1 + gap^2), to each sum.

    The gap is the parallax, in pixels, between the surface that was wanted and the one that the source shows there.
    """
    height, width = disparity.shape
    offset_x, offset_y, direction_x, direction_y = move[0, 0], move[0, 1], move[1, 0], move[1, 1]
    baseline_squared, one = direction_x**2 + direction_y**2, np.float32(1)
    for y in range(height):
        for x in range(width):
            wanted = disparity[y, x]
            visibility = one / (one + baseline_squared * (warped[y, x, 3] - wanted) ** 2)
            from_x, from_y = x + offset_x + wanted * direction_x, y + offset_y + wanted * direction_y
            if not (-0.5 < from_x < width - 0.5 and -0.5 < from_y < height - 0.5):
                visibility *= np.float32(_OUT_OF_FRAME)
            for channel in range(4):
                sample = visibility * warped[y, x, channel] if channel < 3 else visibility
                linear_sum[y, x, channel] += linear * sample
                wide_sum[y, x, channel] += wide * sample


@kernel
def _mean(sums: Floats) -> Floats:
    """Weighted sums of RGB over the sum of the weights, which is the fourth channel."""
    height, width, _ = sums.shape
    mean = np.empty((height, width, 3), np.float32)
    for y in range(height):
        for x in range(width):
            for channel in range(3):
                mean[y, x, channel] = sums[y, x, channel] / sums[y, x, 3]
    return mean
