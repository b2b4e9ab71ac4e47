"""Which layout a path holds, and where in it the light field lies."""

from pathlib import Path

from lfbench.errors import InputError
from lfbench.lightfield.layouts.files import File, decoding, enclosing_archive, entries, listed, open_archive, suffix
from lfbench.lightfield.layouts.images import IMAGE_SUFFIXES
from lfbench.lightfield.layouts.names import candidates, families, is_auxiliary
from lfbench.lightfield.layouts.pgx import holds_pgx
from lfbench.lightfield.layouts.sidecar import UNFINISHED, is_companion
from lfbench.lightfield.options import Layout, ReadOptions, give

_SINGLE_FILES: dict[str, Layout] = {".mat": "mat", ".npy": "npy", ".yuv": "yuv", ".jpl": "jpl"}
_MOSAICS = ("lenslet", "tiled")
_MAX_WRAPPERS = 16


def locate(path: Path, options: ReadOptions) -> tuple[File, Layout]:
    """The folder or the file to read, and its layout."""
    with decoding():
        archive = enclosing_archive(path)
        target: File = open_archive(archive).joinpath(*path.relative_to(archive).parts or ("",)) if archive else path
        if target.is_dir():
            return _search(target, options)
        if not target.is_file():
            raise InputError("there is no such file or folder; check the path")
    if options.pattern:
        raise InputError("pattern picks files from a folder or a zip, and this is one file; leave the option out")
    return target, _layout_of_file(target, options.layout)


def _layout_of_file(file: File, given: Layout | None) -> Layout:
    if suffix(file) in IMAGE_SUFFIXES:
        if given is None or given not in _MOSAICS:
            raise InputError(
                f"is one image; name the folder of views, or for a mosaic {give('layout', *_MOSAICS)} "
                f"and {give('grid', 'ROWSxCOLUMNS')}"
            )
        return given
    layout = _SINGLE_FILES.get(suffix(file)) or given
    if layout is None or layout not in _SINGLE_FILES.values():
        raise InputError(
            "is no folder, .zip, .mat, .npy, .yuv, .jpl or image; name one of those, "
            f"or {give('layout', *_SINGLE_FILES.values())}"
        )
    if given not in (None, layout):
        raise InputError(f"layout is {given}, but this is a .{layout} file; leave the option out")
    return layout


def _search(folder: File, options: ReadOptions) -> tuple[File, Layout]:
    """Look in `folder`, and on through folders that only wrap another."""
    for _ in range(_MAX_WRAPPERS):
        found = entries(folder)
        if any(entry.name == UNFINISHED for entry in found):
            raise InputError("the writing of this folder was cut short; write the light field again, with overwrite")
        files = [entry for entry in found if not entry.is_dir() and not is_companion(entry)]
        folders = [entry for entry in found if entry.is_dir() and not is_auxiliary(entry)]
        if located := _held_by(folder, files, options, may_descend=len(folders) == 1):
            if located[1] == "views" and not options.pattern:
                _check_not_outnumbered(files, folders)
            return located
        if len(folders) != 1:
            break
        folder = folders[0]
    wanted = f"light field of the layout {options.layout}" if options.layout else "light field"
    wanted += f" that matches the pattern {options.pattern!r}" if options.pattern else ""
    if folders:
        raise InputError(f"holds no {wanted}, but has the folders {listed(folders)}; add one of them to the path")
    remedy = f", or to take some of {listed(files)} as views {give('pattern', 'GLOB')}" if files else ""
    raise InputError(f"holds no {wanted}; check the path{remedy}")


def _check_not_outnumbered(files: list[File], folders: list[File]) -> None:
    """A few numbered figures beside the folder of views must not be taken for the light field."""

    def most_alike(among: list[File]) -> int:
        return max(map(len, families([file for file in among if not file.is_dir()], None)), default=0)

    own = most_alike(files)
    for folder in folders:
        if (inside := most_alike(entries(folder))) > own:
            raise InputError(
                f"holds {own} images that could be views, and its folder {folder.name} holds {inside}; "
                f"name that folder, or to take these {give('pattern', 'GLOB')}"
            )


def _held_by(folder: File, files: list[File], options: ReadOptions, *, may_descend: bool) -> tuple[File, Layout] | None:
    given = options.layout
    images = families(files, options.pattern) if given in (None, "views") else []
    if images and len(images[0]) > 1:
        return folder, "views"
    if given in (None, "pgx") and holds_pgx(folder):
        return folder, "pgx"
    suffixes = [name for name, layout in _SINGLE_FILES.items() if given in (None, layout)]
    singles = candidates(files, IMAGE_SUFFIXES if given in _MOSAICS else suffixes, options.pattern)
    if len(singles) > 1:
        raise InputError(f"{listed(singles)} could each be the light field; {give('pattern', repr(singles[0].name))}")
    if singles:
        return singles[0], _layout_of_file(singles[0], given)
    return (folder, "views") if images and not may_descend else None
