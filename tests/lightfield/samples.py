"""Generated light fields whose right reading is known, and plain ways to save them."""

import cv2
import numpy as np

import patterns


def stamped(rows=3, columns=5, height=6, width=8):
    """The bare array, in smaller views."""
    return patterns.stamped(rows, columns, height, width).views.copy()


def noise(shape=(3, 5, 6, 8, 3), bit_depth=8):
    return np.random.default_rng(7).integers(0, 2**bit_depth, shape).astype(np.uint8 if bit_depth == 8 else np.uint16)


def with_parallax(rows=3, columns=5, shift=0.6, height=48, width=64):
    """Two planes of summed waves, which move by `shift` pixels a view in opposite directions."""
    random = np.random.default_rng(3)
    row, column, y, x = np.indices((rows, columns, height, width), np.float32)
    disparity = np.where(x < width / 2, shift, -shift)
    x, y = x + disparity * (column - columns // 2), y + disparity * (row - rows // 2)
    waves = zip(random.uniform(-0.6, 0.6, (12, 2)), random.uniform(0, 6, 12), strict=True)
    grey = 128 + 14 * sum(np.sin(across * x + down * y + phase) for (across, down), phase in waves)
    return np.clip(grey, 0, 255).round().astype(np.uint8)[..., None].repeat(3, -1)


def save_image(path, image):
    """Save grey, RGB or RGBA through OpenCV, which lfbench does not use for files."""
    path.parent.mkdir(parents=True, exist_ok=True)
    ordered = image[..., [2, 1, 0, 3][: image.shape[2]]] if image.ndim == 3 else image
    assert cv2.imwrite(str(path), ordered)
    return path


def save_views(folder, views, name="row{row}_col{column}.png"):
    for row, column in np.ndindex(views.shape[:2]):
        text = name(row, column) if callable(name) else name.format(row=row, column=column)
        save_image(folder / text, views[row, column])
    return folder


def in_sequence(views, order):
    lines = views.swapaxes(0, 1).copy() if order.startswith("column") else views.copy()
    if order.endswith("serpentine"):
        lines[1::2] = lines[1::2, ::-1].copy()
    return lines.reshape(-1, *views.shape[2:])


def save_sequence(folder, views, order="row-first", name="frame{}.png"):
    for number, view in enumerate(in_sequence(views, order)):
        save_image(folder / name.format(number), view)
    return folder
