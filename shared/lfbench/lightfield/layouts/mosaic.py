"""All the views in one image: side by side (tiled), or interleaved pixel by pixel (lenslet)."""

import numpy as np
import psutil

from lfbench.errors import InputError
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.layouts.files import File
from lfbench.lightfield.layouts.images import read_header, read_image
from lfbench.lightfield.layouts.stored import Stored, once, settle_depth
from lfbench.lightfield.options import ReadOptions, give


def open_mosaic(file: File, options: ReadOptions) -> Stored:
    if options.grid is None:
        raise InputError(f"a mosaic does not say how many views it holds; {give('grid', 'ROWSxCOLUMNS')}")
    header, (rows, columns) = read_header(file), options.grid
    if header.height % rows or header.width % columns:
        raise InputError(
            f"{header.width}x{header.height} pixels do not divide into {rows} rows and {columns} columns of views; "
            "correct the option grid"
        )
    height, width = header.height // rows, header.width // columns
    depth, depth_finding = settle_depth(header.peak, options.bit_depth)
    geometry = Geometry(rows, columns, height, width, depth)

    @once
    def image() -> np.ndarray:
        # Four channels, and as much again for the file and the decoder.
        needed = geometry.pixels * 8 * (1 if header.peak < 256 else 2)
        if needed > psutil.virtual_memory().available:
            raise InputError(
                f"a mosaic is decoded whole, and {needed / 2**30:.1f} GiB is more than the free memory; "
                "split it into a folder of views"
            )
        return read_image(file, header)

    def samples(row: int, column: int) -> np.ndarray:
        if options.layout == "lenslet":
            return image()[row::rows, column::columns]
        return image()[row * height : (row + 1) * height, column * width : (column + 1) * width]

    return Stored(
        geometry,
        samples,
        (f"The image is a {options.layout} mosaic of {rows}x{columns} views, as given.", depth_finding),
        extra_channel="alpha" if header.alpha else None,
        depth_assumed=header.bare_container and options.bit_depth is None,
    )
