"""PyAV's video frames as arrays."""

import numpy as np
from av import VideoFrame

from lfbench.lightfield.colour import Planes


def frame_planes(frame: VideoFrame) -> list[Planes]:
    """A 10-bit frame's own memory, without the slack at the end of each line."""
    return [
        np.frombuffer(memoryview(plane), "<u2").reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes
    ]
