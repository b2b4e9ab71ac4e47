"""Raw planar YUV, a frame for each view."""

import numpy as np

from lfbench.errors import InputError
from lfbench.lightfield.field import check_range
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.layouts.files import File, byte_count, decoding, on_disk
from lfbench.lightfield.layouts.placement import place_sequence
from lfbench.lightfield.layouts.stored import Stored
from lfbench.lightfield.options import ReadOptions, give

_SUBSAMPLING = {"yuv444p": (1, 1), "yuv422p": (1, 2), "yuv420p": (2, 2), "gray": None}
"""How many luma rows and columns share a chroma sample."""


class _Frames:
    """The frames of a file, whose size and pixel format are known."""

    def __init__(self, file: File, size: tuple[int, int], pixel_format: str) -> None:
        width, height = size
        self.depth = int(pixel_format[-4:-2]) if pixel_format.endswith("le") else 8
        self._steps = _SUBSAMPLING[pixel_format.removesuffix(f"{self.depth}le")]
        self._luma = (height, width)
        self._chroma = (-(-height // self._steps[0]), -(-width // self._steps[1])) if self._steps else (0, 0)
        dtype = np.dtype("u1" if self.depth == 8 else "<u2")
        length = height * width + 2 * self._chroma[0] * self._chroma[1]
        self.count, left_over = divmod(byte_count(file), length * dtype.itemsize)
        if left_over or not self.count:
            raise InputError(
                f"{byte_count(file):,} bytes are no whole number of {width}x{height} {pixel_format} frames; "
                "check the options size and pixel_format, and that the file is not truncated"
            )
        Geometry(1, self.count, height, width, self.depth)  # The limits, before anything is unpacked.
        with decoding():
            self._samples = np.memmap(on_disk(file), dtype, "r", shape=(self.count, length))

    def luma(self, number: int) -> np.ndarray:
        return self._samples[number, : self._luma[0] * self._luma[1]].reshape(self._luma)

    def planes(self, number: int) -> np.ndarray:
        """Y, Cb and Cr at full size, each chroma sample repeated over the pixels that share it."""
        height, width = self._luma
        check_range(self._samples[number], self.depth)
        planes = np.full((3, height, width), 1 << (self.depth - 1), np.uint16)
        planes[0] = self.luma(number)
        if self._steps:
            chroma = self._samples[number, height * width :].reshape(2, *self._chroma)
            planes[1:] = chroma.repeat(self._steps[0], 1).repeat(self._steps[1], 2)[:, :height, :width]
        return planes


def open_yuv(file: File, options: ReadOptions) -> Stored:
    from lfbench.lightfield.colour import DEFAULT_COLOUR, to_rgb

    if options.size is None or options.pixel_format is None:
        remedies = [] if options.size else [give("size", "WIDTHxHEIGHT")]
        remedies += [] if options.pixel_format else [give("pixel_format", "yuv420p", "yuv444p10le")]
        raise InputError(f"raw YUV does not describe itself; {' and '.join(remedies)}")
    frames = _Frames(file, options.size, options.pixel_format)
    depth, colour = frames.depth, options.colour or DEFAULT_COLOUR
    if options.bit_depth not in (None, depth):
        raise InputError(f"bit_depth is {options.bit_depth}, but {options.pixel_format} has {depth} bits; leave it out")
    table, _, finding, *_ = place_sequence(
        frames.count,
        lambda number: frames.luma(number)[..., np.newaxis],
        options.grid,
        options.order,
        "as the option order says",
        "frames may be missing at either end, or size or pixel_format may be wrong",
    )
    reason = "as given" if options.colour else "unless the option colour says otherwise"
    return Stored(
        Geometry(table.shape[0], table.shape[1], options.size[1], options.size[0], depth),
        lambda row, column: to_rgb(frames.planes(table[row, column]), depth, colour, depth),
        (finding, f"The frames are {options.pixel_format}, of {depth} bits, and {colour} {reason}."),
    )
