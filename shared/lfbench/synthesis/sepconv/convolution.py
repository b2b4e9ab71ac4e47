"""The adaptive separable convolution, in which every pixel has a vertical and a horizontal filter of its own."""

import torch
from torch import Tensor

TAPS = 51
_TILE = 14


def convolve(image: Tensor, vertical: Tensor, horizontal: Tensor) -> Tensor:
    """out[c, y, x] = sum over i and j of vertical[y, x, i] * horizontal[y, x, j] * image[c, y + i, x + j].

    Neighbours in a row read nearly the same columns, so the sums over i of a tile of them are one matrix product
    with all those columns. That wastes a fifth of the products, but runs at the speed of BLAS on any device.
    """
    height, width = vertical.shape[:2]
    out = image.new_empty(len(image), height, width)
    for plane, target in zip(image.contiguous(), out, strict=True):
        windows = plane.unfold(0, TAPS, 1).mT
        for left in range(0, width, _TILE):
            tile = slice(left, left + _TILE)
            sums = torch.bmm(vertical[:, tile], windows[..., left : left + _TILE + TAPS - 1])
            # Each pixel's own columns start one further on than its neighbour's.
            own = sums.unfold(2, TAPS, 1).diagonal(dim1=1, dim2=2).mT
            target[:, tile] = torch.linalg.vecdot(own, horizontal[:, tile])
    return out
