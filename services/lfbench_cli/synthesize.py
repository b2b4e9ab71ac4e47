"""`lfbench synthesize`."""

import os
from io import BytesIO
from pathlib import Path
from typing import Annotated

import typer

from lfbench.atomic import replacing
from lfbench.errors import InputError, about
from lfbench_cli.parameters import Destination, OutputLayout, Overwrite, Reading, Source, with_read_options
from lfbench_cli.printing import with_progress


@with_read_options
def synthesize(
    path: Source,
    out: Destination,
    step: Annotated[int | None, typer.Option(help="The spacing of the views, if the files do not tell it.")] = None,
    method: Annotated[str, typer.Option(help="The synthesis method.")] = "flow",
    seed: Annotated[int, typer.Option(min=0, help="For 3dgs: the same seed gives the same views.")] = 0,
    ply: Annotated[Path | None, typer.Option(metavar="FILE", help="For 3dgs: also write the Gaussians there.")] = None,
    to: OutputLayout = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Rebuild a dense grid from a sparse one."""
    from lfbench.lightfield.reading import open_field
    from lfbench.lightfield.writing import write_views
    from lfbench.synthesis.dense import dense_geometry, dense_views, with_step

    if ply:
        with about(ply):
            _check_ply(ply, overwrite)
    source = open_field(path, **reading)
    source.require_known_depth()
    with about(path):
        sparse = with_step(source, step)
        geometry = dense_geometry(sparse.geometry)
    # The .ply waits for the views, since it may belong in a folder that is theirs to make.
    splats = BytesIO()
    views = dense_views(sparse, method, seed=seed, ply=splats if ply else None)
    views = with_progress(views, geometry.view_count, "Synthesising")
    write_views(geometry, views, out, to, overwrite=overwrite, camera=source.camera)
    typer.echo(f"Wrote {out}: {geometry}", err=True)
    if ply:
        with replacing(ply) as partial:
            partial.write_bytes(splats.getbuffer())
        typer.echo(f"Wrote {ply}", err=True)


def _check_ply(ply: Path, overwrite: bool) -> None:
    """Refuse before the fit, which is long, a file that could not be written after it."""
    if ply.suffix.lower() != ".ply" or ply.is_dir():
        raise InputError("--ply takes a file whose name ends in .ply; choose another path")
    if ply.exists() and not overwrite:
        raise InputError("exists already; choose another path, or give --overwrite")
    folder = next(parent for parent in ply.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{folder} is not a folder that can be written to; choose another path")
