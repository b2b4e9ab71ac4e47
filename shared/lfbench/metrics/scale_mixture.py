"""A band as a Gaussian scale mixture: each neighbourhood is s U, with U of one covariance."""

import numpy as np
from numpy.typing import NDArray

from lfbench.kernels import kernel
from lfbench.metrics.windows import Map

Doubles = NDArray[np.float64]

BLOCK = 3
_NEIGHBOURS = BLOCK * BLOCK + 1
"""A block of a band, and its parent in the next band."""
_RANK_TOLERANCE = 1e-11
"""An eigenvalue with a smaller share of their sum comes from rounding in the pyramid, and counts as 0."""


def fit_mixture(band: Map, parent: Map | None) -> tuple[Doubles, Map]:
    """The eigenvalues of U's covariance, and s^2 for each whole block."""
    height, width = (side - BLOCK + 1 for side in band.shape)
    # The last band has no parent. Zeros stand in for it, so that one compiled shape serves all bands.
    count = _NEIGHBOURS - (parent is None)
    parents = np.zeros((height, width), np.float32) if parent is None else _enlarge(parent, height, width)
    eigenvalues, eigenvectors = np.linalg.eigh(_second_moments(band, parents)[:count, :count], "L")
    kept = eigenvalues > _RANK_TOLERANCE * eigenvalues.sum()
    whitening = np.zeros((_NEIGHBOURS, _NEIGHBOURS), np.float32)
    whitening[: kept.sum(), :count] = (eigenvectors[:, kept] / np.sqrt(count * eigenvalues[kept])).T
    return eigenvalues * kept, _whitened_energy(band, parents, whitening)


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
        row = band[i + k // BLOCK, k % BLOCK :] if k < _NEIGHBOURS - 1 else parents[i]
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
