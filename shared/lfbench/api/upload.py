"""Making one file to upload out of what a user names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from lfbench.errors import InputError
from lfbench.jobs.archives import LITTER


@contextmanager
def as_one_file(path: Path) -> Iterator[Path]:
    """A folder becomes a zip, and so does a .npy together with the files that `lfbench.write` put beside it."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_dir():
        root, files = path, _files_below(path)
    else:
        from lfbench.lightfield.layouts.sidecar import CONFIDENCE, SIDECAR, companion_name

        beside = (path.with_name(companion_name(path, part)) for part in (SIDECAR, CONFIDENCE))
        root, files = path.parent, [path, *(file for file in beside if file.is_file())]
    if files == [path]:
        yield path
        return
    with TemporaryDirectory() as folder:
        with ZipFile(Path(folder, "upload.zip"), "w", strict_timestamps=False) as archive:
            for file in sorted(files):
                archive.write(file, file.relative_to(root))
        yield Path(folder, "upload.zip")


def _files_below(folder: Path) -> list[Path]:
    """Version control and environments stay at home."""
    entries = [entry for entry in folder.iterdir() if entry.name not in LITTER]
    return [file for entry in entries for file in (_files_below(entry) if entry.is_dir() else [entry])]
