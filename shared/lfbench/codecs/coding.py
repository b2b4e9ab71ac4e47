"""Encoding by a recipe and decoding again, as two steps that share nothing but the bitstream and its geometry."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from lfbench.atomic import move_into_place
from lfbench.codecs.contract import Codec, Steering
from lfbench.codecs.encoding import Encoding, file_sha256
from lfbench.codecs.rate_search import nearest, search
from lfbench.codecs.recipe import TARGET, Recipe
from lfbench.codecs.spec import RateControl
from lfbench.codecs.usage import Usage, measured
from lfbench.errors import InputError
from lfbench.lightfield.colour import PLANE_DEPTH
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import PlacedView, Views


class _Attempt(NamedTuple):
    codec: Codec
    value: float
    file: Path
    usage: Usage


def encode(field: Views, recipe: Recipe, bitstream: Path, codec: Codec | None = None) -> Encoding:
    """Write `bitstream`. A target rate that cannot be met gives the nearest rate, and says so.

    `codec` is for a recipe that the registry cannot supply one for.
    """
    codec = codec or _codec(recipe)
    control = replace(recipe.spec.rate_control, tolerance=recipe.allowed_miss)
    knob = control.knob if recipe.control == TARGET else recipe.spec.knob(recipe.control)
    attempts: list[_Attempt] = []
    bitstream.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", suffix=".partial", dir=bitstream.parent) as folder:

        def encoded_size(coder: Codec, value: float) -> int:
            file = Path(folder, str(len(attempts)))
            reported, own = measured(lambda: coder.encode(field, knob.name, value, file))
            attempts.append(_Attempt(coder, value, file, reported or own))
            return file.stat().st_size

        target = recipe.value * _bytes_per_bpp(field.geometry)
        if recipe.control == TARGET:
            _seek(codec, field, encoded_size, target, control)
        else:
            encoded_size(codec, recipe.value)
        kept = min(attempts, key=lambda attempt: abs(attempt.file.stat().st_size - target))
        move_into_place(kept.file, bitstream)
    at_limit = ", the end of its range" if kept.value in (knob.finest, knob.coarsest) else ""
    detail = f", at {knob.name} {kept.value:g}{at_limit}"
    return Encoding(
        **_counted(bitstream, recipe, field.geometry, "unreachable: the nearest", detail),
        **kept.usage.model_dump(),
        knob=knob.name,
        value=kept.value,
        encodes=len(attempts),
        encoder=kept.codec.describe(knob.name, kept.value),
    )


def _seek(
    codec: Codec, field: Views, encoded_size: Callable[[Codec, float], int], target: float, control: RateControl
) -> None:
    forecast = codec.forecast(field, control.knob.name) if isinstance(codec, Steering) else None
    sizes = search(partial(encoded_size, codec), target, control, forecast)
    over = {value: size for value, size in sizes.items() if size > target}
    missed = abs(sizes[nearest(sizes, target)] / target - 1) > control.tolerance
    if isinstance(codec, Steering) and missed and 0 < len(over) < len(sizes):
        start = nearest(over, target)
        search(partial(encoded_size, codec.holding(start)), target, replace(control, start=start))


def accept(bitstream: Path, recipe: Recipe, coded: Geometry) -> Encoding:
    """Count a bitstream that someone else made for the recipe's target rate."""
    return Encoding(
        **_counted(bitstream, recipe, coded, "missed: the bitstream", f"; send one within {recipe.allowed_miss:.1%}"),
        knob=TARGET,
        value=recipe.value,
        encodes=0,
        seconds=None,
        encoder="the proponent's, which lfbench did not run",
    )


def decode(bitstream: Path, recipe: Recipe, coded: Geometry, sha256: str) -> tuple[Geometry, Iterator[PlacedView]]:
    """The views of a field that had the geometry `coded`, with their own geometry."""
    if file_sha256(bitstream) != sha256:
        raise InputError(f"{bitstream}: truncated or altered since it was encoded; delete it and encode again")
    geometry = decoded_geometry(coded)
    return geometry, _codec(recipe).decode(bitstream, geometry)


def decoded_geometry(coded: Geometry) -> Geometry:
    """Views come back with 10 bits, or more if the source had: rounding to 8 again would cost 0.15 dB at 48 dB."""
    return replace(coded, bit_depth=max(coded.bit_depth, PLANE_DEPTH))


def _codec(recipe: Recipe) -> Codec:
    recipe.spec.require_internal()
    codec: Codec = recipe.spec.load()(recipe.spec.settings.model_validate(recipe.settings))
    return codec


def _bytes_per_bpp(coded: Geometry) -> float:
    rows, columns = coded.full_grid
    return rows * columns * coded.height * coded.width / 8


def _counted(bitstream: Path, recipe: Recipe, coded: Geometry, verdict: str, detail: str) -> dict[str, Any]:
    """The fields of an `Encoding` that follow from the file. `verdict` and `detail` word the note on a miss."""
    size = bitstream.stat().st_size
    bpp, met, note = size / _bytes_per_bpp(coded), None, ""
    if recipe.control == TARGET:
        miss = size / (recipe.value * _bytes_per_bpp(coded)) - 1
        met = abs(miss) <= recipe.allowed_miss
        note = "" if met else f"the target of {recipe.value:g} bpp is {verdict} is {bpp:.4g} bpp ({miss:+.1%}){detail}"
    return {"bytes": size, "bpp": bpp, "sha256": file_sha256(bitstream), "target_met": met, "note": note}
