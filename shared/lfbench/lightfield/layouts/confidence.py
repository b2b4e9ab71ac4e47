"""Where a field's confidence comes from: a fourth channel, an array or a folder of grey views."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lfbench.errors import InputError, about
from lfbench.lightfield.field import as_confidence
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.layouts.files import File, suffix
from lfbench.lightfield.layouts.folder import open_folder
from lfbench.lightfield.layouts.npy import read_npy_header
from lfbench.lightfield.layouts.stored import Stored
from lfbench.lightfield.options import ReadOptions, give
from lfbench.lightfield.views import Confidence


class Weights(NamedTuple):
    finding: str
    fetch: Callable[[int, int], Confidence] | None = None
    mapped: np.ndarray | None = None


def open_confidence(stored: Stored, choice: str | None, recorded: File | None) -> Weights:
    """The confidence that the option `choice` asks for, or else the file that a sidecar has `recorded`."""
    if choice == "none":
        return Weights("No confidence is read, as the option confidence says.")
    if choice == "alpha" or (choice is None and stored.extra_channel == "confidence"):
        return _from_extra_channel(stored)
    if source := Path(choice) if choice else recorded:
        with about(f"confidence {source}"):
            if source.is_dir():
                return _from_folder(source, stored)
            if source.is_file() and suffix(source) == ".npy":
                return _from_array(source, stored.geometry)
            raise InputError(f"is no .npy file or folder; {give('confidence', 'PATH', 'alpha', 'none')}")
    if stored.extra_channel:
        return Weights(f"The alpha channel is dropped; to weigh by it, {give('confidence', 'alpha')}.")
    return Weights("There is no confidence.")


def _from_extra_channel(stored: Stored) -> Weights:
    if stored.extra_channel is None:
        raise InputError("confidence is alpha, but the views have no alpha channel; leave the option out")

    def fetch(row: int, column: int) -> Confidence:
        samples = stored.samples(row, column)
        with about(stored.name(row, column)):
            if samples.shape[-1] not in (2, 4):
                raise InputError("has no alpha channel, unlike other views; replace it")
            return _scaled(samples[..., -1], stored.geometry.peak)

    reason = "by the convention of LFToolbox" if stored.extra_channel == "confidence" else "as given"
    return Weights(f"The last channel is confidence, {reason}.", fetch)


def _from_array(file: File, geometry: Geometry) -> Weights:
    header = read_npy_header(file)
    _check_shape(header.shape, geometry)
    array = header.array()

    def fetch(row: int, column: int) -> Confidence:
        with about(f"confidence {file}"):
            return as_confidence(array[row, column], array.shape[2:])

    return Weights(f"Confidence comes from {file.name}.", fetch, array)


def _from_folder(folder: File, views: Stored) -> Weights:
    maps = open_folder(folder, ReadOptions(pattern="*", grid=views.geometry.shape[:2]), views.order)
    _check_shape(maps.geometry.shape, views.geometry)

    def fetch(row: int, column: int) -> Confidence:
        with about(f"confidence {folder}"):
            samples = maps.samples(row, column)
            with about(maps.name(row, column)):
                if samples.shape[-1] > 2 and (samples[..., 1:3] != samples[..., :1]).any():
                    raise InputError("is in colour; save confidence as grey")
                return _scaled(samples[..., 0], maps.geometry.peak)

    return Weights(f"Confidence comes from the grey views in {folder.name}, where {maps.geometry.peak} is 1.", fetch)


def _check_shape(shape: tuple[int, ...], geometry: Geometry) -> None:
    if shape != geometry.shape:
        raise InputError(f"has the shape {shape}; it must match the uncropped views, {geometry.shape}")


def _scaled(plane: np.ndarray, peak: int) -> Confidence:
    return as_confidence(plane.astype(np.float32) / peak, plane.shape)
