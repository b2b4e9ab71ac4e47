"""The direction in which the picture moves from one view to another."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import cv2
import numpy as np

Axis = Literal["horizontal", "vertical"]

_SIDES = (160, 768)
"""Small copies settle most scenes quickly; the larger ones keep a parallax of a fraction of a pixel."""
_MIN_SIDE = 16
_DOMINANCE = 2.5
"""How many times larger the motion along one axis must be than along the other."""
_MAX_UNEXPLAINED = 0.7
"""The share of the difference between two views that the warp may leave. Between noise images it leaves 0.8 or more."""
_MAX_RESIDUAL = 0.25
"""The same as a share of the picture's own variance, since flow can fit some of a tiny noise image."""


class Motion(NamedTuple):
    axis: Axis | None
    """None for an oblique motion."""
    pattern: np.ndarray
    """A coarse map of the signed motion along the axis. Near and far things move opposite ways, so a mean won't do."""

    def runs_with(self, other: "Motion") -> bool:
        """Whether both are steps along one axis in one direction."""
        return self.axis is not None and self.axis == other.axis and np.vdot(self.pattern, other.pattern) > 0


Gauge = Callable[[int, int], Motion | None]
"""The motion between two views of a sequence, or None where motion does not explain how they differ."""


def gauge(fetch: Callable[[int], np.ndarray]) -> Gauge:
    """Measure between the (height, width, channels) views that `fetch` gives, remembering what was measured."""
    view = lru_cache(maxsize=3)(fetch)

    @lru_cache(maxsize=64)
    def grey(number: int, side: int) -> np.ndarray:
        return _small_grey(view(number), side)

    @cache
    def measure(start: int, end: int) -> Motion | None:
        if min(grey(start, _SIDES[0]).shape) < _MIN_SIDE:
            return None
        motion = None
        for side in _SIDES:
            motion = _motion(grey(start, side), grey(end, side)) or motion
            if motion and motion.axis:
                break
        return motion

    return measure


def _small_grey(view: np.ndarray, side: int) -> np.ndarray:
    """Brightness, shrunk to about `side`, with a mean of 0 and a variance of 1 so that vignetting cancels."""
    grey = view[..., 0].astype(np.float32)
    if view.shape[-1] > 2:
        grey += view[..., 1]
        grey += view[..., 2]
    factor = max(1, min(round(max(grey.shape) / side), min(grey.shape) // (2 * _MIN_SIDE)))
    small = cv2.resize(grey, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    normalised: np.ndarray = (small - small.mean()) / max(float(small.std()), 1e-3)
    return normalised


def _motion(start: np.ndarray, end: np.ndarray) -> Motion | None:
    flow = _flow(start, end)
    start, end = (cv2.GaussianBlur(image, (0, 0), 1) for image in (start, end))
    if not _explains(flow, start, end):
        return None
    # Motion can be seen only across edges, so each component counts by the gradient along it.
    down, across = (np.square(gradient) + 1e-12 for gradient in np.gradient(start))
    horizontal = np.average(np.abs(flow[..., 0]), weights=across)
    vertical = np.average(np.abs(flow[..., 1]), weights=down)
    signed = flow[..., 0] * np.sqrt(across) if horizontal > vertical else flow[..., 1] * np.sqrt(down)
    pattern = cv2.resize(signed, (_MIN_SIDE, _MIN_SIDE), interpolation=cv2.INTER_AREA)
    if max(horizontal, vertical) <= _DOMINANCE * min(horizontal, vertical):
        return Motion(None, pattern)
    return Motion("horizontal" if horizontal > vertical else "vertical", pattern)


def _flow(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(0)
    search.setVariationalRefinementIterations(0)
    first, second = (np.clip(128.5 + 40 * image, 0, 255).astype(np.uint8) for image in (start, end))
    return search.calc(first, second, np.zeros((*start.shape, 2), np.float32))


def _explains(flow: np.ndarray, start: np.ndarray, end: np.ndarray) -> bool:
    """Whether warping `end` by `flow` gives `start`, away from the borders."""
    y, x = np.indices(start.shape, np.float32)
    warped = cv2.remap(end, x + flow[..., 0], y + flow[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    before, after = (float((image - start)[3:-3, 3:-3].var()) for image in (end, warped))
    return before > 1e-8 and after < min(_MAX_UNEXPLAINED * before, _MAX_RESIDUAL * float(start.var()))
