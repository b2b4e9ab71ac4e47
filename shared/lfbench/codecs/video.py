"""A light field as a pseudo-video: views to frames in a scan order and through one of PyAV's codecs, and back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np

from lfbench.errors import InputError
from lfbench.lightfield.colour import PLANE_PEAK, Planes, to_planes, to_rgb
from lfbench.lightfield.frames import frame_planes
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.scan import scan_order
from lfbench.lightfield.views import PlacedView, Views
from lfbench.threads import thread_count

FRAME_RATE = 25


@dataclass(frozen=True)
class Video:
    """How the views lie in a video. Views smaller than its frames repeat their last row and column."""

    scan: str
    pixel_format: str
    height: int
    width: int

    def encode(self, field: Views, codec: str, options: dict[str, str], bitstream: Path) -> None:
        """Write the encoder's packets end to end, in no container."""
        encoder = av.VideoCodecContext.create(codec, "w")
        assert isinstance(encoder, av.VideoCodecContext)
        encoder.height, encoder.width, encoder.pix_fmt = self.height, self.width, self.pixel_format
        encoder.framerate, encoder.time_base = Fraction(FRAME_RATE), Fraction(1, FRAME_RATE)
        encoder.options = dict(options)
        with bitstream.open("wb") as file:
            for frame in chain(self._frames(field), [None]):
                file.writelines(memoryview(packet) for packet in encoder.encode(frame))

    def decode(self, bitstream: Path, stream_format: str, geometry: Geometry) -> Iterator[PlacedView]:
        try:
            with bitstream.open("rb") as file, av.open(file, "r", format=stream_format) as container:
                decoder = container.streams.video[0].codec_context
                decoder.thread_count, decoder.options = thread_count(), {"err_detect": "explode"}
                yield from self._views(container.decode(video=0), geometry)
        except av.FFmpegError as error:
            raise InputError(f"the bitstream is not a whole video ({error.strerror}); encode it again") from error

    def _frames(self, field: Views) -> Iterator[av.VideoFrame]:
        """The planes are ours and go in raw, since FFmpeg would convert by BT.601."""
        geometry = field.geometry
        padding = ((0, 0), (0, self.height - geometry.height), (0, self.width - geometry.width))
        for number, index in enumerate(scan_order(self.scan, geometry.rows, geometry.columns)):
            planes = to_planes(field.view(*index), geometry.bit_depth)
            if planes.shape[1:] != (self.height, self.width):
                planes = np.pad(planes, padding, mode="edge")
            frame = av.VideoFrame(self.width, self.height, self.pixel_format)
            frame.pts = number
            for target, plane in zip(frame_planes(frame), planes, strict=True):
                target[:] = _resized(plane, target.shape, cv2.INTER_AREA)
            yield frame

    def _views(self, decoded: Iterable[av.VideoFrame], geometry: Geometry) -> Iterator[PlacedView]:
        """Frames and views are paired by their count, never by timestamp."""
        places = iter(scan_order(self.scan, geometry.rows, geometry.columns))
        count = 0
        for frame in decoded:
            if (frame.format.name, frame.height, frame.width) != (self.pixel_format, self.height, self.width):
                raise InputError(
                    f"the bitstream holds {frame.width}x{frame.height} {frame.format.name} frames, "
                    f"not {self.width}x{self.height} {self.pixel_format}"
                )
            count += 1
            if count <= geometry.view_count:
                full = (_resized(plane, (self.height, self.width), cv2.INTER_CUBIC) for plane in frame_planes(frame))
                planes = np.stack([plane[: geometry.height, : geometry.width] for plane in full])
                yield next(places), to_rgb(planes, geometry.bit_depth)
        if count != geometry.view_count:
            raise InputError(f"the bitstream holds {count} frames, but the grid has {geometry.view_count} views")


def _resized(plane: Planes, shape: tuple[int, ...], interpolation: int) -> Planes:
    """For 4:2:0, whose chroma samples lie at the centre of each 2x2 pixels."""
    if plane.shape == shape:
        return plane
    return np.minimum(cv2.resize(plane, shape[::-1], interpolation=interpolation), PLANE_PEAK, dtype=np.uint16)
