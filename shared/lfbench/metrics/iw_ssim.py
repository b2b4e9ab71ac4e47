"""Information content weighted SSIM (Wang and Li, 2011), as piq 0.8 defines it."""

import math
from typing import NamedTuple

import numpy as np

from lfbench.kernels import kernel
from lfbench.lightfield.colour import PLANE_PEAK, Planes
from lfbench.metrics.laplacian import GAIN, laplacian_pyramid
from lfbench.metrics.ms_ssim import MIN_SIDE, SCALE_WEIGHTS
from lfbench.metrics.pair import View, ViewPair
from lfbench.metrics.planes import checked_planes
from lfbench.metrics.scale_mixture import BLOCK, Doubles, fit_mixture
from lfbench.metrics.ssim import K1, K2, TAPS, WINDOW
from lfbench.metrics.windows import PUBLISHED_PEAK, Map, Windows, centred, fit_channel

_LEVELS = len(SCALE_WEIGHTS)
_C1, _C2 = (K1 * PUBLISHED_PEAK) ** 2, (K2 * PUBLISHED_PEAK) ** 2
_VISUAL_NOISE = 0.4
_BLOCK_TAPS = (np.float32(1 / BLOCK),) * BLOCK
_MARGIN = (WINDOW - BLOCK) // 2
"""Blocks this near the edge are the centre of no whole SSIM window."""
_FLAT_VARIANCE = float(np.finfo(np.float32).eps)
"""piq's bound, below which a block of the reference is flat."""


class _Band(NamedTuple):
    """A band of the reference, with its scale mixture."""

    windows: Windows
    blocks: Windows
    eigenvalues: Doubles
    s_squared: Map


class _Source(NamedTuple):
    plane: Map
    level: float
    bands: list[_Band]
    low_pass: Windows


def iw_ssim(reference: Planes, distorted: Planes, peak: int = PLANE_PEAK) -> float:
    """Where piq fails, a singular covariance takes its pseudo-inverse, and a band with no information equal weights."""
    reference, distorted = checked_planes(reference, distorted, MIN_SIDE)
    return _similarity(_source(reference, peak), distorted, peak)


def iw_ssim_y(pair: ViewPair) -> float:
    _, distorted = checked_planes(pair.reference.luma, pair.distorted.luma, MIN_SIDE)
    return _similarity(pair.reference.once(_luma_source), distorted, PLANE_PEAK)


def _luma_source(view: View) -> _Source:
    return _source(view.luma, PLANE_PEAK)


def _source(reference: Planes, peak: int) -> _Source:
    plane, level = centred(reference, peak)
    *bands, low_pass = laplacian_pyramid(plane, _LEVELS)
    return _Source(plane, level, list(map(_model_band, bands, [*bands[1:], None])), Windows.of(low_pass, TAPS))


def _model_band(band: Map, parent: Map | None) -> _Band:
    return _Band(Windows.of(band, TAPS), Windows.of(band, _BLOCK_TAPS), *fit_mixture(band, parent))


def _similarity(source: _Source, distorted: Planes, peak: int) -> float:
    error, level = centred(distorted, peak)
    error -= source.plane
    *errors, low_error = laplacian_pyramid(error, _LEVELS)
    factors = [*map(_band_factor, source.bands, errors), _low_pass_factor(source, low_error, level)]
    total = sum(SCALE_WEIGHTS)
    return math.prod(
        math.pow(abs(factor), weight / total) for factor, weight in zip(factors, SCALE_WEIGHTS, strict=True)
    )


def _band_factor(band: _Band, error: Map) -> float:
    """The mean of cs, weighted by the information in each window's central block."""
    loss = _structure_loss(band.windows, Windows.of(error, TAPS))
    weights = _information_ratios(*fit_channel(band.blocks, error, _FLAT_VARIANCE), band.s_squared, band.eigenvalues)
    total = np.log(weights, out=weights).sum()
    weights *= loss
    return 1 - float(weights.sum() / total if total > 0 else loss.mean())


def _low_pass_factor(source: _Source, error: Map, distorted_level: float) -> float:
    """The plain mean of l cs, with the levels that centring took put back."""
    errors, gain = Windows.of(error, TAPS), GAIN ** (_LEVELS - 1)
    mean = source.low_pass.mean + gain * source.level
    shift = errors.mean + gain * (distorted_level - source.level)
    luminance = 1 - shift**2 / (mean**2 + (mean + shift) ** 2 + _C1)
    return float(np.mean(luminance * (1 - _structure_loss(source.low_pass, errors))))


def _structure_loss(reference: Windows, error: Windows) -> Map:
    return _loss_in_place(reference.covariance(error), reference.variance, error.variance)


@kernel
def _loss_in_place(covariance: Map, var_r: Map, var_e: Map) -> Map:
    """1 - cs = var_e / (var_r + var_d + C2), where var_d = var_r + 2 cov(r, e) + var_e."""
    for i in range(covariance.shape[0]):
        for j in range(covariance.shape[1]):
            spread = np.float32(2) * (covariance[i, j] + var_r[i, j]) + var_e[i, j]
            covariance[i, j] = var_e[i, j] / (spread + np.float32(_C2))
    return covariance


@kernel
def _information_ratios(gain: Map, noise: Map, s_squared: Map, eigenvalues: Doubles) -> Doubles:
    """The product over eigenvalues L of 1 + var_v / var_n + (var_v + (1 + g^2) var_n) s^2 L / var_n^2.

    Its logarithm is a window's weight. A product, which needs float64's range, takes one logarithm instead of ten.
    """
    height, width = gain.shape[0] - 2 * _MARGIN, gain.shape[1] - 2 * _MARGIN
    ratios = np.empty((height, width))
    base, slope = np.empty(width), np.empty(width)
    for i in range(height):
        g, var_v, s2 = gain[i + _MARGIN, _MARGIN:], noise[i + _MARGIN, _MARGIN:], s_squared[i + _MARGIN, _MARGIN:]
        product = ratios[i]
        for j in range(width):
            base[j] = 1 + var_v[j] / _VISUAL_NOISE
            slope[j] = (base[j] + g[j] * g[j]) * s2[j] / _VISUAL_NOISE
            product[j] = 1
        for eigenvalue in eigenvalues:
            for j in range(width):
                product[j] *= base[j] + slope[j] * eigenvalue
    return ratios
