"""Information content weighted SSIM (Wang and Li, 2011), as piq 0.8 defines it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lfbench.kernels import kernel
from lfbench.lightfield.colour import PLANE_PEAK, Planes
from lfbench.metrics.laplacian import GAIN, laplacian_pyramid
from lfbench.metrics.ms_ssim import MIN_SIDE, SCALE_WEIGHTS
from lfbench.metrics.pair import View, ViewPair
from lfbench.metrics.planes import checked_planes
from lfbench.metrics.ssim import K1, K2, TAPS, WINDOW
from lfbench.metrics.windows import PUBLISHED_PEAK, Map, Windows, centred, fit_channel

_LEVELS = len(SCALE_WEIGHTS)
_C1, _C2 = (K1 * PUBLISHED_PEAK) ** 2, (K2 * PUBLISHED_PEAK) ** 2
_VISUAL_NOISE = 0.4
_BLOCK = 3
_BLOCK_TAPS = (np.float32(1 / _BLOCK),) * _BLOCK
_NEIGHBOURS = _BLOCK * _BLOCK + 1
"""A block of a band, and its parent in the next band."""
_MARGIN = (WINDOW - _BLOCK) // 2
"""Blocks this near the edge are the centre of no whole SSIM window."""
_FLAT_VARIANCE = float(np.finfo(np.float32).eps)
"""piq's bound, below which a block of the reference is flat."""
_RANK_TOLERANCE = 1e-11
"""An eigenvalue with a smaller share of their sum comes from rounding in the pyramid, and counts as 0."""

Doubles = NDArray[np.float64]


class _Band(NamedTuple):
    """A band of the reference as a Gaussian scale mixture: each neighbourhood is s U, with U of one covariance."""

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
    blocks = Windows.of(band, _BLOCK_TAPS)
    # The last band has no parent. Zeros stand in for it, so that one compiled shape serves all bands.
    count = _NEIGHBOURS - (parent is None)
    parents = np.zeros_like(blocks.mean) if parent is None else _enlarge(parent, *blocks.mean.shape)
    eigenvalues, eigenvectors = np.linalg.eigh(_second_moments(band, parents)[:count, :count], "L")
    kept = eigenvalues > _RANK_TOLERANCE * eigenvalues.sum()
    whitening = np.zeros((_NEIGHBOURS, _NEIGHBOURS), np.float32)
    whitening[: kept.sum(), :count] = (eigenvectors[:, kept] / np.sqrt(count * eigenvalues[kept])).T
    return _Band(Windows.of(band, TAPS), blocks, eigenvalues * kept, _whitened_energy(band, parents, whitening))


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
def _between(index: int, size: int) -> tuple[int, np.float32]:
    """Where odd sample `index` of a bilinear enlargement from n to 4 n - 3 lies: after which sample, and how far."""
    position = min(max((2 * index + 1.5) * size / (4 * size - 3) - 0.5, 0.0), size - 1.0)
    before = min(int(position), size - 2)
    return before, np.float32(position - before)


@kernel
def _enlarge(parent: Map, height: int, width: int) -> Map:
    """The parent at each block's centre."""
    wide, enlarged = np.empty((parent.shape[0], width), np.float32), np.empty((height, width), np.float32)
    for j in range(width):
        left, share = _between(j, parent.shape[1])
        for i in range(parent.shape[0]):
            wide[i, j] = parent[i, left] + share * (parent[i, left + 1] - parent[i, left])
    for i in range(height):
        top, share = _between(i, parent.shape[0])
        above, below, row = wide[top], wide[top + 1], enlarged[i]
        for j in range(width):
            row[j] = above[j] + share * (below[j] - above[j])
    return enlarged


@kernel
def _gather(band: Map, parents: Map, i: int, neighbours: Map | Doubles) -> None:
    """The neighbourhoods of row `i` of blocks, one in each column, so that loops along the row vectorise."""
    for k in range(_NEIGHBOURS):
        row = band[i + k // _BLOCK, k % _BLOCK :] if k < _NEIGHBOURS - 1 else parents[i]
        for j in range(neighbours.shape[1]):
            neighbours[k, j] = row[j]


@kernel
def _second_moments(band: Map, parents: Map) -> Doubles:
    """The lower triangle of the mean of y y^T over all neighbourhoods y, in float64 as it may be near singular."""
    height, width = parents.shape
    neighbours = np.empty((_NEIGHBOURS, width))
    moments = np.zeros((_NEIGHBOURS, _NEIGHBOURS))
    for i in range(height):
        _gather(band, parents, i, neighbours)
        for k in range(_NEIGHBOURS):
            for m in range(k + 1):
                total = 0.0
                for j in range(width):
                    total += neighbours[k, j] * neighbours[m, j]
                moments[k, m] += total / parents.size
    return moments


@kernel
def _whitened_energy(band: Map, parents: Map, whitening: Map) -> Map:
    """|W y|^2 for each neighbourhood y."""
    height, width = parents.shape
    neighbours = np.empty((_NEIGHBOURS, width), np.float32)
    energy = np.zeros((height, width), np.float32)
    for i in range(height):
        _gather(band, parents, i, neighbours)
        for k in range(_NEIGHBOURS):
            for j in range(width):
                total = np.float32(0)
                for m in range(_NEIGHBOURS):
                    total += whitening[k, m] * neighbours[m, j]
                energy[i, j] += total * total
    return energy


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
