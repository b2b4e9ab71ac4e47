"""Files in a folder or in a zip archive, handled alike."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from lfbench.errors import InputError

File = Path | zipfile.Path

MAX_TEXT_BYTES = 2**22
_ROOT_PREFIX = re.compile(r"^(\.?/)+")
_LITTER = ("__macosx", "thumbs.db", "desktop.ini")


@contextmanager
def decoding() -> Iterator[None]:
    """Blame the file for whatever a library raises while it reads: each has its own errors for bad bytes."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot be read ({error.strerror}); check the path and its permissions") from error
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"is truncated, damaged or of another format ({cause}); get a sound copy") from error


def enclosing_archive(path: Path) -> Path | None:
    """The zip file that `path` is, or leads into as scenes.zip/bikes does."""
    return next((file for file in (path, *path.parents) if suffix(file) == ".zip" and file.is_file()), None)


def open_archive(path: Path) -> zipfile.Path:
    """The root of a zip archive. Nothing is unpacked."""
    with decoding():
        archive = zipfile.ZipFile(path)
    for member in archive.infolist():
        # zipfile puts no bound on how far a block of bzip2 or LZMA expands.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
            raise InputError(f"{member.filename} is encrypted, or compressed by other than deflate; unpack the archive")
        # Windows PowerShell parts folders with backslashes, and bsdtar starts every name with "./".
        member.filename = _ROOT_PREFIX.sub("", member.filename.replace("\\", "/"))
    archive.filelist = [member for member in archive.infolist() if member.filename]
    archive.NameToInfo = {member.filename: member for member in archive.infolist()}
    return zipfile.Path(archive)


def entries(folder: File) -> list[File]:
    """What `folder` holds, by name, less hidden files and what operating systems leave behind."""
    with decoding():
        found: list[File] = list(folder.iterdir())
    visible = (entry for entry in found if entry.name[:1] not in ("", ".") and entry.name.lower() not in _LITTER)
    return sorted(visible, key=lambda entry: entry.name)


def suffix(file: File) -> str:
    return file.suffix.lower()


def byte_count(file: File) -> int:
    """The size of `file`, once unpacked."""
    return file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size


def read_bytes(file: File, limit: int) -> bytes:
    """All of `file`, unless it is larger than `limit`."""
    size = byte_count(file)
    if size > limit:
        raise InputError(f"holds {size:,} bytes, where at most {limit:,} make sense; get a sound copy")
    with file.open("rb") as stream:
        return stream.read(size)


def on_disk(file: File) -> Path | IO[bytes]:
    """`file` itself, or for a member of an archive a nameless temporary copy that lasts while it is in use."""
    if isinstance(file, Path):
        return file
    size, folder = byte_count(file), tempfile.gettempdir()
    if size > shutil.disk_usage(folder).free // 2:
        raise InputError(f"unpacks to {size:,} bytes, over half the free space in {folder}; unpack it elsewhere")
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with file.open("rb") as stream:
        shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


def listed(files: Sequence[File]) -> str:
    """The first few names, for a message."""
    names = ", ".join(file.name for file in files[:4])
    return f"{names} and {len(files) - 4} more" if len(files) > 4 else names
