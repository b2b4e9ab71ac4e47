"""The files through which views reach a program and come back from it."""

import hashlib
import stat
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lfbench.codecs.external.manifest import ViewFormat
from lfbench.codecs.external.planes import write_pgx, write_yuv, yuv_frame_bytes
from lfbench.codecs.fault import CodecFault, as_fault
from lfbench.errors import about
from lfbench.lightfield.colour import DEFAULT_COLOUR, PLANE_DEPTH, Planes, change_depth, to_planes, to_rgb
from lfbench.lightfield.field import check_range
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.layouts.images import read_header, read_image
from lfbench.lightfield.layouts.yuv import open_yuv
from lfbench.lightfield.options import PLENO_COLOUR, ReadOptions
from lfbench.lightfield.scan import scan_order
from lfbench.lightfield.views import Pixels, PlacedView, Views
from lfbench.lightfield.writing import write_views
from lfbench.threads import thread_map

_NAMES = {
    "ppm": ("{column:03}_{row:03}.ppm",),
    "png": ("row{row:03}_col{column:03}.png",),
    "pgx": tuple(f"{component}/{{column:03}}_{{row:03}}.pgx" for component in range(3)),
}


class Exchange:
    """The files of a field with the geometry `coded`. Only the expected names are ever opened."""

    def __init__(self, wanted: ViewFormat, coded: Geometry) -> None:
        self._format, self._source_depth = wanted.format, coded.bit_depth
        self._colour = wanted.colour or (PLENO_COLOUR if wanted.format == "pgx" else DEFAULT_COLOUR)
        self._chroma, self._scan = wanted.chroma or "444", wanted.scan or "serpentine"
        depth = PLANE_DEPTH if wanted.format in ("pgx", "yuv") else wanted.bit_depth or coded.bit_depth
        height, width = (side + -side % wanted.pad_to for side in (coded.height, coded.width))
        self._files = Geometry(coded.rows, coded.columns, height, width, depth)
        self.decoded = replace(coded, bit_depth=depth)
        """Of the views that `read` yields."""

    @property
    def placeholders(self) -> dict[str, object]:
        """All that a decoder is told of the scene."""
        files, decoded = self._files, self.decoded
        return {
            **{name: getattr(files, name) for name in ("rows", "columns", "width", "height", "bit_depth")},
            "views": files.view_count,
            "row_positions": ",".join(map(str, decoded.row_positions)),
            "column_positions": ",".join(map(str, decoded.column_positions)),
        }

    def place(self, folder: Path, name: str) -> Path:
        """Where views called `name` belong, with the folders that they need."""
        if self._format == "yuv":
            return folder / f"{name}.yuv"
        for file in self._view_files(folder / name, (0, 0)):
            file.parent.mkdir(parents=True, exist_ok=True)
        return folder / name

    def write(self, field: Views, path: Path) -> None:
        files = self._files
        if self._format == "yuv":
            order = scan_order(self._scan, files.rows, files.columns)
            write_yuv(path, thread_map(partial(self._planes, field), order), self._chroma)
        elif self._format == "pgx":
            for index in files.indices():
                for file, plane in zip(self._view_files(path, index), self._planes(field, index), strict=True):
                    write_pgx(file, plane)
        else:
            placed = (
                (index, change_depth(self._padded(field, index), self._source_depth, files.bit_depth))
                for index in files.indices()
            )
            write_views(files, placed, path, self._format)

    def read(self, path: Path, subject: str) -> Iterator[PlacedView]:
        """Check and yield the views at `path`. Faults call them `subject`."""
        self._require_files(path, subject)
        unreadable = f"{subject} cannot be read as {self._format} of {self._files}"
        with as_fault(unreadable):
            fetch = self._yuv_reader(path, subject) if self._format == "yuv" else partial(self._view, path, subject)
            for index, view in thread_map(lambda index: (index, fetch(*index)), self._files.indices()):
                yield index, view[: self.decoded.height, : self.decoded.width]

    def checksum(self, path: Path, subject: str) -> str:
        """The SHA-256 of the files end to end, in the order of their names."""
        digest = hashlib.sha256()
        for file in self._require_files(path, subject):
            with file.open("rb") as stream:
                while block := stream.read(2**20):
                    digest.update(block)
        return digest.hexdigest()

    def _view_files(self, path: Path, index: Index) -> list[Path]:
        return [path / name.format(row=index[0], column=index[1]) for name in _NAMES[self._format]]

    def _padded(self, field: Views, index: Index) -> Pixels:
        view = field.view(*index)
        padding = ((0, self._files.height - view.shape[0]), (0, self._files.width - view.shape[1]), (0, 0))
        return np.pad(view, padding, mode="edge")

    def _planes(self, field: Views, index: Index) -> Planes:
        return to_planes(self._padded(field, index), self._source_depth, self._colour)

    def _require_files(self, path: Path, subject: str) -> list[Path]:
        if self._format == "yuv":
            files, expected = [path], "one raw YUV file"
        else:
            files = sorted(file for index in self._files.indices() for file in self._view_files(path, index))
            expected = f"{len(files)} files, from {files[0].relative_to(path)} to {files[-1].relative_to(path)}"
        if missing := [str(file.relative_to(path.parent)) for file in files if not is_plain_file(file, path.parent)]:
            raise CodecFault(
                f"{subject} are missing, wholly or in part: lfbench expects {expected}, and follows no links",
                f"{len(missing)} missing, or no plain file: {', '.join(missing[:10])}",
            )
        return files

    def _view(self, path: Path, subject: str, row: int, column: int) -> Pixels:
        images = [self._samples(file, path, subject) for file in self._view_files(path, (row, column))]
        if self._format == "pgx":
            return to_rgb(np.stack(images)[..., 0], PLANE_DEPTH, self._colour)
        return images[0].astype(self._files.sample_type)

    def _samples(self, file: Path, path: Path, subject: str) -> np.ndarray:
        files, name = self._files, file.relative_to(path)
        peak = 2**16 - 1 if self._format == "png" and files.bit_depth > 8 else files.peak
        wrong_depth = f"{subject} have the wrong depth: they must have {files.bit_depth} bits"
        with about(name):
            header = read_header(file)
        if (header.height, header.width) != (files.height, files.width):
            size = f"{files.width}x{files.height}"
            raise CodecFault(f"{subject} have the wrong size: each must be {size}", f"{name} is {header}")
        if header.peak != peak:
            raise CodecFault(wrong_depth, f"{name} is {header}, not up to {peak}")
        with about(name):
            samples = read_image(file, header)
        if samples.shape[2] != (channels := 1 if self._format == "pgx" else 3):
            raise CodecFault(f"{subject} must have {channels} channels a file", f"{name} has {samples.shape[2]}")
        with as_fault(wrong_depth), about(name):
            check_range(samples, files.bit_depth)
        return samples

    def _yuv_reader(self, path: Path, subject: str) -> Callable[[int, int], Pixels]:
        files, pixel_format = self._files, f"yuv{self._chroma}p{PLANE_DEPTH}le"
        expected = files.view_count * yuv_frame_bytes(files.height, files.width, self._chroma)
        if path.stat().st_size != expected:
            raise CodecFault(
                f"{subject} have the wrong count, size or depth: they must be {files.view_count} frames of "
                f"{files.width}x{files.height} {pixel_format}, which is {expected:,} bytes",
                f"{path.name} has {path.stat().st_size:,} bytes",
            )
        options = {"grid": (files.rows, files.columns), "size": (files.width, files.height), "order": self._scan}
        options |= {"pixel_format": pixel_format, "colour": self._colour}
        return open_yuv(path, ReadOptions.model_validate(options)).samples


def is_plain_file(file: Path, trusted: Path) -> bool:
    """Whether `file` is a regular file that no link below the folder `trusted` leads to."""
    *folders, name = file.relative_to(trusted).parts
    try:
        for folder in folders:
            trusted /= folder
            if not stat.S_ISDIR(trusted.lstat().st_mode):
                return False
        return stat.S_ISREG((trusted / name).lstat().st_mode)
    except OSError:
        return False
