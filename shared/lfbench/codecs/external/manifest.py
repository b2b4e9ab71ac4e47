"""codec.yaml, which describes a package. docs/submitting-a-codec.md explains each key."""

import re
from enum import IntEnum
from pathlib import PurePosixPath
from typing import Annotated, Literal, Self
from unicodedata import normalize

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    StringConstraints,
    model_validator,
)

from lfbench.codecs.external.commands import Command, check_command
from lfbench.codecs.registry import CODECS
from lfbench.codecs.spec import Knob, RateControl
from lfbench.errors import InputError, about
from lfbench.lightfield.options import Colour
from lfbench.lightfield.scan import scan_name

MANIFEST = "codec.yaml"
KnobName = Literal["quality", "lambda"]
DEFAULT_RUNTIME = "python"
_HALVINGS_IN_A_RANGE = 8
_TOLERANCE = 0.02


def _label(text: str) -> str:
    text = normalize("NFC", text)
    if not re.fullmatch(r"\w[\w .+-]*", text):
        raise InputError(f"{text!r} must be of letters, digits, spaces and _ . + -, and start with a letter or a digit")
    return text


_lower_case = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=60), AfterValidator(_label)]
Sha256 = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[0-9a-fA-F]{64}$")]
MemberName = Annotated[str, AfterValidator(lambda name: str(PurePosixPath(name.replace("\\", "/"))))]


class Form(IntEnum):
    ENCODER_AND_DECODER = 1
    BITSTREAMS_AND_DECODER = 2
    BITSTREAMS_AND_VIEWS = 3

    @property
    def description(self) -> str:
        return self.name.lower().replace("_", " ")


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Quality(_Section):
    """The range and the direction of the encoder's one parameter."""

    name: KnobName = "quality"
    """What conditions and the encode command call it."""
    finest: FiniteFloat
    coarsest: FiniteFloat
    integer: bool = False
    scale: Annotated[Literal["linear", "log"], _lower_case] = "linear"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 1e-9 <= abs(self.finest - self.coarsest) <= 1e12:
            raise InputError("finest and coarsest must differ, by at most 1e12")
        if self.integer and not (self.finest.is_integer() and self.coarsest.is_integer()):
            raise InputError("finest and coarsest must be whole numbers, or integer must be false")
        if self.scale == "log" and min(self.finest, self.coarsest) <= 0:
            raise InputError("on a log scale, finest and coarsest must be above 0")
        return self

    @property
    def rate_control(self) -> RateControl:
        knob = Knob(self.name, self.finest, self.coarsest, self.integer, logarithmic=self.scale == "log")
        halving = (knob.position(self.coarsest) - knob.position(self.finest)) / _HALVINGS_IN_A_RANGE
        return RateControl(knob, start=knob.part_way(0.5), halving=halving, tolerance=_TOLERANCE)


class ViewFormat(_Section):
    """The files in which a program takes and gives views."""

    format: Annotated[Literal["ppm", "png", "pgx", "yuv"], _lower_case] = "ppm"
    bit_depth: Annotated[int, Field(ge=8, le=16)] | None = None
    colour: Colour | None = None
    chroma: Literal["444", "420"] | None = None
    scan: Annotated[str, AfterValidator(scan_name)] | None = None
    pad_to: int = Field(default=1, ge=1, le=256)

    @model_validator(mode="after")
    def _check_keys_apply(self) -> Self:
        formats = {"bit_depth": ("ppm", "png"), "colour": ("pgx", "yuv"), "chroma": ("yuv",), "scan": ("yuv",)}
        for key, applying in formats.items():
            if getattr(self, key) is not None and self.format not in applying:
                raise InputError(f"{key} applies to {' and '.join(applying)}, not to {self.format}; leave it out")
        return self


class Program(ViewFormat):
    """All that it takes to call a codec, beside its files."""

    name: Label
    encode: Command | None = None
    decode: Command | None = None
    quality: Quality | None = None
    runtime: Label = DEFAULT_RUNTIME

    @model_validator(mode="after")
    def _check_commands(self) -> Self:
        if self.encode:
            with about("encode"):
                check_command(
                    self.encode, ("input", "bitstream", self.rate_control.knob.name), ("reconstruction", "checksum")
                )
        if self.decode:
            with about("decode"):
                check_command(self.decode, ("bitstream", "output"))
        if self.encode and not (self.decode and self.quality):
            raise InputError("encode needs decode, and quality as in `quality: {finest: 0, coarsest: 51}`")
        if self.quality and not self.encode:
            raise InputError("quality describes an encoder; add encode, or leave it out")
        return self

    @property
    def form(self) -> Form:
        if self.encode:
            return Form.ENCODER_AND_DECODER
        return Form.BITSTREAMS_AND_DECODER if self.decode else Form.BITSTREAMS_AND_VIEWS

    @property
    def rate_control(self) -> RateControl:
        """Without an encoder, only its tolerance means anything."""
        return (self.quality or Quality(finest=0, coarsest=1)).rate_control


class RatePoint(_Section):
    """What a finished bitstream was made for."""

    scene: str = Field(min_length=1, max_length=100)
    bpp: FiniteFloat = Field(gt=0)
    step: int = Field(default=1, ge=1)

    def __str__(self) -> str:
        return f"{self.scene} at {self.bpp:.12g} bpp" + (f" with step {self.step}" if self.step > 1 else "")


class Entry(RatePoint):
    file: MemberName
    views: MemberName | None = None
    checksum: Sha256 | None = None


class Manifest(Program):
    bitstreams: tuple[Entry, ...] = Field(default=(), max_length=1000)
    version: int = Field(default=1, ge=1, le=1)

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if self.name.lower() in CODECS:
            raise InputError(f"name: {self.name} is one of lfbench's own codecs; choose another name")
        if bool(self.encode) == bool(self.bitstreams):
            raise InputError("give one of: encode and decode; bitstreams and decode; bitstreams with their views")
        seen = set()
        for entry in self.bitstreams:
            if str(entry) in seen:
                raise InputError(f"bitstreams: {entry} is given twice")
            if bool(entry.views) == bool(self.decode):
                raise InputError(f"bitstreams: {entry} needs either its views or a decode command, and not both")
            seen.add(str(entry))
        return self

    @property
    def program(self) -> Program:
        return Program.model_validate(self.model_dump(include=set(Program.model_fields)))
