"""Arguments and options that several commands take."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from lfbench.errors import unknown

Source = Annotated[
    Path, typer.Argument(metavar="LF", help="A light field: a folder, zip, .mat, .npy, mosaic, .yuv or .jpl.")
]
Destination = Annotated[Path, typer.Argument(metavar="OUT", help="A folder, or a .npy file.")]
OutputLayout = Annotated[str | None, typer.Option("--to", help="The layout to write: ppm (JPEG Pleno), png or npy.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a light field that is already in OUT.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

Reading = dict[str, str]
"""The reading options that were given, by their names in `ReadOptions`."""

READ_OPTIONS = {
    "views": ("ROWSxCOLUMNS", "Take the central views."),
    "window": ("WxH[+X+Y]", "Take a window of each view; it is centred without +X+Y."),
    "layout": ("NAME", "Needed for a mosaic: lenslet or tiled."),
    "grid": ("ROWSxCOLUMNS", "The grid of a mosaic, raw YUV or counted files."),
    "order": ("NAME", "row-first or column-first; for counted views also a scan order."),
    "size": ("WxH", "The size of a raw YUV frame."),
    "pixel_format": ("NAME", "Of raw YUV, such as yuv444p10le or yuv420p."),
    "colour": ("NAME", "Of YUV, PGX or .jpl: bt709-limited, bt709-full, bt601-limited or bt601-full."),
    "bit_depth": ("N", "The true depth of samples in a 16-bit container."),
    "pattern": ("GLOB", "Which files of a folder are the views."),
    "confidence": ("SOURCE", "none, alpha, or the path of a .npy or a folder of grey views."),
}


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` an option for each of READ_OPTIONS, gathered into its keyword parameter `reading`."""

    @wraps(command)
    def gathering(**given: Any) -> None:
        reading = {name: given.pop(name) for name in READ_OPTIONS}
        command(**given, reading={name: value for name, value in reading.items() if value is not None})

    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "reading"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, typer.Option("--" + name.replace("_", "-"), metavar=metavar, help=text)],
        )
        for name, (metavar, text) in READ_OPTIONS.items()
    ]
    gathering.__dict__["__signature__"] = inspect.Signature([*own, *added])
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
    return gathering


def pairs_of(pairs: list[str] | None, option: str) -> dict[str, str]:
    """What is given by repeating `option` with KEY=VALUE."""
    if any("=" not in pair for pair in pairs or ()):
        raise typer.BadParameter("expected KEY=VALUE", param_hint=option)
    return {key.replace("-", "_"): value for key, _, value in (pair.partition("=") for pair in pairs or ())}


def key_values(pairs: list[str] | None, option: str) -> dict[str, str]:
    """The reading options that are given in that way."""
    given = pairs_of(pairs, option)
    if strays := [key for key in given if key not in READ_OPTIONS]:
        raise unknown(f"key of {option}", strays[0], READ_OPTIONS)
    return given
