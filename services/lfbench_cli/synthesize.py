"""`lfbench synthesize`."""

from typing import Annotated

import typer

from lfbench.errors import about
from lfbench_cli.parameters import Destination, OutputLayout, Overwrite, Reading, Source, with_read_options
from lfbench_cli.printing import with_progress


@with_read_options
def synthesize(
    path: Source,
    out: Destination,
    step: Annotated[int | None, typer.Option(help="The spacing of the views, if the files do not tell it.")] = None,
    method: Annotated[str, typer.Option(help="The synthesis method.")] = "flow",
    to: OutputLayout = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Rebuild a dense grid from a sparse one."""
    from lfbench.lightfield.reading import open_field
    from lfbench.lightfield.writing import write_views
    from lfbench.synthesis.dense import dense_geometry, dense_views, with_step

    source = open_field(path, **reading)
    source.require_known_depth()
    with about(path):
        sparse = with_step(source, step)
        geometry = dense_geometry(sparse.geometry)
    views = with_progress(dense_views(sparse, method), geometry.view_count, "Synthesising")
    write_views(geometry, views, out, to, overwrite=overwrite, camera=source.camera)
    typer.echo(f"Wrote {out}: {geometry}", err=True)
