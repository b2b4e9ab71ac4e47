"""A bitstream on disk, with a small file beside it that tells its decoder the geometry."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from lfbench.atomic import write_text
from lfbench.codecs.coding import decode, encode
from lfbench.codecs.encoding import Encoding
from lfbench.codecs.recipe import Recipe
from lfbench.errors import InputError, invalid
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import PlacedView, Views


class _Description(BaseModel):
    format_version: Literal[1] = 1
    recipe: Recipe
    geometry: Geometry
    encoding: Encoding


def description_path(bitstream: Path) -> Path:
    return bitstream.with_name(bitstream.name + ".json")


def encode_file(field: Views, recipe: Recipe, bitstream: Path) -> Encoding:
    if bitstream.is_dir():
        raise InputError(f"{bitstream}: this is a folder; name a file, such as {bitstream}{recipe.spec.suffix}")
    encoding = encode(field, recipe, bitstream)
    description = _Description(recipe=recipe, geometry=field.geometry, encoding=encoding)
    write_text(description_path(bitstream), description.model_dump_json(indent=2) + "\n")
    return encoding


def decode_file(bitstream: Path) -> tuple[Geometry, Iterator[PlacedView]]:
    beside = description_path(bitstream)
    if not bitstream.is_file():
        raise InputError(f"{bitstream}: no such file")
    if not beside.is_file():
        raise InputError(f"{bitstream}: {beside.name}, which lfbench encode wrote, is missing; keep the two together")
    try:
        description = _Description.model_validate_json(beside.read_bytes())
    except ValidationError as error:
        raise InputError(f"{beside}: {invalid(error)}") from error
    given = description.recipe
    recipe = Recipe.checked(given.codec, given.settings, given.control, given.value)
    return decode(bitstream, recipe, description.geometry, description.encoding.sha256)
