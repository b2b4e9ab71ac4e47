"""The search that IV-PSNR and IV-SSIM share: each pixel's best match nearby, allowing for a global colour shift."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lfbench.errors import InputError
from lfbench.kernels import as_input, kernel
from lfbench.lightfield.colour import PLANE_DEPTH, PLANE_PEAK, Planes
from lfbench.metrics.planes import checked_planes

_RANGE = 2
_SIDE = 2 * _RANGE + 1

Floats = NDArray[np.float32]
Packed = NDArray[np.int32]
"""Y, Cb and Cr in 10 bits each, so that one selection keeps all three."""


class Match(NamedTuple):
    """One direction of the search."""

    visited: Planes
    found: Planes
    """For each pixel of `visited` plus `offsets`, the closest among the 5x5 around it in the other picture."""
    offsets: tuple[int, ...]


def search(reference: Planes, distorted: Planes, peak: int = PLANE_PEAK) -> tuple[Match, Match]:
    """Both directions, for pictures of (3, height, width) with no sample above `peak`."""
    if len(reference) != 3 or len(distorted) != 3 or peak > PLANE_PEAK:
        raise InputError(f"two pictures of three planes and at most {PLANE_DEPTH} bits are needed")
    offsets = [_offset(*checked_planes(*planes), peak) for planes in zip(reference, distorted, strict=True)]
    first, second = (as_input(picture.astype(np.uint16, copy=False)) for picture in (reference, distorted))
    return _match(first, second, tuple(offsets)), _match(second, first, tuple(-offset for offset in offsets))


def _match(visited: Planes, searched: Planes, offsets: tuple[int, ...]) -> Match:
    return Match(visited, _closest(visited, searched, np.array(offsets, np.float32)), offsets)


def _offset(reference: Planes, distorted: Planes, peak: int) -> int:
    """The mean difference, rounded half away from zero and held to 1 % of the peak."""
    total = _summed_difference(reference.ravel(), distorted.ravel())
    size = min((2 * abs(total) + reference.size) // (2 * reference.size), (peak + 50) // 100)
    return size if total > 0 else -size


@kernel
def _summed_difference(reference: Planes, distorted: Planes) -> int:
    total = np.int64(0)
    for i in range(reference.size):
        total += np.int32(distorted[i]) - np.int32(reference[i])
    return int(total)


@kernel
def _closest(visited: Planes, searched: Planes, offsets: Floats) -> Planes:
    """The candidates that minimise 4 dY^2 + dCb^2 + dCr^2; the first in raster order wins a tie.

    At 10 bits a cost is a whole number below 2^24, so float32 is exact. Y is held doubled, which gives its weight.
    The five rows of candidates are converted once each, into a ring.
    """
    _, height, width = visited.shape
    found = np.empty(visited.shape, np.uint16)
    ring = np.empty((_SIDE, 3, width + 2 * _RANGE), np.float32)
    packed_ring = np.empty((_SIDE, width + 2 * _RANGE), np.int32)
    targets = np.empty((3, width), np.float32)
    costs, winners = np.empty(width, np.float32), np.zeros(width, np.int32)
    for row in range(-2 * _RANGE, height):
        newest = (row + 2 * _RANGE) % _SIDE
        _load_candidates(searched, min(max(row + _RANGE, 0), height - 1), ring[newest], packed_ring[newest])
        if row < 0:
            continue
        for plane in range(3):
            _convert(visited[plane, row], offsets[plane], plane, targets[plane])
        costs[:] = 2.0**24
        for i in range(row, row + _SIDE):
            _try_candidates(targets, ring[i % _SIDE], packed_ring[i % _SIDE], costs, winners)
        for plane in range(3):
            _unpack(winners, plane, found[plane, row])
    return found


@kernel
def _convert(samples: Planes, offset: np.float32, plane: int, converted: Floats) -> None:
    scale = np.float32(2 if plane == 0 else 1)
    for x in range(samples.size):
        converted[x] = scale * (np.float32(samples[x]) + offset)


@kernel
def _load_candidates(searched: Planes, row: int, candidates: Floats, packed: Packed) -> None:
    """One row in both forms, with its end pixels repeated."""
    luma, cb, cr, inner = searched[0, row], searched[1, row], searched[2, row], packed[_RANGE:]
    for x in range(luma.size):
        inner[x] = np.int32(luma[x]) | np.int32(cb[x]) << PLANE_DEPTH | np.int32(cr[x]) << 2 * PLANE_DEPTH
    packed[:_RANGE], packed[-_RANGE:] = packed[_RANGE], packed[-_RANGE - 1]
    for plane in range(3):
        line = candidates[plane]
        _convert(searched[plane, row], np.float32(0), plane, line[_RANGE:])
        line[:_RANGE], line[-_RANGE:] = line[_RANGE], line[-_RANGE - 1]


@kernel
def _try_candidates(targets: Floats, candidates: Floats, packed: Packed, costs: Floats, winners: Packed) -> None:
    """Five candidates for each pixel of a row. The inner loop unrolls, and the outer one vectorises."""
    for x in range(costs.size):
        least, winner = costs[x], winners[x]
        for j in range(_SIDE):
            luma = targets[0, x] - candidates[0, x + j]
            cb = targets[1, x] - candidates[1, x + j]
            cr = targets[2, x] - candidates[2, x + j]
            cost, candidate = luma * luma + cb * cb + cr * cr, packed[x + j]
            winner = candidate if cost < least else winner
            least = min(cost, least)
        costs[x], winners[x] = least, winner


@kernel
def _unpack(packed: Packed, plane: int, samples: Planes) -> None:
    for x in range(samples.size):
        samples[x] = packed[x] >> (plane * PLANE_DEPTH) & PLANE_PEAK
