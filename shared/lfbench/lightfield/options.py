"""What a user can say about a light field's files. Kept free of numpy, so that checking a benchmark file is quick."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
)

from lfbench.errors import InputError, invalid, unknown
from lfbench.lightfield.scan import SCANS, scan_name

Layout = Literal["views", "pgx", "mat", "npy", "yuv", "jpl", "lenslet", "tiled"]
Colour = Literal["bt709-limited", "bt709-full", "bt601-limited", "bt601-full"]

PLENO_COLOUR: Colour = "bt601-full"
"""What JPEG Pleno's tools put in PGX and .jpl files, whose headers do not say."""
AXIS_ORDERS = ("row-first", "column-first")
ORDERS = (*AXIS_ORDERS, "column-serpentine", *SCANS)
PIXEL_FORMATS = tuple(
    planes + depth for planes in ("yuv444p", "yuv422p", "yuv420p", "gray") for depth in ("", "10le", "12le", "16le")
)


def numbers(pattern: str, form: str) -> BeforeValidator:
    """A validator that turns text of the given form into its numbers."""

    def parse(value: object) -> object:
        if isinstance(value, tuple | list):
            return value
        if match := re.fullmatch(pattern, str(value).strip(), re.IGNORECASE):
            return tuple(int(number) for number in match.groups() if number is not None)
        raise InputError(f"write it as {form}, not {value!r}")

    return BeforeValidator(parse)


def _check_window(window: tuple[int, ...]) -> tuple[int, ...]:
    if len(window) not in (2, 4) or 0 in window[:2]:
        raise InputError("give a width and a height above 0, and then either both of x and y or neither")
    return window


Grid = Annotated[tuple[PositiveInt, PositiveInt], numbers(r"(\d+)x(\d+)", "ROWSxCOLUMNS, such as 9x9")]
Size = Annotated[tuple[PositiveInt, PositiveInt], numbers(r"(\d+)x(\d+)", "WIDTHxHEIGHT, such as 625x434")]
Window = Annotated[
    tuple[NonNegativeInt, ...],
    numbers(r"(\d+)x(\d+)(?:\+(\d+)\+(\d+))?", "WIDTHxHEIGHT+X+Y or WIDTHxHEIGHT, such as 256x192+40+0"),
    AfterValidator(_check_window),
]


class ReadOptions(BaseModel):
    """What the files do not say themselves, and the part of them to take. docs/light-fields.md explains each."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    layout: Layout | None = None
    grid: Grid | None = None
    """(rows, columns)"""
    size: Size | None = None
    """(width, height) of a raw YUV frame."""
    order: str | None = None
    bit_depth: Annotated[int, Field(ge=8, le=16)] | None = None
    pixel_format: str | None = None
    colour: Colour | None = None
    pattern: Annotated[str, Field(min_length=1)] | None = None
    confidence: Annotated[str, Field(min_length=1)] | None = None
    """One of "none" and "alpha", or a path."""
    views: Grid | None = None
    """The central (rows, columns) to keep."""
    window: Window | None = None
    """(width, height, x, y), or (width, height) in the centre."""

    @classmethod
    def checked(cls, given: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise invalid(error) from error

    @field_validator("order")
    @classmethod
    def _known_order(cls, name: str | None) -> str | None:
        if name is None or name in ORDERS:
            return name
        try:
            return scan_name(name)
        except InputError:
            raise unknown("order", name, ORDERS) from None

    @field_validator("pixel_format")
    @classmethod
    def _known_pixel_format(cls, name: str | None) -> str | None:
        if name is not None and name not in PIXEL_FORMATS:
            raise unknown("pixel format", name, PIXEL_FORMATS)
        return name

    @field_validator("confidence", mode="before")
    @classmethod
    def _path_as_text(cls, value: object) -> object:
        return os.fspath(value) if isinstance(value, os.PathLike) else value


def give(option: str, *examples: object) -> str:
    """The remedy of giving `option`, worded for Python, the benchmark file and the command line alike."""
    flag = "--" + option.replace("_", "-")
    return f"give the option {option} ({' or '.join(f'{flag} {example}' for example in examples)})"
