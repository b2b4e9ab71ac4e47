"""From a sparse field to the full grid, by any registered method."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from os import PathLike
from typing import BinaryIO

from lfbench.errors import InputError
from lfbench.lightfield.field import LightField, as_field
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import LazyViews, Pixels, PlacedView, Views, each_view
from lfbench.synthesis.registry import SYNTHESISERS, Synthesiser


def synthesize(
    sparse: Views | Pixels, step: int | None = None, method: str = "flow", *, seed: int = 0, ply: BinaryIO | None = None
) -> LightField:
    """The full grid that `sparse` spans, with the given views unchanged and the rest made by `method`.

    `step` says that the given views are that far apart: 4 takes 3x3 to 9x9. A field that knows its positions
    needs none. A bare array is 8-bit views. Only `3dgs` draws on `seed`, and only it has Gaussians to write to the
    open file `ply`.
    """
    sparse = as_field(sparse)
    placed = with_step(sparse, step)
    views = dense_views(placed, method, seed=seed, ply=ply)
    return LightField.collect(dense_geometry(placed.geometry), views, sparse.camera)


def with_step(sparse: Views, step: int | None) -> Views:
    """`sparse` with its views `step` apart, or as it is if it has positions of its own that `step` agrees with."""
    geometry = sparse.geometry
    if step is None:
        if not geometry.is_sparse:
            raise InputError(f"{geometry}: no view is missing; give a step, such as 4 to take 3x3 views to 9x9")
        return sparse
    if step < 1:
        raise InputError(f"the step is {step}; it must be 1 or more")
    if geometry.is_sparse:
        _check_spacing("rows", geometry.row_positions, step)
        _check_spacing("columns", geometry.column_positions, step)
        return sparse
    spaced = replace(
        geometry,
        row_positions=tuple(range(0, geometry.rows * step, step)),
        column_positions=tuple(range(0, geometry.columns * step, step)),
    )
    return LazyViews(spaced, sparse.view, camera=sparse.camera)


def dense_geometry(sparse: Geometry) -> Geometry:
    """The geometry of the full grid, from the first given row and column to the last."""
    return Geometry(*sparse.full_grid, sparse.height, sparse.width, sparse.bit_depth)


def dense_views(sparse: Views, method: str, *, seed: int = 0, ply: BinaryIO | None = None) -> Iterator[PlacedView]:
    """Every view of the full grid once, in no fixed order. Only a few are in memory at a time."""
    spec = SYNTHESISERS[method]
    splats = spec.id == "3dgs"
    if ply is not None and not splats:
        raise InputError(f"{method} makes no Gaussians to write as .ply; use the method 3dgs")
    if isinstance(ply, str | PathLike):
        raise InputError(f"{ply}: this is a path; pass the file that open(path, 'wb') gives for it")
    synthesiser: Synthesiser = partial(spec.load(), seed=seed, ply=ply) if splats else spec.load()
    rows, columns = sparse.geometry.row_positions, sparse.geometry.column_positions
    given = (((rows[row] - rows[0], columns[column] - columns[0]), view) for (row, column), view in each_view(sparse))
    return chain(given, synthesiser(sparse))


def _check_spacing(name: str, positions: tuple[int, ...], step: int) -> None:
    """Refuse positions other than every `step`-th and the border."""
    if positions[:-1] != tuple(range(positions[0], positions[-1], step)):
        raise InputError(f"the {name} lie at {list(positions)}, not {step} apart; leave the step out")
