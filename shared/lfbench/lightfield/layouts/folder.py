"""A folder with an image file for each view."""

from collections import Counter
from collections.abc import Sequence
from configparser import ConfigParser
from dataclasses import replace

import numpy as np

from lfbench.errors import InputError, about
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.layouts.files import MAX_TEXT_BYTES, File, decoding, entries, listed, read_bytes
from lfbench.lightfield.layouts.images import Header, read_header, read_image
from lfbench.lightfield.layouts.names import Names, pick_views
from lfbench.lightfield.layouts.numbering import is_hci, place
from lfbench.lightfield.layouts.sidecar import is_companion
from lfbench.lightfield.layouts.stored import Stored, check_grid, settle_depth
from lfbench.lightfield.options import ReadOptions
from lfbench.lightfield.views import Camera

_CAMERA_FILE = "parameters.cfg"


def open_folder(folder: File, options: ReadOptions, usual_order: str | None = None) -> Stored:
    files = [entry for entry in entries(folder) if not is_companion(entry)]
    names = Names.parse(pick_views(files, options.pattern))
    used = {file.name for file in names.files}
    camera: Camera = {}
    findings = []
    if is_hci(names) and (folder / _CAMERA_FILE).is_file():
        with about(_CAMERA_FILE):
            camera = _read_camera(folder / _CAMERA_FILE)
            options = _with_camera_grid(options, camera)
        used.add(_CAMERA_FILE)
        findings.append(f"The camera data come from {_CAMERA_FILE}.")
    if ignored := [file for file in files if file.name not in used]:
        findings.append(f"Ignored, as not named like the views: {listed(ignored)}.")
    stored = open_images(names, options, usual_order)
    return replace(stored, camera=camera, findings=(*stored.findings, *findings))


def open_images(names: Names, options: ReadOptions, usual_order: str | None = None) -> Stored:
    """The field that a family of image files makes."""
    header = _common_header(names.files)
    depth, depth_finding = settle_depth(header.peak, options.bit_depth)
    Geometry(1, len(names.files), header.height, header.width, depth)  # The limits, before parallax decodes anything.

    def fetch(number: int) -> np.ndarray:
        with about(names.files[number].name):
            return read_image(names.files[number], header)

    table, order, finding, *positions = place(names, fetch, options, usual_order)
    return Stored(
        Geometry(table.shape[0], table.shape[1], header.height, header.width, depth, *positions),
        lambda row, column: fetch(table[row, column]),
        (finding, depth_finding),
        extra_channel="alpha" if header.alpha else None,
        depth_assumed=header.bare_container and options.bit_depth is None,
        order=order,
        name=lambda row, column: names.files[table[row, column]].name,
    )


def _common_header(files: Sequence[File]) -> Header:
    """The header that all the views share. The majority decides, so that the odd one is named even if first."""
    headers = []
    for file in files:
        with about(file.name):
            headers.append(read_header(file))
    alpha = any(header.alpha for header in headers)
    headers = [header._replace(alpha=alpha) for header in headers]
    common = Counter(headers).most_common(1)[0][0]
    for file, header in zip(files, headers, strict=True):
        if header != common:
            raise InputError(f"{file.name} is {header}, but the other views are {common}; replace it")
    return common


def _read_camera(file: File) -> Camera:
    parser = ConfigParser(interpolation=None)
    with decoding():
        parser.read_string(read_bytes(file, MAX_TEXT_BYTES).decode("utf-8-sig"), file.name)
    return {section: dict(parser[section]) for section in parser.sections()}


def _with_camera_grid(options: ReadOptions, camera: Camera) -> ReadOptions:
    counts = [camera.get("extrinsics", {}).get(key) for key in ("num_cams_y", "num_cams_x")]
    if None in counts:
        return options
    rows, columns = (int(count) if count and count.isdecimal() else 0 for count in counts)
    if not rows or not columns:
        raise InputError(f"num_cams_y and num_cams_x are {counts}; make them whole numbers from 1")
    check_grid((rows, columns), options)
    return options.model_copy(update={"grid": (rows, columns)})
