"""The contract by which a light field is consumed a view at a time, wherever its samples lie."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from lfbench.lightfield.geometry import Geometry, Index, kept_indices
from lfbench.threads import thread_map

Pixels = NDArray[np.unsignedinteger[Any]]
"""RGB samples, (..., height, width, 3): uint8 at 8 bits and uint16 above."""

Confidence = NDArray[np.float32]
"""Weights in [0, 1], (..., height, width)."""

PlacedView = tuple[Index, Pixels]
"""A view with its place. Producers yield these in the order that suits them."""

Camera = Mapping[str, Mapping[str, str]]
"""A publisher's camera file, as sections of keys and values."""


class Views(Protocol):
    """A light field in memory, in a publisher's files or in the store. Any thread may call its methods."""

    @property
    def geometry(self) -> Geometry: ...

    @property
    def camera(self) -> Camera: ...

    @property
    def has_confidence(self) -> bool: ...

    def view(self, row: int, column: int) -> Pixels:
        """One view, (height, width, 3), with no sample above the peak. Callers do not write to it."""

    def view_confidence(self, row: int, column: int) -> Confidence | None:
        """One view's confidence, (height, width), or None if the field has none."""


class SourcePlanes(NamedTuple):
    """The YCbCr that the views were made from. A codec of such planes takes these, as RGB may have clipped them."""

    colour: str
    fetch: Callable[[int, int], NDArray[np.uint16]]
    """One view's, (3, height, width), at the field's depth."""


@dataclass(frozen=True)
class LazyViews:
    """Views that a function fetches when they are asked for."""

    geometry: Geometry
    fetch_view: Callable[[int, int], Pixels]
    fetch_confidence: Callable[[int, int], Confidence] | None = None
    camera: Camera = field(default_factory=dict)
    planes: SourcePlanes | None = None

    @property
    def has_confidence(self) -> bool:
        return self.fetch_confidence is not None

    def view(self, row: int, column: int) -> Pixels:
        return self.fetch_view(row, column)

    def view_confidence(self, row: int, column: int) -> Confidence | None:
        return self.fetch_confidence(row, column) if self.fetch_confidence else None


def each_view(source: Views) -> Iterator[PlacedView]:
    """Every view, row by row, fetched on threads."""
    return thread_map(lambda index: (index, source.view(*index)), source.geometry.indices())


def select(
    source: Views, rows: Sequence[int], columns: Sequence[int], window: tuple[slice, slice] = (slice(None), slice(None))
) -> LazyViews:
    """The given rows and columns, cut to the (vertical, horizontal) `window`. Positions count from the first kept."""
    whole = source.geometry
    height, width = len(range(whole.height)[window[0]]), len(range(whole.width)[window[1]])
    geometry = replace(whole.keeping(rows, columns), height=height, width=width)

    def fetch_view(row: int, column: int) -> Pixels:
        return source.view(rows[row], columns[column])[window]

    def fetch_confidence(row: int, column: int) -> Confidence:
        return np.asarray(source.view_confidence(rows[row], columns[column]))[window]

    planes = None
    if isinstance(source, LazyViews) and (stored := source.planes):
        planes = stored._replace(fetch=lambda row, column: stored.fetch(rows[row], columns[column])[:, *window])
    return LazyViews(geometry, fetch_view, fetch_confidence if source.has_confidence else None, source.camera, planes)


def subsample(source: Views, step: int) -> LazyViews:
    """Every `step`-th row and column, and the borders."""
    return select(source, kept_indices(source.geometry.rows, step), kept_indices(source.geometry.columns, step))
