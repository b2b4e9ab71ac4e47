"""Output of several files that takes its place only once all of it is written."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lfbench.atomic import hidden_folder, replacing_set
from lfbench.errors import InputError, about
from lfbench.lightfield.layouts.files import entries, listed
from lfbench.lightfield.layouts.names import families
from lfbench.lightfield.layouts.sidecar import CONFIDENCE, SIDECAR, UNFINISHED, companion_name

_OUR_VIEW = re.compile(r"[0-9]{3,}_[0-9]{3,}\.ppm|row[0-9]{3,}_col[0-9]{3,}\.png")
_GIVE_OVERWRITE = "choose another path, or give the option overwrite (--overwrite)"


@contextmanager
def staged_folder(destination: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield an empty folder, whose files replace any light field in `destination` if the block succeeds."""
    if not destination.exists():
        with hidden_folder(destination.parent) as stage:
            yield stage
            stage.rename(destination)
        return
    with about(destination):
        _check_folder(destination, overwrite)
    # The folder itself stays, since it may hold other files or be a mount point or the working directory.
    with hidden_folder(destination) as stage:
        yield stage
        (destination / UNFINISHED).touch()
        for old in [file for file in destination.iterdir() if _is_ours(file.name)]:
            old.unlink()
        for new in list(stage.iterdir()):
            new.replace(destination / new.name)
        (destination / UNFINISHED).unlink()


@contextmanager
def staged_array(destination: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield an empty folder, from which `destination` and its companions are replaced if the block succeeds."""
    if destination.is_dir():
        raise InputError(f"{destination}: is a folder; choose another path")
    if destination.exists() and not overwrite:
        raise InputError(f"{destination}: exists already; {_GIVE_OVERWRITE}")
    names = (companion_name(destination, SIDECAR), companion_name(destination, CONFIDENCE), destination.name)
    with replacing_set(destination.parent, names) as stage:
        yield stage


def _is_ours(name: str) -> bool:
    return name in (SIDECAR, CONFIDENCE) or _OUR_VIEW.fullmatch(name) is not None


def _check_folder(folder: Path, overwrite: bool) -> None:
    if not folder.is_dir():
        raise InputError("is a file, and this layout is a folder; choose another path")
    found = entries(folder)
    if found and not overwrite:
        raise InputError(f"is not empty; {_GIVE_OVERWRITE}")
    others = families([file for file in found if not _is_ours(file.name)])
    if others and len(others[0]) > 1:
        raise InputError(
            f"holds views that lfbench did not write and will not delete ({listed(others[0])}); choose another path"
        )
