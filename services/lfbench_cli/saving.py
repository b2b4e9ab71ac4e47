"""Where an analysis may write: never over its inputs, nor over files that it did not write itself."""

from collections.abc import Sequence
from pathlib import Path

from lfbench.errors import InputError

_FILE_ENDINGS = (".csv", ".json", ".html", ".xlsx", ".tsv", ".txt")


def check_file(out: Path, sources: Sequence[Path]) -> None:
    if out.is_dir() or (out.exists() and any(out.samefile(source) for source in sources if source.exists())):
        raise InputError(f"{out}: is a folder or an input table; give --out a place of its own")
    if any(parent.is_file() for parent in out.parents):
        raise InputError(f"{out}: lies inside a file; give --out another path")


def check_folder(out: Path, names: Sequence[str], sources: Sequence[Path]) -> None:
    """`names` are all that the command can write. The first marks the folder as its own, unless a run is there too."""
    if out.is_file() or (out.suffix.lower() in _FILE_ENDINGS and not out.is_dir()):
        raise InputError(f"{out}: is a file's name; give --out a folder")
    earlier = (out / names[0]).exists() and not (out / "results.json").exists()
    for path in (out / name for name in names):
        check_file(path, sources)
        if path.exists() and not earlier:
            raise InputError(f"{path}: would be overwritten, and is not this command's; give --out its own folder")
