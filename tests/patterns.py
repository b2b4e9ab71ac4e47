"""Inputs made by integer arithmetic, which are the same with any library version."""

import numpy as np

from lfbench import LightField


def plane_pair(height, width, strength):
    """A 10-bit plane of ramps, edges and fine texture, and a copy with a brightness shift and noise."""
    y, x = np.mgrid[:height, :width]
    reference = 100 + (3 * x + 2 * y) % 400 + 300 * ((x // 23 + y // 17) % 2) + (x * y) % 61
    noise = (7 * (y * width + x) ** 2 + 13 * x) % 1021 - 510
    distorted = np.clip(reference + strength * (noise + 200 * ((x // 40 + y // 56) % 3)) // 510, 0, 1023)
    return reference.astype(np.uint16), distorted.astype(np.uint16)


def stamped(rows=3, columns=5, height=24, width=32):
    """Each view is filled with 10 x row + column."""
    values = 10 * np.arange(rows)[:, None] + np.arange(columns)
    return LightField(
        np.broadcast_to(values[..., None, None, None], (rows, columns, height, width, 3)).astype(np.uint8)
    )


def exact_planes(rgb, peak):
    """BT.709 limited-range 10-bit planes, written out from their definition."""
    red, green, blue = np.moveaxis(rgb / peak, -1, 0)
    y = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    planes = [876 * y + 64, 896 * (blue - y) / 1.8556 + 512, 896 * (red - y) / 1.5748 + 512]
    return np.floor(np.stack(planes) + 0.5).astype(np.uint16)
