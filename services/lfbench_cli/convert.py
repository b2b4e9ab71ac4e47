"""`lfbench convert`."""

from dataclasses import replace
from typing import Annotated

import typer

from lfbench_cli.parameters import Destination, OutputLayout, Overwrite, Reading, Source, with_read_options


@with_read_options
def convert(
    path: Source,
    out: Destination,
    to: OutputLayout = None,
    to_depth: Annotated[int | None, typer.Option(min=8, max=16, help="Rescale the samples to this many bits.")] = None,
    step: Annotated[int, typer.Option(min=1, help="Keep every step-th row and column, and the borders.")] = 1,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Write a light field, or a part of it, in another layout."""
    from lfbench.lightfield.reading import open_field
    from lfbench.lightfield.views import subsample
    from lfbench.lightfield.writing import write

    source = open_field(path, **reading)
    field = subsample(source, step)
    if to_depth:
        from lfbench.lightfield.colour import change_depth

        source.require_known_depth()
        fetch, depth = field.fetch_view, field.geometry.bit_depth
        field = replace(
            field,
            geometry=replace(field.geometry, bit_depth=to_depth),
            fetch_view=lambda row, column: change_depth(fetch(row, column), depth, to_depth),
        )
    write(field, out, to, overwrite=overwrite)
    typer.echo(f"Wrote {out}: {field.geometry}", err=True)
