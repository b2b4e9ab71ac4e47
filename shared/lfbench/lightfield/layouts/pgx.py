"""JPEG Pleno's planes: <component>/<column>_<row>.pgx, in YCbCr."""

from dataclasses import replace

import numpy as np

from lfbench.errors import InputError, about
from lfbench.lightfield.field import check_range
from lfbench.lightfield.layouts.files import File, entries, suffix
from lfbench.lightfield.layouts.folder import open_images
from lfbench.lightfield.layouts.names import Names, candidates
from lfbench.lightfield.layouts.stored import Stored
from lfbench.lightfield.options import PLENO_COLOUR, ReadOptions
from lfbench.lightfield.views import SourcePlanes

_COMPONENTS = ("0", "1", "2")


def holds_pgx(folder: File) -> bool:
    components = (folder / name for name in _COMPONENTS)
    return any(suffix(file) == ".pgx" for component in components if component.is_dir() for file in entries(component))


def open_pgx(folder: File, options: ReadOptions) -> Stored:
    from lfbench.lightfield.colour import to_rgb

    components = {name: _open_component(folder, name, options) for name in _COMPONENTS}
    luma = components["0"]
    depth, colour = luma.geometry.bit_depth, options.colour or PLENO_COLOUR
    for name, component in components.items():
        if component.geometry != luma.geometry:
            raise InputError(
                f"{name}/ holds {component.geometry}, but 0/ holds {luma.geometry}; restore what is missing"
            )

    def plane(name: str, row: int, column: int) -> np.ndarray:
        with about(f"component {name}"):
            samples = components[name].samples(row, column)[..., 0]
            with about(luma.name(row, column)):
                check_range(samples, depth)
        return samples

    def planes(row: int, column: int) -> np.ndarray:
        return np.stack([plane(name, row, column) for name in _COMPONENTS])

    reason = "as given" if options.colour else "as JPEG Pleno's tools write them"
    return replace(
        luma,
        samples=lambda row, column: to_rgb(planes(row, column), depth, colour, depth),
        planes=SourcePlanes(colour, planes),
        findings=(*luma.findings, f"The planes are {colour} YCbCr, {reason}."),
    )


def _open_component(folder: File, name: str, options: ReadOptions) -> Stored:
    with about(f"component {name}"):
        files = candidates(entries(folder / name), [".pgx"], None) if (folder / name).is_dir() else []
        if not files:
            raise InputError("has no .pgx files; Y, Cb and Cr belong in the folders 0, 1 and 2")
        if stray := next((file for file in files if not all(map(str.isdecimal, file.stem.partition("_")[::2]))), None):
            raise InputError(f"{stray.name} is not named <column>_<row>.pgx; rename or remove it")
        return open_images(Names.parse(files), options, "column-first")
