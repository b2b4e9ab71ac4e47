"""What a codec must do."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol, runtime_checkable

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


class Forecast(Protocol):
    """The size of one field's bitstream at a value of the knob, short of encoding it."""

    def modelled(self, value: float) -> float:
        """At next to no cost. It may be off by a factor, as long as that changes slowly."""

    def sampled(self, value: float) -> float:
        """More truly, at a small part of an encode's cost."""


@runtime_checkable
class Steering(Protocol):
    """What a codec may add to help the rate search."""

    def forecast(self, field: Views, knob: str) -> Forecast:
        """So that fewer encodes do."""

    def holding(self, value: float) -> Codec:
        """For a target inside a jump of the size: the codec with what jumps held as it is at `value`."""
