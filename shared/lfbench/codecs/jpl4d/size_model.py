"""A file's size at any lambda, foretold from histograms of the unsplit blocks' coefficients. The model is ours."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from lfbench.codecs.jpl4d import container, transform
from lfbench.codecs.jpl4d.compiling import entry
from lfbench.codecs.jpl4d.encoder import encode_block
from lfbench.codecs.jpl4d.plane_file import PlaneFile
from lfbench.codecs.jpl4d.tiling import TOP_PLANE, Shape
from lfbench.codecs.jpl4d.transform import Reals
from lfbench.threads import thread_map

_PLANES, _BINS_A_PLANE = TOP_PLANE + 1, 16
_PLANE = np.arange(_PLANES)
_EDGES = (2.0 ** _PLANE[:, None] * (1 + np.arange(_BINS_A_PLANE) / _BINS_A_PLANE)).ravel()
_WIDTHS = np.repeat(2.0**_PLANE / _BINS_A_PLANE, _BINS_A_PLANE)
_MIDDLES = _EDGES + _WIDTHS / 2
# Fitted to three public scenes, which they tell within 15 %: the search keeps a coefficient whose square is worth
# about four bits, and spends about as many on it beside those of its magnitude.
_WORTH_KEEPING, _BITS_BESIDE, _SEGMENT_BYTES = 4.1, 4.3, 5
_MAX_BLOCKS = 1024
_SAMPLED_SHARE = 1 / 6
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class SizeModel:
    """Of a large field it surveys only some blocks. Steps of the golden ratio never line up with their grid."""

    def __init__(self, planes: PlaneFile, smallest: Shape) -> None:
        self._planes, self._smallest, tiling = planes, smallest, planes.tiling
        share = _MAX_BLOCKS / prod(tiling.counts)
        self._origins = [origin for i, origin in enumerate(tiling.origins()) if i * _GOLDEN_RATIO % 1 < share]
        self._scale = prod(tiling.field) / sum(prod(tiling.inside(origin)) for origin in self._origins)
        self._counts = np.concatenate(list(thread_map(self._histograms, self._origins))).astype(np.float64)
        self._floor_errors, self._floor_bits = _floor_terms(self._counts)

    def modelled(self, lagrangian: float) -> float:
        return container.file_size(self._planes.tiling, self._scale * self._segment_sizes(lagrangian).sum())

    def sampled(self, lagrangian: float) -> float:
        """Corrected by coding some segments, each drawn in proportion to its modelled size."""
        tiling, sizes = self._planes.tiling, self._segment_sizes(lagrangian)
        draws = int(sizes.size * _SAMPLED_SHARE) + 1
        drawn = sizes.cumsum().searchsorted((np.arange(draws) + 0.5) / draws * sizes.sum())
        segments, times = np.unique(drawn, return_counts=True)

        def true_size(segment: int) -> int:
            block, component = divmod(segment, tiling.components)
            samples = self._planes.read_blocks(self._origins[block])[component]
            return len(encode_block(samples, tiling.block, self._smallest, lagrangian, lagrangian))

        ratio = np.average(list(thread_map(true_size, segments)) / sizes[segments], weights=times)
        return container.file_size(tiling, self._scale * sizes.sum() * ratio)

    def _segment_sizes(self, lagrangian: float) -> Reals:
        price = lagrangian * prod(self._planes.tiling.block)
        floors = (self._floor_errors + price * self._floor_bits).argmin(axis=1)
        least = np.maximum(2.0**_PLANE, np.sqrt(_WORTH_KEEPING * price))[:, None]
        kept = np.clip((_EDGES + _WIDTHS - least) / _WIDTHS, 0, 1)
        bits = kept * (np.log2(_MIDDLES) - _PLANE[:, None] + _BITS_BESIDE)
        sizes: Reals = np.einsum("sb,sb->s", self._counts, bits[floors]) / 8 + _SEGMENT_BYTES
        return sizes

    def _histograms(self, origin: Shape) -> NDArray[np.int64]:
        tiling = self._planes.tiling
        counts = np.zeros((tiling.components, _EDGES.size), np.int64)
        for samples, histogram in zip(self._planes.read_blocks(origin), counts, strict=True):
            _count(transform.unsplit(samples, tiling.block).astype(np.float32).view(np.int32), histogram)
        return counts


def _floor_terms(counts: Reals) -> tuple[Reals, Reals]:
    """The error and the bits that `floor_search` weighs, for each segment and plane."""
    from scipy.special import betaln

    step = 2.0 ** _PLANE[:, None]
    reaches, resolved = step <= _MIDDLES, step >= _WIDTHS
    ones = np.where(resolved, _MIDDLES // step % 2, 0.5)
    misses = np.where(resolved, (_MIDDLES % step - step / 2) ** 2 + _WIDTHS**2 / 12, step**2 / 12)
    errors, signs, ones = np.einsum("sb,kpb->ksp", counts, [np.where(reaches, misses, _MIDDLES**2), reaches, ones])
    # What an adaptive model spends on so many ones and zeros, in any order.
    bits = -betaln(ones + 1, signs - ones + 1) / np.log(2)
    return errors, bits[:, ::-1].cumsum(axis=1)[:, ::-1] + signs


@entry
def _count(floats: NDArray[np.int32], histogram: NDArray[np.int64]) -> None:
    """A float32's exponent and the first four bits of its mantissa are its bin. Magnitudes below 1 have none."""
    for bits in floats:
        number = (bits >> 19 & 0xFFF) - 127 * _BINS_A_PLANE
        if 0 <= number < histogram.size:
            histogram[number] += 1
