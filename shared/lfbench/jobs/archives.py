"""A stranger's folder, zip or tar as plain files. Every header is checked before anything is written."""

import gzip
import os
import shutil
import stat
import tarfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from lfbench.errors import InputError
from lfbench.lightfield.layouts.files import decoding

Files = dict[str, Path]
"""Where each file lies, by its name in the package."""

LITTER = frozenset((".git", ".venv", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db"))
_MAX_DEPTH = 32
_MAX_NAME_BYTES = 255
_TAR_HEADER_BYTES = 2048
_ZIP_HEADER_BYTES = 256


@dataclass(frozen=True)
class ArchiveLimits:
    bytes: int = 2**33
    """Once unpacked."""
    members: int = 50_000


class _Member(NamedTuple):
    name: str
    size: int
    type: int
    """As `stat.S_IFMT` gives it."""
    open: Callable[[], IO[bytes]]


def plain_files(source: Path, scratch: Path, limits: ArchiveLimits) -> Files:
    """The files of a folder where they lie, or those of an archive unpacked into `scratch`."""
    with decoding(), ExitStack() as stack:
        if source.is_dir():
            return {name: source / member.name for name, member in _checked(_in_folder(source), limits).items()}
        members = _checked(_in_archive(source, limits, stack), limits)
        for name, member in members.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            with member.open() as content, (scratch / name).open("xb") as file:
                shutil.copyfileobj(content, file)
        return {name: scratch / name for name in members}


def _checked(members: Iterator[_Member], limits: ArchiveLimits) -> dict[str, _Member]:
    files: dict[str, _Member] = {}
    total = 0
    for count, member in enumerate(members, 1):
        total += member.size
        if count > limits.members:
            raise InputError(f"holds more than the limit of {limits.members:,} files and folders")
        if member.size < 0 or total > limits.bytes:
            raise InputError(f"unpacks to more than the limit of {limits.bytes:,} bytes")
        path = _inside(member.name)
        if member.type == stat.S_IFDIR or LITTER.intersection(path.parts) or path.name.startswith("._"):
            continue
        if member.type != stat.S_IFREG:
            raise InputError(f"{path} is a link or a special file; put a plain copy in its place")
        if files.setdefault(str(path), member) is not member:
            raise InputError(f"{path} is there twice; pack it again")
    for name in files:
        if clash := next((parent for parent in PurePosixPath(name).parents if str(parent) in files), None):
            raise InputError(f"{clash} is both a file and a folder; pack it again")
    return files


def _inside(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if PureWindowsPath(name).anchor or ".." in path.parts:
        raise InputError(f"{name!r:.200} lies outside the package; pack it from within its folder")
    too_long = len(path.parts) > _MAX_DEPTH or any(len(os.fsencode(part)) > _MAX_NAME_BYTES for part in path.parts)
    if too_long or not name.isprintable():
        raise InputError(f"the name {name!r:.200} is too long or holds a character that cannot be shown; rename it")
    return path


def _in_folder(root: Path, below: str = "") -> Iterator[_Member]:
    for path in sorted((root / below).iterdir()):
        if path.name not in LITTER:
            status = path.lstat()
            is_folder, name = stat.S_ISDIR(status.st_mode), below + path.name
            yield _Member(name, 0 if is_folder else status.st_size, stat.S_IFMT(status.st_mode), partial(_read, path))
            if is_folder:
                yield from _in_folder(root, name + "/")


def _read(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_archive(path: Path, limits: ArchiveLimits, stack: ExitStack) -> Iterator[_Member]:
    file = stack.enter_context(_read(path))
    start = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    if start.startswith(b"\x1f\x8b"):
        return _in_tar(cast(IO[bytes], gzip.GzipFile(fileobj=file)), limits)
    if start[257:262] == b"ustar":
        return _in_tar(file, limits)
    if start.startswith(b"PK"):
        return _in_zip(file, limits)
    raise InputError("is not a folder, a zip, a tar or a tar.gz")


def _in_zip(stream: IO[bytes], limits: ArchiveLimits) -> Iterator[_Member]:
    """zipfile gives no more of a member than its header says."""
    with _metered(stream, _ZIP_HEADER_BYTES, limits) as metered:
        archive = ZipFile(metered)
    for info in archive.infolist():
        # One block of bzip2 or LZMA may expand without bound.
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or info.flag_bits & 1:
            raise InputError(f"{info.filename!r:.200} is encrypted, or not compressed by deflate; pack it again")
        is_folder = info.filename.endswith(("/", "\\"))
        kind = stat.S_IFDIR if is_folder else stat.S_IFMT(info.external_attr >> 16) or stat.S_IFREG
        yield _Member(info.filename, info.file_size, kind, partial(archive.open, info))


def _in_tar(stream: IO[bytes], limits: ArchiveLimits) -> Iterator[_Member]:
    with _metered(stream, _TAR_HEADER_BYTES, limits) as metered:
        archive = tarfile.TarFile(fileobj=metered)
        for info in archive:
            kind = stat.S_IFDIR if info.isdir() else stat.S_IFREG if info.isreg() and not info.issparse() else 0
            yield _Member(info.name, info.size, kind, cast(Callable[[], IO[bytes]], partial(archive.extractfile, info)))
        while metered.read(tarfile.RECORDSIZE):  # gzip checks its CRC only at the end.
            pass


class _Meter:
    """A stream that gives only so many bytes."""

    def __init__(self, stream: IO[bytes], allowance: int) -> None:
        self._stream, self.allowance = stream, allowance
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int = -1) -> bytes:
        if size <= self.allowance:
            content = self._stream.read(size if size >= 0 else self.allowance + 1)
            self.allowance -= len(content)
            if self.allowance >= 0:
                return content
        raise InputError("has more headers than the limit on its count of files allows; pack fewer files")


@contextmanager
def _metered(stream: IO[bytes], bytes_a_header: int, limits: ArchiveLimits) -> Iterator[IO[bytes]]:
    """For reading headers inside the block, and contents after it.

    tarfile and zipfile read an extended header or a directory whole, whatever size it claims.
    """
    for_headers = 2**20 + bytes_a_header * limits.members
    meter = _Meter(stream, for_headers)
    yield cast(IO[bytes], meter)
    meter.allowance = for_headers + 2 * limits.bytes
