"""HEVC by x265, through PyAV. The bitstream is a bare Annex B stream."""

from collections.abc import Iterator
from pathlib import Path

from lfbench.codecs.registry import X265Settings
from lfbench.codecs.video import FRAME_RATE, Video
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import PlacedView, Views
from lfbench.threads import thread_count

_PIXEL_FORMAT = "yuv444p10le"
_TUNE = "psnr"
# x265 refuses frames under 16 pixels a side, and under CRF it corrupts the heap on frames of 48 or fewer columns.
_MIN_SIDE = 64
# `info=0` leaves out 2 kB of settings text. More than one frame thread would change the bytes with the core count.
_FIXED_PARAMETERS = "info=0:frame-threads=1:keyint=-1:scenecut=0"


class X265:
    def __init__(self, settings: X265Settings) -> None:
        self.settings = settings

    def describe(self, knob: str, value: float) -> str:
        return (
            f"libx265 {_PIXEL_FORMAT} {FRAME_RATE} fps, {self.settings.scan} scan, "
            f"preset={self.settings.preset} tune={_TUNE} {_parameters(knob, value)}"
        )

    def encode(self, field: Views, knob: str, value: float, bitstream: Path) -> None:
        options = {
            "preset": self.settings.preset,
            "tune": _TUNE,
            "x265-params": f"{_parameters(knob, value)}:pools={thread_count()}:log-level=error",
        }
        self._video(field.geometry).encode(field, "libx265", options, bitstream)

    def decode(self, bitstream: Path, geometry: Geometry) -> Iterator[PlacedView]:
        return self._video(geometry).decode(bitstream, "hevc", geometry)

    def _video(self, geometry: Geometry) -> Video:
        return Video(self.settings.scan, _PIXEL_FORMAT, max(geometry.height, _MIN_SIDE), max(geometry.width, _MIN_SIDE))


def _parameters(knob: str, value: float) -> str:
    return f"{knob}={value:.12g}:{_FIXED_PARAMETERS}"
