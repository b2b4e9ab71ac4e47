"""`lfbench encode` and `lfbench decode`."""

from pathlib import Path
from typing import Annotated

import typer

from lfbench.errors import InputError
from lfbench_cli.parameters import AsJson, Destination, OutputLayout, Overwrite, Reading, Source, with_read_options
from lfbench_cli.printing import print_json, with_progress


@with_read_options
def encode(
    path: Source,
    out: Annotated[Path, typer.Argument(metavar="BITSTREAM", help="The file to write; BITSTREAM.json goes beside it.")],
    codec: Annotated[str, typer.Option(help="The codec.")] = "x265",
    qp: Annotated[int | None, typer.Option(help="A fixed quantiser, from 0 to 51.")] = None,
    crf: Annotated[float | None, typer.Option(help="A constant rate factor, from -12 to 51.")] = None,
    bpp: Annotated[float | None, typer.Option(help="A target rate in bits a pixel of the full grid.")] = None,
    scan: Annotated[str | None, typer.Option(help="raster, serpentine (default), zigzag, diagonal or spiral.")] = None,
    preset: Annotated[str | None, typer.Option(help="The encoder's speed preset; medium by default.")] = None,
    step: Annotated[int, typer.Option(min=1, help="Code every step-th row and column, and the borders.")] = 1,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace BITSTREAM and BITSTREAM.json.")] = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Code a light field into a bitstream."""
    from lfbench.codecs.bitstream_file import description_path, encode_file
    from lfbench.codecs.recipe import Recipe
    from lfbench.lightfield.reading import open_field
    from lfbench.lightfield.views import subsample

    rates = [(name, value) for name, value in (("qp", qp), ("crf", crf), ("bpp", bpp)) if value is not None]
    if len(rates) != 1:
        raise InputError("give one of --qp, --crf and --bpp")
    settings = {name: value for name, value in (("scan", scan), ("preset", preset)) if value is not None}
    recipe = Recipe.checked(codec, settings, *rates[0])
    source = open_field(path, **reading)
    source.require_known_depth()
    if out.exists() and out.samefile(path):
        raise InputError(f"{out}: this is the light field itself; name another file for the bitstream")
    for file in (out, description_path(out)):
        if file.is_file() and not overwrite:
            raise InputError(f"{file}: exists already; choose another name for the bitstream, or give --overwrite")
    field = subsample(source.for_coding(), step)
    encoding = encode_file(field, recipe, out)
    if as_json:
        print_json(encoding.model_dump())
    else:
        rows, columns = field.geometry.full_grid
        typer.echo(
            f"{out}: {encoding.bytes} bytes, {encoding.bpp:.5g} bpp of {rows}x{columns} views\n{encoding.encoder}"
        )
    if encoding.note:
        typer.echo(f"warning: {encoding.note}", err=True)


def decode(
    bitstream: Annotated[Path, typer.Argument(help="A file that lfbench encode wrote, with its .json beside it.")],
    out: Destination,
    to: OutputLayout = None,
    overwrite: Overwrite = False,
) -> None:
    """Decode a bitstream into a light field."""
    from lfbench.codecs.bitstream_file import decode_file
    from lfbench.lightfield.writing import write_views

    geometry, views = decode_file(bitstream)
    write_views(geometry, with_progress(views, geometry.view_count, "Decoding"), out, to, overwrite=overwrite)
    typer.echo(f"Wrote {out}: {geometry}", err=True)
