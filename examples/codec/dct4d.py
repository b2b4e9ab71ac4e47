"""A small light-field codec: a DCT over all views and 8x8 pixels, one quantiser step, and LZMA.

It needs only numpy, and holds the whole light field in memory.
"""

import argparse
import lzma
import struct
from pathlib import Path

import numpy as np

BLOCK = 8
HEADER = struct.Struct("<f")
LZMA = {"format": lzma.FORMAT_RAW, "filters": [{"id": lzma.FILTER_LZMA2, "preset": 6, "pb": 0}]}
ROUNDING = 0.35
"""Below one half, so that more coefficients become zero."""

Shape = tuple[int, int, int, int]
"""Rows, columns, height and width."""


def dct_matrix(size: int) -> np.ndarray:
    frequency, place = np.ogrid[:size, :size]
    matrix = np.sqrt(2 / size) * np.cos(np.pi * frequency * (place + 0.5) / size)
    matrix[0] /= np.sqrt(2)
    return matrix


def transform(blocks: np.ndarray, *, inverse: bool = False) -> np.ndarray:
    """Along the first five axes: colour, row, column, and y and x within a block.

    einsum, unlike BLAS, adds in one order on any number of threads, so encoder and decoder agree.
    """
    for axis, size in enumerate(blocks.shape[:5]):
        matrix = dct_matrix(size).T if inverse else dct_matrix(size)
        blocks = np.moveaxis(np.einsum("ij,j...->i...", matrix, np.moveaxis(blocks, axis, 0).copy()), 0, axis)
    return blocks


def encode(views: np.ndarray, peak: int, step: float) -> bytes:
    rows, columns, height, width, _ = views.shape
    padded = np.pad(views, ((0, 0), (0, 0), (0, -height % BLOCK), (0, -width % BLOCK), (0, 0)), mode="edge")
    blocks = padded.reshape(rows, columns, -1, BLOCK, padded.shape[3] // BLOCK, BLOCK, 3).transpose(6, 0, 1, 3, 5, 2, 4)
    scaled = transform(blocks * (255 / peak) - 128) / step
    levels = (np.abs(scaled) + ROUNDING).astype(np.int64)
    # The sign goes in the lowest bit, and each byte of the numbers in a run of its own, which is mostly zeros.
    folded = (2 * levels - ((scaled < 0) & (levels > 0))).astype("<u4").ravel()
    return HEADER.pack(step) + lzma.compress(folded.view(np.uint8).reshape(-1, 4).T.tobytes(), **LZMA)


def decode(bitstream: bytes, shape: Shape, peak: int) -> np.ndarray:
    rows, columns, height, width = shape
    (step,) = HEADER.unpack_from(bitstream)
    runs = np.frombuffer(lzma.decompress(bitstream[HEADER.size :], **LZMA), np.uint8).reshape(4, -1)
    folded = runs.T.copy().view("<u4").astype(np.int64)
    levels = np.where(folded % 2, -(folded + 1) // 2, folded // 2)
    down, across = -(-height // BLOCK), -(-width // BLOCK)
    blocks = transform(step * levels.reshape(3, rows, columns, BLOCK, BLOCK, down, across), inverse=True)
    padded = blocks.transpose(1, 2, 5, 3, 6, 4, 0).reshape(rows, columns, down * BLOCK, across * BLOCK, 3)
    return np.rint((padded[:, :, :height, :width] + 128) * (peak / 255)).clip(0, peak)


def sample_type(peak: int) -> np.dtype:
    return np.dtype("u1" if peak == 255 else ">u2")


def view_file(folder: Path, row: int, column: int) -> Path:
    return folder / f"{column:03}_{row:03}.ppm"


def read_views(folder: Path, shape: Shape, peak: int) -> np.ndarray:
    """The geometry is known, so the samples are simply the end of each file."""
    length = shape[2] * shape[3] * 3 * sample_type(peak).itemsize
    samples = b"".join(view_file(folder, *index).read_bytes()[-length:] for index in np.ndindex(shape[:2]))
    return np.frombuffer(samples, sample_type(peak)).reshape(*shape, 3)


def write_views(folder: Path, views: np.ndarray, peak: int) -> None:
    header = f"P6\n{views.shape[3]} {views.shape[2]}\n{peak}\n".encode()
    for index in np.ndindex(views.shape[:2]):
        view_file(folder, *index).write_bytes(header + views[index].astype(sample_type(peak)).tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["encode", "decode"])
    parser.add_argument("source", type=Path)
    parser.add_argument("destination", type=Path)
    for name in ("rows", "columns", "height", "width", "bit_depth"):
        parser.add_argument(name, type=int)
    parser.add_argument("--step", type=float, default=32.0)
    parser.add_argument("--reconstruction", type=Path)
    given = parser.parse_args()
    shape, peak = (given.rows, given.columns, given.height, given.width), 2**given.bit_depth - 1
    if given.action == "encode":
        bitstream, output = encode(read_views(given.source, shape, peak), peak, given.step), given.reconstruction
        given.destination.write_bytes(bitstream)
    else:
        bitstream, output = given.source.read_bytes(), given.destination
    if output:
        write_views(output, decode(bitstream, shape, peak), peak)


if __name__ == "__main__":
    main()
