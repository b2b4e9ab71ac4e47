"""The search for the setting of a quality knob that gives a target size."""

import math
from collections.abc import Callable
from typing import NamedTuple

from lfbench.codecs.registry import RateControl

MAX_ENCODES = 16
_DECIMALS = 3


class _Trial(NamedTuple):
    value: float
    excess: float
    """log2 of size over target."""


def search(encoded_size: Callable[[float], int], target: float, control: RateControl) -> dict[float, int]:
    """Try values of the knob until a size is within tolerance of `target`, and return each one's size.

    The logarithm of the size is close to linear in the knob, so secant steps on it need three or four encodes.
    The search also ends at the end of the knob's range, or when nothing new is left to try.
    """
    sizes: dict[float, int] = {}
    trials: list[_Trial] = []
    low, high = sorted((control.knob.finest, control.knob.coarsest))
    value = control.start
    while value not in sizes and len(sizes) < MAX_ENCODES:
        sizes[value] = encoded_size(value)
        if abs(sizes[value] / target - 1) <= control.tolerance:
            break
        trials.append(_Trial(value, math.log2(max(sizes[value], 1) / target)))
        value = round(min(max(_next_value(trials, control), low), high), 0 if control.knob.integer else _DECIMALS)
    return sizes


def _next_value(trials: list[_Trial], control: RateControl) -> float:
    last = trials[-1]
    halving = control.halving
    if len(trials) > 1:
        before = trials[-2]
        measured = (before.excess - last.excess) / (last.value - before.value)
        # Small streams are noisy, and flatten out near their headers' size: trust the slope only so far.
        halving /= min(max(measured * halving, 1 / 8), 4)
    guess = last.value + halving * last.excess
    across = [trial for trial in trials if (trial.excess > 0) != (last.excess > 0)]
    if not across:
        return guess
    nearest = min(across, key=lambda trial: abs(trial.value - last.value))
    inside = 0.02 < (guess - last.value) / (nearest.value - last.value) < 0.98
    return guess if inside else (last.value + nearest.value) / 2
