"""LFToolbox's .mat files, of version 5 or 7.3."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import prod
from typing import Any, cast

import numpy as np
import psutil

from lfbench.errors import InputError
from lfbench.lightfield.layouts.arrays import open_array
from lfbench.lightfield.layouts.files import File, decoding, on_disk
from lfbench.lightfield.layouts.stored import Stored, once
from lfbench.lightfield.options import ReadOptions

Variables = Mapping[str, tuple[tuple[int, ...], np.dtype]]
"""The shape, in MATLAB's order, and the type of each numeric variable."""

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_HDF5_OFFSET = 512
_NUMERIC_CLASSES = ("single", "double", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)))


def open_mat(file: File, options: ReadOptions) -> Stored:
    with decoding(), file.open("rb") as stream:
        start = stream.read(_HDF5_OFFSET + len(_HDF5_SIGNATURE))
        hdf5 = start.endswith(_HDF5_SIGNATURE) or start.startswith(_HDF5_SIGNATURE)
        stream.seek(0)
        variables = _hdf5_variables(stream) if hdf5 else _v5_variables(stream)
    name = _light_field_among(variables)
    shape, dtype = variables[name]
    load = once(lambda: (_load_hdf5 if hdf5 else _load_v5)(file, name, prod(shape) * dtype.itemsize))

    def fetch(first: int, second: int) -> np.ndarray:
        with decoding():
            return load()(first, second)

    findings = [f"The views are the variable {name} of a version {'7.3' if hdf5 else '5'} file."]
    depth_assumed = options.bit_depth is None and dtype == np.uint16
    if options.bit_depth is None and (dtype == np.uint16 or dtype.kind == "f"):
        options = options.model_copy(update={"bit_depth": 16})
        findings.append("LFToolbox uses the full scale of its sample type.")
    stored = open_array(shape, dtype, fetch, options)
    return replace(
        stored,
        findings=(*findings, *stored.findings),
        extra_channel="confidence" if stored.extra_channel else None,
        depth_assumed=depth_assumed,
    )


def _light_field_among(variables: Variables) -> str:
    found = ["LF"] if "LF" in variables else [name for name, (shape, _) in variables.items() if len(shape) in (4, 5)]
    if len(found) != 1:
        raise InputError(
            f"has no numeric variable LF, and {len(found)} others of four or five dimensions; "
            "save the light field as LF, indexed (row, column, y, x, channel)"
        )
    return found[0]


def _v5_variables(stream: Any) -> Variables:
    from scipy.io import whosmat

    listing = whosmat(stream)
    return {name: (tuple(map(int, shape)), np.dtype(kind)) for name, shape, kind in listing if kind in _NUMERIC_CLASSES}


def _hdf5_variables(stream: Any) -> Variables:
    import h5py

    with h5py.File(stream, "r") as hdf5:
        held = {name: hdf5[name] for name in hdf5 if isinstance(hdf5.get(name, getlink=True), h5py.HardLink)}
        # A dataset can also point into other files, which a light field has no call to read.
        return {
            name: (item.shape[::-1], item.dtype)
            for name, item in held.items()
            if isinstance(item, h5py.Dataset) and not item.external and not item.is_virtual
        }


def _fits_memory(byte_count: int) -> bool:
    return 2 * byte_count < psutil.virtual_memory().available


def _load_v5(file: File, name: str, byte_count: int) -> Callable[[int, int], np.ndarray]:
    from scipy.io import loadmat

    if not _fits_memory(byte_count):
        raise InputError(
            f"a version 5 file loads whole, and {byte_count / 2**30:.1f} GiB is too much for the free memory; "
            "save it with -v7.3"
        )
    with file.open("rb") as stream:
        array = loadmat(cast(Any, stream), variable_names=[name], mat_dtype=True)[name]
    return lambda first, second: array[first, second]


def _load_hdf5(file: File, name: str, byte_count: int) -> Callable[[int, int], np.ndarray]:
    import h5py

    array = h5py.File(on_disk(file), "r")[name]
    # MATLAB varies the view indices fastest, so each view costs a pass over the whole file: make one, if memory allows.
    if _fits_memory(2 * byte_count):
        array = array[()]
    return lambda first, second: array[..., second, first].T
