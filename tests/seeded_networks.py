"""Weights and views made by integer arithmetic, which are the same with any library version."""

import math
import zlib

import numpy as np
import torch

from patterns import plane_pair


def seeded_weights(shapes):
    """A state dict, from each tensor's name and shape, under which signals neither die out nor blow up."""
    return {name: torch.from_numpy(_tensor(name, tuple(shape))) for name, shape in shapes.items()}


def _tensor(name, shape):
    state = (np.arange(math.prod(shape), dtype=np.uint32) + np.uint32(zlib.crc32(name.encode()))) * 0x9E3779B1
    state = (state ^ state >> 15) * 0x85EBCA6B
    uniform = ((state >> 8).astype(np.float32) / 2**23 - 1).reshape(shape)
    if name.endswith("bias"):
        # SepConv++ divides by the sum of its filters, which these keep away from 0.
        return 0.1 * uniform + (0.1 if shape == (51,) else 0)
    if name.endswith("beta") or len(shape) == 1:
        return 0.3 + 0.2 * uniform
    return uniform * math.sqrt(3 / math.prod(shape[1:])) * (0.1 if shape[0] == 51 else 0.8)


def view_pair(height, width):
    """Two 16-bit views, of which the second lies 3 pixels to the right."""
    plane = 64 * plane_pair(height + 20, width + 3, 0)[0]
    colour = np.dstack([plane[top : top + height] for top in (0, 7, 20)])
    return np.stack([colour[:, 3:], colour[:, :-3]])
