"""A light field held as arrays."""

from collections.abc import Iterable, Sequence
from os import PathLike

import numpy as np
import psutil
from numpy.typing import ArrayLike

from lfbench.errors import InputError
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import Camera, Confidence, Pixels, PlacedView, Views, each_view, subsample


class LightField:
    """RGB integer views of shape (rows, columns, height, width, 3), which may be memory-mapped.

    Grey views, with one channel or none, are repeated into three; a fourth channel is dropped.
    `bit_depth` may be left out for uint8 alone. `confidence` is (rows, columns, height, width) in [0, 1].
    `row_positions` and `column_positions` say where the views of a sparse field lie on the full grid.
    """

    def __init__(
        self,
        views: ArrayLike,
        bit_depth: int | None = None,
        confidence: ArrayLike | None = None,
        *,
        row_positions: Sequence[int] = (),
        column_positions: Sequence[int] = (),
        camera: Camera | None = None,
    ) -> None:
        samples = np.asanyarray(views)
        if is_grey_shape(samples.shape):
            samples = samples[..., np.newaxis]
        if samples.ndim != 5 or samples.shape[-1] not in (1, 3, 4):
            raise InputError(f"views must have the shape (rows, columns, height, width, 3), not {np.shape(views)}")
        if samples.dtype.kind not in "ui":
            raise InputError(f"views must be integers, not {samples.dtype}; scale them to the bit depth and round")
        if bit_depth is None and samples.dtype != np.uint8:
            raise InputError(f"{samples.dtype} views do not tell their depth; give bit_depth, such as bit_depth=10")
        rows, columns, height, width, channels = samples.shape
        depth = 8 if bit_depth is None else int(bit_depth)
        self.geometry = Geometry(rows, columns, height, width, depth, tuple(row_positions), tuple(column_positions))
        samples = samples[..., :3]
        # Checking a mapped file here would read all of it; `view` checks each part as it is used.
        self._checked = not isinstance(samples, np.memmap) or samples.dtype != self.geometry.sample_type
        if self._checked:
            check_range(samples, depth)
        samples = samples.astype(self.geometry.sample_type, copy=False)
        self.views: Pixels = np.broadcast_to(samples, (*self.geometry.shape, 3)) if channels == 1 else samples
        self.confidence = None if confidence is None else as_confidence(confidence, self.geometry.shape)
        self.camera: Camera = camera or {}

    @classmethod
    def load(cls, source: Views) -> "LightField":
        """Bring all of `source` into memory, or refuse if it cannot fit."""
        geometry = source.geometry
        check_fits_memory(geometry, with_confidence=source.has_confidence)
        field = cls.collect(geometry, each_view(source), source.camera)
        if source.has_confidence:
            field.confidence = np.empty(geometry.shape, np.float32)
            for index in geometry.indices():
                field.confidence[index] = source.view_confidence(*index)
        return field

    @classmethod
    def collect(cls, geometry: Geometry, placed: Iterable[PlacedView], camera: Camera | None = None) -> "LightField":
        """Gather the views that a decoder or a synthesiser yields."""
        check_fits_memory(geometry)
        views = np.zeros((*geometry.shape, 3), geometry.sample_type)
        for index, view in placed:
            views[index] = view
        return cls(
            views,
            geometry.bit_depth,
            row_positions=geometry.row_positions,
            column_positions=geometry.column_positions,
            camera=camera,
        )

    def __repr__(self) -> str:
        return f"<LightField: {self.geometry}{', with confidence' if self.has_confidence else ''}>"

    @property
    def bit_depth(self) -> int:
        return self.geometry.bit_depth

    @property
    def row_positions(self) -> tuple[int, ...]:
        return self.geometry.row_positions

    @property
    def column_positions(self) -> tuple[int, ...]:
        return self.geometry.column_positions

    @property
    def has_confidence(self) -> bool:
        return self.confidence is not None

    def view(self, row: int, column: int) -> Pixels:
        view: Pixels = self.views[row, column]
        if not self._checked:
            check_range(view, self.bit_depth)
        return view

    def view_confidence(self, row: int, column: int) -> Confidence | None:
        return None if self.confidence is None else self.confidence[row, column]

    def subsample(self, step: int) -> "LightField":
        """The sparse field of every `step`-th row and column, and the borders."""
        return LightField.load(subsample(self, step))


def as_field(given: Views | Pixels) -> Views:
    """What a caller passed for a light field. A bare array is 8-bit views."""
    if isinstance(given, str | PathLike):
        raise InputError(f"{given}: this is a path; pass the light field that lfbench.read gives for it")
    return LightField(given) if isinstance(given, np.ndarray) else given


def is_grey_shape(shape: tuple[int, ...]) -> bool:
    """Whether `shape` is (rows, columns, height, width). A last axis of up to 4 is the channels of a list of images."""
    return len(shape) == 4 and shape[3] > 4


def check_range(samples: np.ndarray, bit_depth: int) -> None:
    """Refuse integer samples that `bit_depth` cannot hold."""
    if samples.dtype.kind == "i" and samples.min() < 0:
        raise InputError(f"a sample is {samples.min()}; samples cannot be negative")
    if np.iinfo(samples.dtype).max >> bit_depth and int(samples.max()) >> bit_depth:
        raise InputError(f"a sample is {samples.max()}, too large for {bit_depth} bits; give the true bit depth")


def as_confidence(values: ArrayLike, shape: tuple[int, ...]) -> Confidence:
    """`values` as float32, once they are known to have `shape` and to lie in [0, 1]."""
    confidence = np.asanyarray(values, np.float32)
    if confidence.shape != shape:
        raise InputError(f"confidence must have the shape {shape}, not {confidence.shape}")
    if not (confidence.min() >= 0 and confidence.max() <= 1):
        raise InputError(f"confidence must lie in [0, 1], but runs from {confidence.min()} to {confidence.max()}")
    return confidence


def check_fits_memory(geometry: Geometry, *, with_confidence: bool = False) -> None:
    """Refuse, before anything is allocated, a field that is larger than the free memory."""
    needed = geometry.pixels * (3 * np.dtype(geometry.sample_type).itemsize + 4 * with_confidence)
    free = psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"{geometry} need {needed / 2**30:.1f} GiB of memory and {free / 2**30:.1f} GiB is free; "
            "take a part with the views or window option, or go view by view with lfbench.open_field"
        )
