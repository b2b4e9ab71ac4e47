"""One disparity for each pixel of a given view, on which its neighbours agree."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from lfbench.kernels import kernel
from lfbench.synthesis.flow.images import Floats, blur, carry, warp
from lfbench.synthesis.flow.poses import flipped

_JUMPS = (9, 3, 1)
"""How far, in pixels, a disparity is offered to others in each round. Flow smears an edge over about their sum."""

_WINDOW = 1.5
"""The Gaussian, in pixels, over which a match is judged."""

_WORST_MISMATCH = 0.02
"""A cap on one pixel's mismatch, as a part of the brightest sample, so that a strong edge does not rule a window."""

_CONSENSUS = 0.12
"""The weight of the neighbours' mean mismatch beside the least."""


class Neighbour(NamedTuple):
    texture: Floats
    move: Floats
    """From the view in question to this one."""


def texture_of(grey: Floats) -> Floats:
    """What views are matched on: mostly detail, since shading and gloss change with the viewpoint."""
    return grey - np.float32(0.9) * blur(grey, 1.0)


def refine_disparity(texture: Floats, neighbours: Sequence[Neighbour], guesses: Sequence[Floats]) -> Floats:
    """For each pixel, the disparity that matches best among `guesses` and those of the pixels around it."""
    best = guesses[0].copy()
    lowest = _cost(texture, neighbours, best)

    def consider(candidate: Floats) -> None:
        _keep_cheaper(candidate, _cost(texture, neighbours, candidate), best, lowest)

    for guess in guesses[1:]:
        consider(guess)
    for jump in _JUMPS:
        for x, y in ((jump, 0), (0, jump), (-jump, 0), (0, -jump)):
            consider(_displaced(best, x, y))
    # Both filters smooth a surface and keep the step between two.
    return np.asarray(cv2.bilateralFilter(cv2.medianBlur(best, 5), d=7, sigmaColor=0.7, sigmaSpace=3))


def larger_is_nearer(texture: Floats, neighbours: Sequence[Neighbour], disparity: Floats, otherwise: bool) -> bool:
    """Whether, where two surfaces land on one pixel of a neighbour, it shows the one of larger disparity.

    If nothing covers anything, the answer is `otherwise`.
    """
    evidence = 0.0
    for seen, move in neighbours:
        larger = np.nan_to_num(carry(disparity, move))
        smaller = np.nan_to_num(-carry(-disparity, flipped(move)))
        errors = [np.abs(warp(texture, surface, -move) - seen) for surface in (larger, smaller)]
        evidence += float((errors[1] - errors[0])[larger - smaller > 1].sum())
    return evidence > 0 if evidence else otherwise


def _displaced(disparity: Floats, x: int, y: int) -> Floats:
    """`disparity` shifted by whole pixels. Its border repeats."""
    height, width = disparity.shape
    reach = max(abs(x), abs(y))
    return np.pad(disparity, reach, "edge")[reach + y : reach + y + height, reach + x : reach + x + width].copy()


def _cost(texture: Floats, neighbours: Sequence[Neighbour], disparity: Floats) -> Floats:
    """The mismatch with the neighbour that fits best, as the point may be hidden in the others, plus some of theirs."""
    mismatches = [
        blur(np.minimum(cv2.absdiff(texture, warp(seen, disparity, move)), np.float32(_WORST_MISMATCH)), _WINDOW)
        for seen, move in neighbours
    ]
    return reduce(np.minimum, mismatches) + np.float32(_CONSENSUS / len(mismatches)) * reduce(np.add, mismatches)


@kernel
def _keep_cheaper(candidate: Floats, cost: Floats, best: Floats, lowest: Floats) -> None:
    """Where `cost` is below `lowest`, take it and its candidate."""
    for y in range(cost.shape[0]):
        for x in range(cost.shape[1]):
            best[y, x] = candidate[y, x] if cost[y, x] < lowest[y, x] else best[y, x]
            lowest[y, x] = min(cost[y, x], lowest[y, x])
