"""Optical flow and resampling, at any size of view.

A move is the 2x2 array [offset, direction]: it shifts a point of disparity d by offset + d * direction, as (x, y).
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from lfbench.errors import InputError
from lfbench.kernels import kernel
from lfbench.lightfield.geometry import Geometry

Floats = NDArray[np.float32]
Grey = NDArray[np.uint8]

_LARGEST_SIDE = 2**15 - 2
"""OpenCV resamples no larger image."""

_SMALLEST_FLOW_SIDE = 48
"""DIS refuses an image that its pyramid and its patches do not fit into."""

_UNSEEN = np.float32(-1e9)


def check_size(geometry: Geometry) -> None:
    if max(geometry.height, geometry.width) > _LARGEST_SIDE:
        raise InputError(
            f"{geometry}: this method takes at most {_LARGEST_SIDE:,} pixels a side; crop with the window option"
        )


def optical_flow(source: Grey, target: Grey) -> Floats:
    """The (x, y) shift of each pixel of `source`, by dense inverse search (Kroeger et al. 2016) at half resolution."""
    height, width = source.shape
    margin = [(0, max(_SMALLEST_FLOW_SIDE - side, 0)) for side in source.shape]
    source, target = np.pad(source, margin, "edge"), np.pad(target, margin, "edge")
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    return np.asarray(search.calc(source, target, np.empty(0, np.float32)), np.float32)[:height, :width]


def blur(image: Floats, sigma: float) -> Floats:
    side = 2 * round(2 * sigma) + 1
    return np.asarray(cv2.GaussianBlur(image, (side, side), sigma))


def warp(image: Floats, disparity: Floats, move: Floats, interpolation: int = cv2.INTER_LINEAR) -> Floats:
    """`image` sampled where `move` takes each pixel of `disparity`. Its border repeats."""
    x, y = np.empty_like(disparity), np.empty_like(disparity)
    _destinations(disparity, move, x, y)
    return np.asarray(cv2.remap(image, x, y, interpolation, borderMode=cv2.BORDER_REPLICATE))


def follow(image: Floats, flow: Floats) -> Floats:
    """`image` sampled where `flow` takes each pixel. Its border repeats."""
    y, x = np.indices(flow.shape[:2], np.float32)
    to_x, to_y = x + flow[..., 0], y + flow[..., 1]
    return np.asarray(cv2.remap(image, to_x, to_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def carry(disparity: Floats, move: Floats) -> Floats:
    """The disparity map of the view that `move` leads to: the largest to land on each pixel, or NaN if none does."""
    carried = np.full_like(disparity, _UNSEEN)
    _splat(disparity, move, carried)
    carried[carried == _UNSEEN] = np.nan
    return carried


@kernel
def _destinations(disparity: Floats, move: Floats, to_x: Floats, to_y: Floats) -> None:
    """(x, y) + offset + disparity * direction."""
    offset_x, offset_y, direction_x, direction_y = move[0, 0], move[0, 1], move[1, 0], move[1, 1]
    for y in range(disparity.shape[0]):
        for x in range(disparity.shape[1]):
            to_x[y, x] = np.float32(x) + offset_x + disparity[y, x] * direction_x
            to_y[y, x] = np.float32(y) + offset_y + disparity[y, x] * direction_y


@kernel
def _splat(disparity: Floats, move: Floats, carried: Floats) -> None:
    """Each disparity goes to the pixel nearest to its destination, unless a larger one is there."""
    height, width = disparity.shape
    offset_x, offset_y, direction_x, direction_y = move[0, 0], move[0, 1], move[1, 0], move[1, 1]
    for y in range(height):
        for x in range(width):
            to_x = x + offset_x + disparity[y, x] * direction_x + 0.5
            to_y = y + offset_y + disparity[y, x] * direction_y + 0.5
            if 0 <= to_x < width and 0 <= to_y < height:
                carried[int(to_y), int(to_x)] = max(carried[int(to_y), int(to_x)], disparity[y, x])
