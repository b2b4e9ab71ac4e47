"""HEVC by x265, through PyAV. The bitstream is a bare Annex B stream."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av

from lfbench.codecs import video
from lfbench.codecs.registry import X265Settings
from lfbench.errors import InputError
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import PlacedView, Views
from lfbench.threads import thread_count

_FRAME_RATE = 25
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
            f"libx265 {video.PIXEL_FORMAT} {_FRAME_RATE} fps, {self.settings.scan} scan, "
            f"preset={self.settings.preset} tune={_TUNE} {_parameters(knob, value)}"
        )

    def encode(self, field: Views, knob: str, value: float, bitstream: Path) -> None:
        encoder = av.CodecContext.create("libx265", "w")
        encoder.height, encoder.width = size = _frame_size(field.geometry)
        encoder.pix_fmt = video.PIXEL_FORMAT
        encoder.framerate, encoder.time_base = Fraction(_FRAME_RATE), Fraction(1, _FRAME_RATE)
        encoder.options = {
            "preset": self.settings.preset,
            "tune": _TUNE,
            "x265-params": f"{_parameters(knob, value)}:pools={thread_count()}:log-level=error",
        }
        with bitstream.open("wb") as file:
            for frame in chain(video.frames(field, self.settings.scan, *size), [None]):
                file.writelines(memoryview(packet) for packet in encoder.encode(frame))

    def decode(self, bitstream: Path, geometry: Geometry) -> Iterator[PlacedView]:
        return video.views(_decoded_frames(bitstream), self.settings.scan, geometry, *_frame_size(geometry))


def _parameters(knob: str, value: float) -> str:
    return f"{knob}={value:.12g}:{_FIXED_PARAMETERS}"


def _frame_size(geometry: Geometry) -> tuple[int, int]:
    return max(geometry.height, _MIN_SIDE), max(geometry.width, _MIN_SIDE)


def _decoded_frames(bitstream: Path) -> Iterator[av.VideoFrame]:
    decoder = av.CodecContext.create("hevc", "r")
    decoder.thread_count = thread_count()
    decoder.options = {"err_detect": "explode"}
    try:
        for packet in [*decoder.parse(bitstream.read_bytes()), *decoder.parse(None), None]:
            yield from decoder.decode(packet)
    except av.FFmpegError as error:
        raise InputError(f"the bitstream is not whole HEVC ({error.strerror}); encode it again") from error
