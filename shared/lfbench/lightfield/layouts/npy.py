"""NumPy's .npy, memory-mapped."""

from collections.abc import Callable
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.lib import format as npy_format

from lfbench.errors import InputError
from lfbench.lightfield.layouts.arrays import open_array
from lfbench.lightfield.layouts.files import File, byte_count, decoding, on_disk
from lfbench.lightfield.layouts.stored import Stored, once
from lfbench.lightfield.options import ReadOptions


class NpyFile(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype
    array: Callable[[], np.ndarray]
    """The mapped samples. A caller checks the header first, since this may unpack the file from an archive."""


def read_npy_header(file: File) -> NpyFile:
    with decoding(), file.open("rb") as stream:
        first_version = npy_format.read_magic(stream) == (1, 0)
        read = npy_format.read_array_header_1_0 if first_version else npy_format.read_array_header_2_0
        shape, fortran, dtype = read(stream)
        offset = stream.tell()
    if dtype.kind not in "buif":
        raise InputError(f"the array holds {dtype}; save an array of numbers")

    def map_samples() -> np.ndarray:
        needed = offset + prod(shape) * dtype.itemsize
        with decoding():
            if (size := byte_count(file)) != needed:
                fault = "is truncated" if size < needed else "has bytes left over"
                raise InputError(f"{fault}: its header calls for {needed:,} bytes, not {size:,}; get a sound copy")
            return np.memmap(on_disk(file), dtype, "r", offset, shape, "F" if fortran else "C")

    return NpyFile(shape, dtype, once(map_samples))


def open_npy(file: File, options: ReadOptions) -> Stored:
    shape, dtype, array = read_npy_header(file)
    stored = open_array(shape, dtype, lambda first, second: array()[first, second], options)
    views = array().swapaxes(0, 1) if options.order == "column-first" else array()
    return replace(stored, mapped=views if dtype == stored.geometry.sample_type else None)
