"""Scenes made from a seed, for the demo and for tests: textured planes before a backdrop, one of them glossy."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from lfbench.errors import InputError
from lfbench.lightfield.field import LightField
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.views import PlacedView
from lfbench.threads import thread_map

Image = NDArray[np.float32]
Size = tuple[int, int]

_RIDGE_DISPARITIES = (-0.7, -0.3, 0.15)
_PEBBLE_DISPARITIES = (0.45, 0.8)
_SKY_DISPARITY = -1.0
_BALL_DISPARITY = 1.15


@dataclass(frozen=True)
class _Layer:
    """A plane that faces the cameras, as the central one sees it."""

    colour: Image
    """RGB in [0, 1], multiplied by the opacity."""
    clearness: Image
    """One less the opacity, in three channels."""
    disparity: float
    """Pixels a view. Nearer is larger, and moves left as the camera moves right."""


@dataclass(frozen=True)
class _Ball:
    x: float
    y: float
    radius: float


def generate_scene(
    seed: int = 0, *, grid: Index = (9, 9), size: Size = (192, 256), bit_depth: int = 8, parallax: float = 1.0
) -> LightField:
    """A landscape of `grid` (rows, columns) views of `size` (height, width), the same for the same seed.

    The layers move by -1 (the sky) to 1.15 (the ball) times `parallax` pixels from one view to the next.
    The ball's highlight slides over it with the viewpoint, whatever the parallax.
    """
    geometry = Geometry(*grid, *size, bit_depth)
    if seed < 0 or not np.isfinite(parallax):
        raise InputError(f"the seed is {seed} and the parallax {parallax}; give a seed from 0 up and a finite parallax")
    random = np.random.default_rng(seed)
    hue = random.uniform(0, 360)
    ball = _Ball(random.uniform(0.3, 0.7) * size[1], random.uniform(0.5, 0.65) * size[0], 0.2 * min(size))
    layers = [
        _sky(random, size),
        *(_ridge(random, size, rank, hue) for rank in range(len(_RIDGE_DISPARITIES))),
        *(_pebbles(random, size, disparity, hue) for disparity in _PEBBLE_DISPARITIES),
        _marble(random, size, ball, hue),
    ]

    def render(index: Index) -> PlacedView:
        down, right = index[0] - (grid[0] - 1) / 2, index[1] - (grid[1] - 1) / 2
        image = _composite(layers, parallax * right, parallax * down)
        slide = 0.3 * ball.radius / max(grid) - parallax * _BALL_DISPARITY
        gloss = _highlight(size, ball.x + slide * right, ball.y + slide * down, ball.radius)
        image += gloss[..., np.newaxis] * (1 - image)
        return index, np.rint(image.clip(0, 1) * geometry.peak).astype(geometry.sample_type)

    return LightField.collect(geometry, thread_map(render, geometry.indices()))


def _composite(layers: list[_Layer], right: float, down: float) -> Image:
    """The layers from far to near, as a camera sees them that is so many views from the centre."""
    image = np.zeros_like(layers[0].colour)
    for layer in layers:
        shift = layer.disparity * right, layer.disparity * down
        image *= _shifted(layer.clearness, *shift)
        image += _shifted(layer.colour, *shift)
    return image


def _shifted(image: Image, x: float, y: float) -> Image:
    """`image` sampled `x` to the right and `y` further down; beyond its borders lies its mirror image."""
    matrix = np.array([[1, 0, x], [0, 1, y]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(image, matrix, image.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REFLECT))


def _highlight(size: Size, x: float, y: float, radius: float) -> Image:
    """A Gaussian spot above and to the left of (x, y)."""
    down, across = (
        np.exp(-(((np.arange(count) - centre) / radius + 0.35) ** 2) / 0.04)
        for count, centre in zip(size, (y, x), strict=True)
    )
    return np.outer(0.85 * down, across).astype(np.float32)


def _sky(random: np.random.Generator, size: Size) -> _Layer:
    altitude = np.linspace(1, 0, size[0])[:, np.newaxis]
    clouds = 1 / (1 + np.exp(1 - 2.5 * _noise(random, size, 1.6)))
    saturation = (0.1 + 0.55 * altitude) * (1 - clouds)
    return _layer(random.uniform(195, 230), saturation, 0.8 + 0.14 * clouds, np.full(size, np.inf), _SKY_DISPARITY)


def _ridge(random: np.random.Generator, size: Size, rank: int, hue: float) -> _Layer:
    """A range of hills, darker and rougher the nearer it is."""
    skyline = size[0] * (0.36 + 0.17 * rank + 0.05 * _noise(random, (1, size[1]), 1.2))
    value = 0.68 - 0.12 * rank + (0.05 + 0.025 * rank) * _noise(random, size, 1.1)
    hues = hue + 25 * rank + 9 * _noise(random, size, 1.5)
    inside = np.arange(size[0])[:, np.newaxis] - skyline
    return _layer(hues, 0.22 + 0.15 * rank, value, inside, _RIDGE_DISPARITIES[rank])


def _pebbles(random: np.random.Generator, size: Size, disparity: float, hue: float) -> _Layer:
    """A few rounded stones, scattered over the lower part."""
    y, x = np.indices(size)
    radius = 0.13 * disparity * min(size)
    centres = random.uniform((0.65, 0), (0.95, 1), (4, 2)) * size
    distance = np.min([np.hypot(1.3 * (y - down), x - across) for down, across in centres], axis=0)
    inside = radius * (1 + 0.2 * _noise(random, size, 2.0)) - distance
    value = 0.42 + 0.35 * np.sqrt((inside / radius).clip(0, 1)) + 0.08 * _noise(random, size, 0.9)
    return _layer(hue + random.uniform(90, 150), 0.3, value, inside, disparity)


def _marble(random: np.random.Generator, size: Size, ball: _Ball, hue: float) -> _Layer:
    """A veined sphere, lit from the upper left."""
    y, x = (np.indices(size) - np.reshape((ball.y, ball.x), (2, 1, 1))) / ball.radius
    light = 0.75 * np.sqrt((1 - x**2 - y**2).clip(0)) - 0.45 * (x + y)
    veins = np.sin(9 * (x + 0.5 * y) + 2.5 * _noise(random, size, 1.5))
    value = (0.35 + 0.55 * light.clip(0, 1)) * (0.9 + 0.1 * veins)
    inside = ball.radius * (1 - np.hypot(x, y))
    return _layer(hue + 200 + 12 * veins, 0.65 - 0.15 * veins, value, inside, _BALL_DISPARITY)


def _layer(
    hue: float | np.ndarray, saturation: float | np.ndarray, value: np.ndarray, inside: np.ndarray, disparity: float
) -> _Layer:
    """A layer from its HSV colour, with hue in degrees, and each pixel's distance `inside` its outline."""
    hsv = np.stack(np.broadcast_arrays(hue % 360, saturation, value.clip(0.02, 0.98)), axis=-1).astype(np.float32)
    opacity = np.dstack([(0.5 + inside / 1.5).clip(0, 1)] * 3).astype(np.float32)
    return _Layer(np.asarray(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB), np.float32) * opacity, 1 - opacity, disparity)


def _noise(random: np.random.Generator, size: Size, slope: float) -> NDArray[np.float64]:
    """Noise of unit variance whose amplitude falls as 1 / frequency^slope; in photographs the slope is about 1."""
    frequency = np.hypot(np.fft.fftfreq(size[0])[:, np.newaxis], np.fft.rfftfreq(size[1]))
    lens = np.exp(-4 * frequency**2)
    amplitude = (frequency > 0) * lens / np.maximum(frequency, 2 / max(size)) ** slope
    noise = np.fft.irfft2(np.fft.rfft2(random.standard_normal(size)) * amplitude, size)
    return noise / (noise.std() or 1)
