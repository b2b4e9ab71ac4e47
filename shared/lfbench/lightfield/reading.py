"""Opening a light field, whatever its layout."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple, cast

import numpy as np

from lfbench.errors import InputError, about
from lfbench.lightfield.cropping import crop
from lfbench.lightfield.field import LightField, check_range
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.layouts.confidence import Weights, open_confidence
from lfbench.lightfield.layouts.detection import locate
from lfbench.lightfield.layouts.files import File
from lfbench.lightfield.layouts.folder import open_folder
from lfbench.lightfield.layouts.matlab import open_mat
from lfbench.lightfield.layouts.mosaic import open_mosaic
from lfbench.lightfield.layouts.npy import open_npy
from lfbench.lightfield.layouts.pgx import open_pgx
from lfbench.lightfield.layouts.sidecar import CONFIDENCE, SIDECAR, companion_name, read_sidecar
from lfbench.lightfield.layouts.stored import Stored, Value
from lfbench.lightfield.layouts.yuv import open_yuv
from lfbench.lightfield.options import Layout, ReadOptions, give
from lfbench.lightfield.views import Camera, Confidence, LazyViews, Pixels

_DOUBTFUL_DEPTH = 12
"""Samples of a 16-bit file that all fit in this many bits were more likely stored unscaled than taken in the dark."""


class _Reader(NamedTuple):
    open: Callable[[File, ReadOptions], Stored]
    options: tuple[str, ...]
    """Those that it takes beside the ones that every layout takes."""


def _open_jpl(file: File, options: ReadOptions) -> Stored:
    """The decoder is a codec, which this layer may name but not import."""
    stored: Stored = resolve_name("lfbench.codecs.jpl4d.reading:open_jpl")(file, options)
    return stored


_COMMON_OPTIONS = ("layout", "grid", "bit_depth", "confidence", "views", "window")
_READERS: dict[Layout, _Reader] = {
    "views": _Reader(open_folder, ("pattern", "order")),
    "pgx": _Reader(open_pgx, ("order", "colour")),
    "mat": _Reader(open_mat, ("pattern", "order")),
    "npy": _Reader(open_npy, ("pattern", "order")),
    "yuv": _Reader(open_yuv, ("pattern", "order", "colour", "size", "pixel_format")),
    "jpl": _Reader(_open_jpl, ("pattern", "colour")),
    "lenslet": _Reader(open_mosaic, ("pattern",)),
    "tiled": _Reader(open_mosaic, ("pattern",)),
}


class OpenedField:
    """A light field in its files. Views are decoded when they are asked for, from any thread.

    `findings` says what was concluded about the files, and why.
    """

    def __init__(self, source: File, layout: str, stored: Stored, weights: Weights, options: ReadOptions) -> None:
        self._source, self._stored, self._weights = source, stored, weights
        whole = LazyViews(stored.geometry, self._rgb, weights.fetch, stored.camera, stored.planes)
        self._views, cropping = crop(whole, options.views, options.window)
        self.layout = layout
        findings = (*stored.findings, *_caveats(stored), weights.finding, *cropping)
        # They quote file names, whose bytes need not be UTF-8, and end up in JSON.
        self.findings = tuple(finding.encode(errors="backslashreplace").decode() for finding in findings)

    def __repr__(self) -> str:
        return f"<OpenedField {self._source}: {self.geometry}>"

    @property
    def geometry(self) -> Geometry:
        return self._views.geometry

    @property
    def camera(self) -> Camera:
        return self._views.camera

    @property
    def has_confidence(self) -> bool:
        return self._views.has_confidence

    def view(self, row: int, column: int) -> Pixels:
        return self._named(self._views.view, row, column)

    def view_confidence(self, row: int, column: int) -> Confidence | None:
        return self._named(self._views.view_confidence, row, column)

    def require_known_depth(self) -> None:
        """Refuse to go on if the depth is only that of a 16-bit container, and the samples suggest a lower one."""
        if not self._stored.depth_assumed:
            return
        with about(self._source):
            largest = int(self._central_view().max())
            if largest.bit_length() <= _DOUBTFUL_DEPTH:
                likely = next(depth for depth in (8, 10, _DOUBTFUL_DEPTH) if largest.bit_length() <= depth)
                raise InputError(
                    f"the files have room for 16 bits, but the central view goes no higher than {largest}, "
                    f"so the true depth is unknown; {give('bit_depth', likely, 16)}"
                )

    def for_coding(self) -> LazyViews:
        """Files numbered 0, 3, 6 are a whole scene, as in a benchmark; a field written as sparse stays so."""
        geometry = self.geometry if self._stored.positions_recorded else self.geometry.as_dense()
        stored = self._views.planes
        planes = stored and stored._replace(fetch=lambda row, column: self._named(stored.fetch, row, column))
        return LazyViews(geometry, self.view, planes=planes)

    def load(self) -> LightField:
        """All the views as arrays, which stay memory-mapped where the files allow."""
        stored, weights, geometry = self._stored, self._weights, self.geometry
        mappable = geometry == stored.geometry and (weights.fetch is None or weights.mapped is not None)
        if stored.mapped is None or not mappable:
            return LightField.load(self)
        with about(self._source):
            self._central_view()  # Shows a wrong depth now, without a pass over the file.
            return LightField(
                stored.mapped,
                geometry.bit_depth,
                weights.mapped,
                row_positions=geometry.row_positions,
                column_positions=geometry.column_positions,
                camera=self.camera,
            )

    def _named(self, fetch: Callable[[int, int], Value], row: int, column: int) -> Value:
        with about(self._source):
            return fetch(row, column)

    def _central_view(self) -> Pixels:
        return self._rgb(self._stored.geometry.rows // 2, self._stored.geometry.columns // 2)

    def _rgb(self, row: int, column: int) -> Pixels:
        geometry = self._stored.geometry
        samples = self._stored.samples(row, column)
        samples = samples[..., :3] if samples.shape[-1] > 2 else samples[..., :1].repeat(3, axis=-1)
        with about(self._stored.name(row, column)):
            check_range(samples, geometry.bit_depth)
        return np.ascontiguousarray(samples, geometry.sample_type)


def open_field(path: str | PathLike[str], **options: object) -> OpenedField:
    """Open the light field at `path` without loading it. `options` are the fields of `ReadOptions`."""
    with about(path):
        given = ReadOptions.checked(options)
        source, layout = locate(Path(path), given)
    with about(source):
        _check_options_apply(given, layout)
        stored, recorded_confidence = _open_with_sidecar(source, layout, given.model_copy(update={"layout": layout}))
        return OpenedField(
            source, layout, stored, open_confidence(stored, given.confidence, recorded_confidence), given
        )


def read(path: str | PathLike[str], **options: object) -> LightField:
    """Load the light field at `path`. `options` are the fields of `ReadOptions`."""
    return open_field(path, **options).load()


def holds_planes(path: Path, **options: object) -> bool:
    """Whether the light field at `path` is stored as YCbCr, and so takes the option colour."""
    with about(path):
        return "colour" in _READERS[locate(path, ReadOptions.checked(options))[1]].options


def _check_options_apply(options: ReadOptions, layout: Layout) -> None:
    for name in options.model_dump(exclude_none=True):
        if name not in (*_COMMON_OPTIONS, *_READERS[layout].options):
            raise InputError(f"the option {name} does not apply to the layout {layout}; leave it out")


def _open_with_sidecar(source: File, layout: Layout, options: ReadOptions) -> tuple[Stored, File | None]:
    """The stored field, and the confidence file that its sidecar records."""
    folder, array_file = (source, None) if layout == "views" else (cast(File, source.parent), source)
    file = folder / companion_name(array_file, SIDECAR)
    if layout not in ("views", "npy") or not file.is_file():
        return _READERS[layout].open(source, options), None
    sidecar = read_sidecar(file)
    stored = sidecar.apply(_READERS[layout].open(source, sidecar.complete(options)), file.name)
    return stored, folder / companion_name(array_file, CONFIDENCE) if sidecar.confidence else None


def _caveats(stored: Stored) -> list[str]:
    geometry, caveats = stored.geometry, []
    if stored.depth_assumed:
        caveats.append(f"Such files do not say how many of the 16 bits are used; if fewer, {give('bit_depth', 10)}.")
    if geometry.is_sparse:
        rows, columns = list(geometry.row_positions), list(geometry.column_positions)
        caveats.append(f"The field is sparse: it holds the rows {rows} and the columns {columns} of the full grid.")
    return caveats
