"""`lfbench encode` and `lfbench decode`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench.errors import InputError
from lfbench_cli.parameters import (
    AsJson,
    Destination,
    OutputLayout,
    Overwrite,
    Reading,
    Source,
    pairs_of,
    with_read_options,
)
from lfbench_cli.printing import print_json, with_progress

if TYPE_CHECKING:
    from lfbench.codecs.recipe import Recipe
    from lfbench.codecs.spec import CodecSpec

_RATE_OPTIONS = ("qp", "crf", "lambda", "bpp")


@with_read_options
def encode(
    path: Source,
    out: Annotated[Path, typer.Argument(metavar="BITSTREAM", help="The file to write; BITSTREAM.json goes beside it.")],
    codec: Annotated[str | None, typer.Option(help="By default that of BITSTREAM's suffix, or else x265.")] = None,
    qp: Annotated[int | None, typer.Option(help="A fixed quantiser, from 0 to 51.")] = None,
    crf: Annotated[float | None, typer.Option(help="A constant rate factor, from -12 to 51.")] = None,
    lagrangian: Annotated[float | None, typer.Option("--lambda", help="jpl4d's price of a bit, such as 1000.")] = None,
    bpp: Annotated[float | None, typer.Option(help="A target rate in bits a pixel of the full grid.")] = None,
    scan: Annotated[str | None, typer.Option(help="raster, serpentine (default), zigzag, diagonal or spiral.")] = None,
    preset: Annotated[str | None, typer.Option(help="The encoder's speed preset; medium by default.")] = None,
    extra: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any setting or knob of the codec, as in block=13x13x31x25."),
    ] = None,
    step: Annotated[int, typer.Option(min=1, help="Code every step-th row and column, and the borders.")] = 1,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace BITSTREAM and BITSTREAM.json.")] = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Code a light field into a bitstream."""
    from lfbench.codecs.bitstream_file import description_path, encode_file
    from lfbench.codecs.registry import CODECS
    from lfbench.lightfield.reading import holds_planes, open_field
    from lfbench.lightfield.views import subsample

    spec = CODECS[codec or next((name for name in CODECS if CODECS[name].suffix == out.suffix.lower()), "x265")]
    options = {"qp": qp, "crf": crf, "lambda": lagrangian, "bpp": bpp, "scan": scan, "preset": preset}
    given: dict[str, object] = {name: value for name, value in options.items() if value is not None}
    # RGB views have no colour matrix, so the option can only mean the bitstream's.
    if "colour" in reading and "colour" in spec.settings.model_fields and not holds_planes(path, **reading):
        given["colour"] = reading.pop("colour")
    recipe = _recipe(spec, given | pairs_of(extra, "--set"))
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


def _recipe(spec: "CodecSpec", given: dict[str, object]) -> "Recipe":
    from lfbench.codecs.recipe import TARGET, Recipe

    spec.require_internal()
    controls = [*(knob.name for knob in spec.knobs), TARGET]
    if len(rates := [name for name in controls if name in given]) != 1:
        *others, last = (f"--{name}" if name in _RATE_OPTIONS else f"--set {name}=VALUE" for name in controls)
        raise InputError(f"give one of {', '.join(others)} and {last} for {spec.id}")
    try:
        value = float(str(given[rates[0]]))
    except ValueError as error:
        raise InputError(f"{rates[0]} is {given[rates[0]]!r}; it must be a number") from error
    return Recipe.checked(spec.id, {name: given[name] for name in given.keys() - rates}, rates[0], value)


def decode(
    bitstream: Annotated[Path, typer.Argument(help="A .jpl file, or one of lfbench encode with its .json beside it.")],
    out: Destination,
    to: OutputLayout = None,
    colour: Annotated[str | None, typer.Option(help="Of a .jpl file with no .json: bt601-full by default.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Decode a bitstream into a light field."""
    from lfbench.codecs.bitstream_file import decode_file
    from lfbench.lightfield.writing import write_views

    geometry, views = decode_file(bitstream, colour)
    write_views(geometry, with_progress(views, geometry.view_count, "Decoding"), out, to, overwrite=overwrite)
    typer.echo(f"Wrote {out}: {geometry}", err=True)
