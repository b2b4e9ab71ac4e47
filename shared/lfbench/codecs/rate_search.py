"""The search for the setting of a quality knob that gives a target size."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from lfbench.codecs.contract import Forecast
from lfbench.codecs.spec import RateControl

MAX_ENCODES = 16
_FORECAST_STEPS = 2
_FORECAST_TOLERANCE = 0.001


class _Trial(NamedTuple):
    position: float
    excess: float
    """log2 of size over target."""


def search(
    encoded_size: Callable[[float], float], target: float, control: RateControl, forecast: Forecast | None = None
) -> dict[float, float]:
    """Try values of the knob until a size is within tolerance of `target`, and return each one's size.

    The logarithm of the size is close to linear in the knob, so secant steps on it need three or four encodes.
    A `forecast` gives the start and the first steps instead, and then one or two usually do.
    The search also ends at the end of the knob's range, or when nothing new is left to try.
    """
    sizes: dict[float, float] = {}
    trials: list[_Trial] = []
    knob, value = control.knob, control.start
    if forecast:
        value = _foretold(forecast, target, control, value, forecast.modelled(value))
        value = _foretold(forecast, target, control, value, forecast.sampled(value))
    while value not in sizes and len(sizes) < MAX_ENCODES:
        sizes[value] = encoded_size(value)
        if abs(sizes[value] / target - 1) <= control.tolerance:
            break
        trials.append(_Trial(knob.position(value), math.log2(max(sizes[value], 1) / target)))
        steered = len(trials) <= _FORECAST_STEPS
        foretold = _foretold(forecast, target, control, value, sizes[value]) if forecast and steered else value
        position = _bracketed(trials, _secant(trials, control) if foretold in sizes else knob.position(foretold))
        value = knob.value_at(position)
        if knob.integer and value in sizes:
            # A guess that rounds back to a tried value says nothing of the whole number on its other side.
            neighbour = value + math.copysign(1, position - knob.position(value))
            value = sorted((knob.finest, neighbour, knob.coarsest))[1]
    return sizes


def _foretold(forecast: Forecast, target: float, control: RateControl, value: float, size: float) -> float:
    """Where the model meets `target`, once it is scaled to give `size` at `value`."""
    wanted = target * forecast.modelled(value) / size
    return nearest(
        search(forecast.modelled, wanted, replace(control, start=value, tolerance=_FORECAST_TOLERANCE)), wanted
    )


def nearest(sizes: dict[float, float], target: float) -> float:
    """The value whose size misses `target` least."""
    return min(sizes, key=lambda value: abs(sizes[value] - target))


def _secant(trials: list[_Trial], control: RateControl) -> float:
    last = trials[-1]
    halving = control.halving
    if len(trials) > 1:
        before = trials[-2]
        measured = (before.excess - last.excess) / (last.position - before.position)
        # Small streams are noisy, and flatten out near their headers' size: trust the slope only so far.
        halving /= min(max(measured * halving, 1 / 8), 4)
    return last.position + halving * last.excess


def _bracketed(trials: list[_Trial], guess: float) -> float:
    """`guess`, or the middle if it strays from between the last trial and one on the target's other side."""
    last = trials[-1]
    across = [trial for trial in trials if (trial.excess > 0) != (last.excess > 0)]
    if not across:
        return guess
    other = min(across, key=lambda trial: abs(trial.position - last.position))
    inside = 0.02 < (guess - last.position) / (other.position - last.position) < 0.98
    return guess if inside else (last.position + other.position) / 2
