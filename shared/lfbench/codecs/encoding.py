"""What is known of a bitstream once it is written."""

import hashlib
import zipfile
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from pydantic import BaseModel, ConfigDict


class Encoding(BaseModel):
    model_config = ConfigDict(frozen=True)

    bytes: int
    bpp: float
    """8 x bytes over the pixels of the full, unpadded grid, for a sparse field too."""
    sha256: str
    knob: str
    value: float
    """Where the knob stood, whether it was given or found."""
    target_met: bool | None
    """None if no target rate was set."""
    note: str
    """Why the target was missed."""
    encodes: int
    seconds: float | None
    """Wall time of the encode that was kept; None, as are the next two, for a bitstream that came ready."""
    cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None
    encoder: str
    """The exact settings."""


def file_sha256(path: Path | zipfile.Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
