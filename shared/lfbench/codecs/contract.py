"""What a codec must do."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from lfbench.codecs.usage import Usage
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import PlacedView, Views


class Codec(Protocol):
    """Made from its spec's settings. It keeps to `thread_count()` cores, whose number never alters the bytes."""

    def encode(self, field: Views, knob: str, value: float, bitstream: Path) -> Usage | None:
        """Write `bitstream`, whose size is the rate. A codec that works in another process returns the cost."""

    def decode(self, bitstream: Path, geometry: Geometry) -> Iterator[PlacedView]:
        """Yield every view once, as clipped RGB of the size and depth of `geometry`."""

    def describe(self, knob: str, value: float) -> str:
        """The exact encoder settings, for results to quote."""
