"""Array types and sums that the models share."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]


def sums(values: Floats, bins: Indices, size: int) -> Floats:
    """`np.bincount` for each row of `values`."""
    places = bins + size * np.arange(len(values))[:, None]
    return np.bincount(places.ravel(), values.ravel(), len(values) * size).astype(float, copy=False).reshape(-1, size)


def numbered(names: Sequence[Hashable], known: Sequence[Hashable]) -> Indices:
    """The place of each of `names` in `known`."""
    places = {name: place for place, name in enumerate(known)}
    return np.array([places[name] for name in names], dtype=np.intp)
