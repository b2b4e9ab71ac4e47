"""Writing a light field as JPEG Pleno PPM, a folder of PNG, or .npy."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.lib import format as npy_format

from lfbench.errors import InputError, about, unknown
from lfbench.lightfield.field import as_field, check_range
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.layouts.images import IMAGE_SUFFIXES
from lfbench.lightfield.layouts.sidecar import CONFIDENCE, SIDECAR, VERSION, Sidecar, companion_name
from lfbench.lightfield.layouts.staging import staged_array, staged_folder
from lfbench.lightfield.options import give
from lfbench.lightfield.views import Camera, Pixels, PlacedView, Views, each_view
from lfbench.threads import thread_map

WRITABLE_LAYOUTS = ("ppm", "png", "npy")
_UNWRITABLE_SUFFIXES = (".mat", ".zip", ".yuv", ".pgx", ".jpl", ".npz", ".h5", *IMAGE_SUFFIXES)


def write(
    field: Views | Pixels, path: str | PathLike[str], layout: str | None = None, *, overwrite: bool = False
) -> None:
    """Write `field` so that `read` gives it back exactly. The layout is npy for a .npy path, and else ppm."""
    field = as_field(field)
    weights = ((index, np.asarray(field.view_confidence(*index))) for index in field.geometry.indices())
    confidence = weights if field.has_confidence else None
    _write(field.geometry, each_view(field), confidence, field.camera, Path(path), layout, overwrite)


def write_views(
    geometry: Geometry,
    placed: Iterable[PlacedView],
    path: str | PathLike[str],
    layout: str | None = None,
    *,
    overwrite: bool = False,
    camera: Camera | None = None,
) -> None:
    """Like `write`, for views that arrive one at a time in any order. Each must arrive once."""
    _write(geometry, placed, None, camera or {}, Path(path), layout, overwrite)


def _write(
    geometry: Geometry,
    placed: Iterable[PlacedView],
    confidence: Iterable[PlacedView] | None,
    camera: Camera,
    path: Path,
    layout: str | None,
    overwrite: bool,
) -> None:
    with about(path):
        layout = _settle_layout(path, layout)
    array_file = path if layout == "npy" else None
    sidecar = _sidecar(geometry, layout, camera, has_confidence=confidence is not None)
    with _staged(path, layout, overwrite) as stage:
        views = _checked(geometry, placed, path)
        if array_file:
            _write_array(stage / path.name, (*geometry.shape, 3), geometry.sample_type, views)
        else:
            deque(thread_map(partial(_write_ppm if layout == "ppm" else _write_png, stage, geometry), views), maxlen=0)
        if confidence is not None:
            _write_array(stage / companion_name(array_file, CONFIDENCE), geometry.shape, "float32", confidence)
        if sidecar:
            (stage / companion_name(array_file, SIDECAR)).write_bytes(f"{sidecar.model_dump_json(indent=2)}\n".encode())


def _settle_layout(path: Path, layout: str | None) -> str:
    suffix = path.suffix.lower()
    if layout not in (None, *WRITABLE_LAYOUTS):
        raise unknown("layout to write", str(layout), WRITABLE_LAYOUTS)
    if suffix in _UNWRITABLE_SUFFIXES:
        raise InputError(
            f"a light field cannot be written as one {suffix} file; "
            f"name a .npy file, or name a folder and {give('layout', 'ppm', 'png')}"
        )
    if layout is None:
        return "npy" if suffix == ".npy" else "ppm"
    if (layout == "npy") != (suffix == ".npy"):
        raise InputError(
            f"the layout {layout} needs {'a .npy file' if layout == 'npy' else 'a folder'}; change the path"
        )
    return layout


@contextmanager
def _staged(path: Path, layout: str, overwrite: bool) -> Iterator[Path]:
    try:
        with (staged_array if layout == "npy" else staged_folder)(path, overwrite=overwrite) as stage:
            yield stage
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"{path}: cannot be written ({cause}); check its permissions and the free space") from error


def _sidecar(geometry: Geometry, layout: str, camera: Camera, *, has_confidence: bool) -> Sidecar | None:
    """The sidecar, unless the format holds everything."""
    holds_depth = layout == "ppm" or geometry.bit_depth == 8
    plain_positions = geometry == replace(geometry, row_positions=(), column_positions=())
    if holds_depth and plain_positions and not camera and not has_confidence:
        return None
    return Sidecar(
        version=VERSION,
        shape=geometry.shape,
        bit_depth=geometry.bit_depth,
        row_positions=geometry.row_positions,
        column_positions=geometry.column_positions,
        camera={section: {key: str(value) for key, value in keys.items()} for section, keys in camera.items()},
        confidence=has_confidence,
    )


def _checked(geometry: Geometry, placed: Iterable[PlacedView], path: Path) -> Iterator[PlacedView]:
    """The views in the geometry's sample type, as long as they make up exactly that geometry."""
    awaited = set(geometry.indices())
    for (row, column), view in placed:
        with about(f"{path}: row {row}, column {column}"):
            if (row, column) not in awaited:
                raise InputError(f"came twice, or lies outside the grid of {geometry.rows}x{geometry.columns}")
            if view.shape != (geometry.height, geometry.width, 3) or view.dtype.kind not in "ui":
                raise InputError(f"is {view.dtype} of the shape {view.shape}, which does not fit {geometry}")
            check_range(view, geometry.bit_depth)
        awaited.remove((row, column))
        # A copy, since the producer may reuse its buffer while a thread is still writing this view.
        yield (row, column), np.array(view, geometry.sample_type, order="C")
    if awaited:
        row, column = min(awaited)
        raise InputError(f"{path}: {len(awaited)} views never came, the first at row {row}, column {column}")


def _write_ppm(folder: Path, geometry: Geometry, placed: PlacedView) -> None:
    import netpbmfile

    (row, column), view = placed
    netpbmfile.imwrite(folder / f"{column:03}_{row:03}.ppm", view, magicnumber="P6", maxval=geometry.peak)


def _write_png(folder: Path, geometry: Geometry, placed: PlacedView) -> None:
    import imagecodecs

    (row, column), view = placed
    (folder / f"row{row:03}_col{column:03}.png").write_bytes(imagecodecs.png_encode(view, level=3))


def _write_array(file: Path, shape: tuple[int, ...], dtype: str, placed: Iterable[PlacedView]) -> None:
    """Plain writes, since a full disk kills a process that writes through a memory map."""
    with file.open("wb") as stream:
        npy_format.write_array_header_1_0(
            stream, {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
        )
        start = stream.tell()
        for (row, column), view in placed:
            samples = np.ascontiguousarray(view, dtype)
            stream.seek(start + (row * shape[1] + column) * samples.nbytes)
            stream.write(samples.data)
