"""AV1 by SVT-AV1, through PyAV. The bitstream is a bare stream of OBUs."""

import os
from collections.abc import Iterator
from pathlib import Path

from lfbench.codecs.registry import Av1Settings
from lfbench.codecs.video import FRAME_RATE, Video
from lfbench.errors import InputError
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import PlacedView, Views
from lfbench.threads import thread_count

_PIXEL_FORMAT = "yuv420p10le"  # SVT-AV1 codes no 4:4:4
_MIN_SIDE = 64
_MAX_WIDTH, _MAX_HEIGHT = 16384, 8704
_MAX_PARALLELISM = 6
# `tune=1` is PSNR. The colour settings tell players BT.709, limited range.
_FIXED_PARAMETERS = "tune=1:keyint=-1:scd=0:matrix-coefficients=1:color-range=0"


class Av1:
    def __init__(self, settings: Av1Settings) -> None:
        self.settings = settings

    def describe(self, knob: str, value: float) -> str:
        return (
            f"libsvtav1 {_PIXEL_FORMAT} {FRAME_RATE} fps, {self.settings.scan} scan, "
            f"preset={self.settings.preset} {_parameters(value)}"
        )

    def encode(self, field: Views, knob: str, value: float, bitstream: Path) -> None:
        os.environ.setdefault("SVT_LOG", "1")  # Errors only; the library has no setting for this
        options = {
            "preset": str(self.settings.preset),
            "svtav1-params": f"{_parameters(value)}:lp={min(thread_count(), _MAX_PARALLELISM)}",
        }
        self._video(field.geometry).encode(field, "libsvtav1", options, bitstream)

    def decode(self, bitstream: Path, geometry: Geometry) -> Iterator[PlacedView]:
        return self._video(geometry).decode(bitstream, "obu", geometry)

    def _video(self, geometry: Geometry) -> Video:
        if geometry.width > _MAX_WIDTH or geometry.height > _MAX_HEIGHT:
            raise InputError(f"{geometry}: av1 takes at most {_MAX_WIDTH}x{_MAX_HEIGHT}; crop with the window option")
        height, width = (max(side + side % 2, _MIN_SIDE) for side in (geometry.height, geometry.width))
        return Video(self.settings.scan, _PIXEL_FORMAT, height, width)


def _parameters(crf: float) -> str:
    return f"crf={crf:g}:{_FIXED_PARAMETERS}"
