"""A bitstream on disk, with a small file beside it that tells its decoder the geometry."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypeVar, cast

from pydantic import BaseModel, ValidationError

from lfbench.atomic import replacing_set
from lfbench.codecs.coding import decode, encode
from lfbench.codecs.encoding import Encoding, file_sha256
from lfbench.codecs.jpl4d.spec import JPL4D
from lfbench.codecs.recipe import Recipe
from lfbench.errors import InputError, about, invalid
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.layouts.files import MAX_TEXT_BYTES, File, read_bytes, suffix
from lfbench.lightfield.reading import open_field
from lfbench.lightfield.views import PlacedView, Views, each_view

AnyFile = TypeVar("AnyFile", bound=File)


class Description(BaseModel):
    format_version: Literal[1] = 1
    recipe: Recipe
    geometry: Geometry
    encoding: Encoding


def description_path(bitstream: AnyFile) -> AnyFile:
    return cast(AnyFile, cast(File, bitstream.parent) / f"{bitstream.name}.json")


def encode_file(field: Views, recipe: Recipe, bitstream: Path) -> Encoding:
    if bitstream.is_dir():
        raise InputError(f"{bitstream}: this is a folder; name a file, such as {bitstream}{recipe.spec.suffix}")
    with replacing_set(bitstream.parent, [description_path(bitstream).name, bitstream.name]) as stage:
        encoding = encode(field, recipe, stage / bitstream.name)
        description = Description(recipe=recipe, geometry=field.geometry, encoding=encoding)
        description_path(stage / bitstream.name).write_bytes(f"{description.model_dump_json(indent=2)}\n".encode())
    return encoding


def decode_file(bitstream: Path, colour: str | None = None) -> tuple[Geometry, Iterator[PlacedView]]:
    """A .jpl file describes itself, but for its `colour`. Any other needs its description."""
    if not bitstream.is_file():
        raise InputError(f"{bitstream}: no such file")
    with about(bitstream):
        described = read_description(bitstream)
    if described.recipe.codec == JPL4D.id if described else suffix(bitstream) == JPL4D.suffix:
        field = open_field(bitstream, layout="jpl", colour=colour)
        return field.geometry, each_view(field)
    if not described:
        beside = description_path(bitstream).name
        raise InputError(f"{bitstream}: {beside}, which lfbench encode wrote, is missing; keep the two together")
    if colour:
        raise InputError(f"{bitstream}: the option colour applies only to .jpl files; leave it out")
    return decode(bitstream, described.recipe, described.geometry, described.encoding.sha256)


def read_description(bitstream: File) -> Description | None:
    """The one beside `bitstream`, if any, once it is known to be of these very bytes."""
    beside = description_path(bitstream)
    if not beside.is_file():
        return None
    with about(beside.name):
        try:
            described = Description.model_validate_json(read_bytes(beside, MAX_TEXT_BYTES))
        except ValidationError as error:
            raise invalid(error) from error
        given = described.recipe
        recipe = Recipe.checked(given.codec, given.settings, given.control, given.value)
    if file_sha256(bitstream) != described.encoding.sha256:
        raise InputError(f"truncated or altered since it was encoded; encode it again, or delete {beside.name}")
    return described.model_copy(update={"recipe": recipe})
