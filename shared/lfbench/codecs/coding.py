"""Encoding by a recipe and decoding again, as two steps that share nothing but the bitstream and its geometry."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lfbench.atomic import move_into_place
from lfbench.codecs.contract import Codec
from lfbench.codecs.encoding import Encoding
from lfbench.codecs.rate_search import search
from lfbench.codecs.recipe import TARGET, Recipe
from lfbench.codecs.registry import Knob
from lfbench.errors import InputError
from lfbench.lightfield.colour import PLANE_DEPTH
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import PlacedView, Views


def encode(field: Views, recipe: Recipe, bitstream: Path) -> Encoding:
    """Write `bitstream`. A target rate that cannot be met gives the nearest rate, and says so."""
    codec = _codec(recipe)
    control = replace(recipe.spec.rate_control, tolerance=recipe.tolerance or recipe.spec.rate_control.tolerance)
    rows, columns = field.geometry.full_grid
    bytes_per_bpp = rows * columns * field.geometry.height * field.geometry.width / 8
    knob = control.knob if recipe.control == TARGET else recipe.spec.knob(recipe.control)
    seconds: dict[float, float] = {}
    bitstream.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", suffix=".partial", dir=bitstream.parent) as folder:

        def encoded_size(value: float) -> int:
            start = time.perf_counter()
            codec.encode(field, knob.name, value, Path(folder, str(value)))
            seconds[value] = time.perf_counter() - start
            return Path(folder, str(value)).stat().st_size

        if recipe.control == TARGET:
            target = recipe.value * bytes_per_bpp
            sizes = search(encoded_size, target, control)
            value = min(sizes, key=lambda tried: abs(sizes[tried] - target))
            size, met = sizes[value], abs(sizes[value] / target - 1) <= control.tolerance
        else:
            value, size, met = recipe.value, encoded_size(recipe.value), None
        move_into_place(Path(folder, str(value)), bitstream)
    return Encoding(
        bytes=size,
        bpp=size / bytes_per_bpp,
        sha256=file_sha256(bitstream),
        knob=knob.name,
        value=value,
        target_met=met,
        note=_missed(recipe.value, size / bytes_per_bpp, knob, value) if met is False else "",
        encodes=len(seconds),
        seconds=seconds[value],
        encoder=codec.describe(knob.name, value),
    )


def decode(bitstream: Path, recipe: Recipe, coded: Geometry, sha256: str) -> tuple[Geometry, Iterator[PlacedView]]:
    """The views of a field that had the geometry `coded`, with their own geometry.

    They have 10 bits, or more if the source had: rounding to 8 again would cost 0.15 dB at 48 dB.
    """
    if file_sha256(bitstream) != sha256:
        raise InputError(f"{bitstream}: truncated or altered since it was encoded; delete it and encode again")
    geometry = replace(coded, bit_depth=max(coded.bit_depth, PLANE_DEPTH))
    return geometry, _codec(recipe).decode(bitstream, geometry)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _codec(recipe: Recipe) -> Codec:
    codec: Codec = recipe.spec.load()(recipe.spec.settings.model_validate(recipe.settings))
    return codec


def _missed(target: float, reached: float, knob: Knob, value: float) -> str:
    at_limit = ", the end of its range" if value in (knob.finest, knob.coarsest) else ""
    return (
        f"the target of {target:g} bpp is unreachable: the nearest is {reached:.4g} bpp "
        f"({reached / target - 1:+.1%}), at {knob.name} {value:g}{at_limit}"
    )
