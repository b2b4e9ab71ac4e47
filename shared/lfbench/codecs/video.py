"""A light field as a pseudo-video: views to frames in a scan order, and back."""

from collections.abc import Iterable, Iterator

import numpy as np
from av import VideoFrame

from lfbench.errors import InputError
from lfbench.lightfield.colour import Planes, to_planes, to_rgb
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.scan import scan_order
from lfbench.lightfield.views import PlacedView, Views

PIXEL_FORMAT = "yuv444p10le"


def frames(field: Views, scan: str, height: int, width: int) -> Iterator[VideoFrame]:
    """The views as frames of the given size; smaller views repeat their last row and column.

    The planes are ours and go in raw, since FFmpeg would convert by BT.601.
    """
    geometry = field.geometry
    padding = ((0, 0), (0, height - geometry.height), (0, width - geometry.width))
    for number, index in enumerate(scan_order(scan, geometry.rows, geometry.columns)):
        planes = to_planes(field.view(*index), geometry.bit_depth)
        if planes.shape[1:] != (height, width):
            planes = np.pad(planes, padding, mode="edge")
        frame = VideoFrame(width, height, PIXEL_FORMAT)
        frame.pts = number
        for target, plane in zip(frame_planes(frame), planes, strict=True):
            target[:] = plane
        yield frame


def views(
    decoded: Iterable[VideoFrame], scan: str, geometry: Geometry, height: int, width: int
) -> Iterator[PlacedView]:
    """The inverse of `frames`. Frames and views are paired by their count, never by timestamp."""
    places = iter(scan_order(scan, geometry.rows, geometry.columns))
    count = 0
    for frame in decoded:
        if (frame.format.name, frame.height, frame.width) != (PIXEL_FORMAT, height, width):
            raise InputError(
                f"the bitstream holds {frame.width}x{frame.height} {frame.format.name} frames, "
                f"not {width}x{height} {PIXEL_FORMAT}"
            )
        count += 1
        if count <= geometry.view_count:
            planes = np.stack([plane[: geometry.height, : geometry.width] for plane in frame_planes(frame)])
            yield next(places), to_rgb(planes, geometry.bit_depth)
    if count != geometry.view_count:
        raise InputError(f"the bitstream holds {count} frames, but the grid has {geometry.view_count} views")


def frame_planes(frame: VideoFrame) -> list[Planes]:
    """A frame's own memory as arrays, without the slack at the end of each line."""
    return [
        np.frombuffer(memoryview(plane), "<u2").reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes
    ]
