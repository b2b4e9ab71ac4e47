"""The small files that hold what a format cannot: depth, positions, camera data and confidence."""

import json
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lfbench.errors import InputError, about, invalid
from lfbench.lightfield.layouts.files import MAX_TEXT_BYTES, File, decoding, read_bytes
from lfbench.lightfield.layouts.stored import Stored
from lfbench.lightfield.options import ReadOptions

VERSION = 1
SIDECAR = "lfbench.json"
CONFIDENCE = "lfbench-confidence.npy"
UNFINISHED = "lfbench-unfinished"
"""Marks a folder while its views are being replaced."""


def companion_name(array_file: File | None, kind: str) -> str:
    """The name of the sidecar or confidence file: bare in a folder of views, and prefixed beside an array."""
    return f"{array_file.stem}.{kind}" if array_file else kind


def is_companion(file: File) -> bool:
    return any(file.name == kind or file.name.endswith(f".{kind}") for kind in (SIDECAR, CONFIDENCE, UNFINISHED))


class Sidecar(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: int = Field(ge=1)
    shape: tuple[int, int, int, int]
    """(rows, columns, height, width), by which a sidecar that has outlived its views is noticed."""
    bit_depth: int = Field(ge=8, le=16)
    row_positions: tuple[int, ...]
    column_positions: tuple[int, ...]
    camera: dict[str, dict[str, str]]
    confidence: bool

    def complete(self, options: ReadOptions) -> ReadOptions:
        """`options` with the depth that was recorded."""
        if options.bit_depth not in (None, self.bit_depth):
            raise InputError(f"bit_depth is {options.bit_depth}, but the sidecar says {self.bit_depth}; leave it out")
        return options.model_copy(update={"bit_depth": self.bit_depth})

    def apply(self, stored: Stored, name: str) -> Stored:
        """`stored` with the positions and camera data that were recorded."""
        if stored.geometry.shape != self.shape:
            raise InputError(
                f"{name} describes (rows, columns, height, width) = {self.shape}, but the views make "
                f"{stored.geometry.shape}; restore any missing views, or delete it if they were replaced"
            )
        with about(name):
            geometry = replace(
                stored.geometry, row_positions=self.row_positions, column_positions=self.column_positions
            )
        finding = f"{name} gives the depth, the positions and any camera data."
        return replace(
            stored, geometry=geometry, positions_recorded=True, camera=self.camera, findings=(*stored.findings, finding)
        )


def read_sidecar(file: File) -> Sidecar:
    with about(file.name):
        with decoding():
            content = json.loads(read_bytes(file, MAX_TEXT_BYTES))
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"is of version {version}, and this lfbench reads up to {VERSION}; upgrade lfbench")
        try:
            return Sidecar.model_validate(content)
        except ValidationError as error:
            raise InputError(f"{invalid(error)}; mend the file, or write the light field again") from error
