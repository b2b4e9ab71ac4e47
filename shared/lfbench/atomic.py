"""Files, and sets of files, that appear whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def move_into_place(finished: Path, destination: Path) -> None:
    """Flush `finished` to the disk, then give it the name `destination` on the same file system."""
    _flush(finished)
    finished.replace(destination)


@contextmanager
def hidden_folder(parent: Path) -> Iterator[Path]:
    """Yield an empty folder in `parent` for unfinished files. A full disk is reported as that of `parent`."""
    stage = parent / f".{token_hex(8)}.partial"
    try:
        stage.mkdir(parents=True)
        yield stage
    except OSError as error:
        if error.errno in DISK_FULL:
            raise OSError(error.errno, f"{error.strerror}; make room, or write elsewhere", str(parent)) from error
        raise
    finally:
        shutil.rmtree(stage, ignore_errors=True)


@contextmanager
def replacing(destination: Path) -> Iterator[Path]:
    """Yield a hidden path, which takes the place of `destination` only if the block succeeds."""
    with hidden_folder(destination.parent) as stage:
        yield stage / destination.name
        move_into_place(stage / destination.name, destination)


@contextmanager
def replacing_set(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, `folder` has just those of `names` that were written there.

    The last name goes first and comes last, so even a kill never leaves it beside part of a set, nor old beside new.
    """
    with hidden_folder(folder) as stage:
        yield stage
        written = [name for name in names if (stage / name).exists()]
        for name in written:
            _flush(stage / name)
        for name in reversed(names):
            (folder / name).unlink(missing_ok=True)
        for name in written:
            (folder / name).parent.mkdir(exist_ok=True)
            (stage / name).replace(folder / name)


def write_text(destination: Path, text: str) -> None:
    """Write `text` as UTF-8, with its line ends as they are."""
    with replacing(destination) as partial:
        partial.write_bytes(text.encode())


def write_set(folder: Path, files: Mapping[str, bytes], names: Sequence[str] = ()) -> None:
    """Write all of `files` or none. `names` are all that such a set can have, if that is more; the rest are stale."""
    with replacing_set(folder, names or list(files)) as stage:
        for name, content in files.items():
            (stage / name).write_bytes(content)


def _flush(finished: Path) -> None:
    with finished.open("rb+") as file:
        os.fsync(file.fileno())
