"""The search for the setting of a quality knob that gives a target size."""

import math
from collections.abc import Callable
from typing import NamedTuple

from lfbench.codecs.spec import RateControl

MAX_ENCODES = 16


class _Trial(NamedTuple):
    position: float
    excess: float
    """log2 of size over target."""


def search(encoded_size: Callable[[float], int], target: float, control: RateControl) -> dict[float, int]:
    """Try values of the knob until a size is within tolerance of `target`, and return each one's size.

    The logarithm of the size is close to linear in the knob, so secant steps on it need three or four encodes.
    The search also ends at the end of the knob's range, or when nothing new is left to try.
    """
    sizes: dict[float, int] = {}
    trials: list[_Trial] = []
    knob, value = control.knob, control.start
    while value not in sizes and len(sizes) < MAX_ENCODES:
        sizes[value] = encoded_size(value)
        if abs(sizes[value] / target - 1) <= control.tolerance:
            break
        trials.append(_Trial(knob.position(value), math.log2(max(sizes[value], 1) / target)))
        position = _next_position(trials, control)
        value = knob.value_at(position)
        if knob.integer and value in sizes:
            # A guess that rounds back to a tried value says nothing of the whole number on its other side.
            neighbour = value + math.copysign(1, position - knob.position(value))
            value = sorted((knob.finest, neighbour, knob.coarsest))[1]
    return sizes


def _next_position(trials: list[_Trial], control: RateControl) -> float:
    last = trials[-1]
    halving = control.halving
    if len(trials) > 1:
        before = trials[-2]
        measured = (before.excess - last.excess) / (last.position - before.position)
        # Small streams are noisy, and flatten out near their headers' size: trust the slope only so far.
        halving /= min(max(measured * halving, 1 / 8), 4)
    guess = last.position + halving * last.excess
    across = [trial for trial in trials if (trial.excess > 0) != (last.excess > 0)]
    if not across:
        return guess
    nearest = min(across, key=lambda trial: abs(trial.position - last.position))
    inside = 0.02 < (guess - last.position) / (nearest.position - last.position) < 0.98
    return guess if inside else (last.position + nearest.position) / 2
