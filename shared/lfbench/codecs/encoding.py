"""What is known of a bitstream once it is written."""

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
    seconds: float
    """Wall time of the encode that was kept."""
    encoder: str
    """The exact settings."""
