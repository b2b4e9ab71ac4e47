"""The Bjøntegaard delta of two rate-quality curves: Akima interpolation on log rate, averaged over the overlap."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from scipy.interpolate import Akima1DInterpolator, PchipInterpolator

Point = tuple[float, float | None]
"""A rate and its quality. A rate of NaN marks a stimulus that was never made."""

USUAL_POINTS = 4
USUAL_OVERLAP = 0.75
"""Of the range that the two curves cover together."""
MAX_SWING = 0.05
"""How far a mean by Akima may lie from the mean by a monotonic interpolant, as a share of the curve's range."""
MAX_RATE_RATIO = 1000
MAX_MAGNITUDE = 1e30
"""Qualities from here on count as infinite, and steps below its inverse as none, so that no slope overflows."""


@dataclass(frozen=True)
class Delta:
    rate: float | None
    """Per cent more rate than the anchor at equal quality: negative is a saving."""
    quality: float | None
    """Test minus anchor at equal rate, in the metric's units."""
    note: str
    """Why a value is None, or why it needs care."""


@dataclass(frozen=True)
class _Curve:
    """Strictly monotonic points, by rising rate."""

    log_rates: Sequence[float]
    qualities: Sequence[float]

    @property
    def rises(self) -> bool:
        return self.qualities[-1] > self.qualities[0]


class _Undefined(Exception):
    """A value does not exist. The message says why."""


def delta(anchor: Iterable[Point], test: Iterable[Point], higher_is_better: bool | None = None) -> Delta:
    """Compare `test` with `anchor`. Points may come in any order, and exact repeats count once.

    The metric's direction is taken from the curves, unless `higher_is_better` states it.
    """
    notes: list[str] = []
    try:
        curves = _curve("anchor", anchor, notes), _curve("test", test, notes)
        _check_direction(*curves, higher_is_better)
    except _Undefined as reason:
        return Delta(None, None, str(reason))
    values: list[float | None] = []
    for name, measure in (("BD-rate", _bd_rate), ("BD-quality", _bd_quality)):
        try:
            values.append(measure(*curves, notes))
        except _Undefined as reason:
            values.append(None)
            notes.append(f"no {name}: {reason}")
    return Delta(values[0], values[1], "; ".join(notes))


def _curve(role: str, points: Iterable[Point], notes: list[str]) -> _Curve:
    given = list(points)
    made = [(rate, quality) for rate, quality in given if not math.isnan(rate)]
    if made and all(quality is None for _, quality in made):
        raise _Undefined(f"this metric is missing from the whole {role} curve")
    rates, qualities = zip(*_distinct(role, made), strict=True)
    curve = _Curve([math.log(rate) for rate in rates], qualities)
    _check_monotonic(role, curve)
    if len(made) < len(given):
        notes.append(f"the {role} curve leaves out {len(given) - len(made)} of {len(given)} points for want of a rate")
    if len(rates) < USUAL_POINTS:
        notes.append(f"the {role} curve has only {len(rates)} points")
    return curve


def _distinct(role: str, points: Iterable[Point]) -> list[tuple[float, float]]:
    """The distinct points by rising rate, if all are sound and there are enough."""
    distinct = set()
    for rate, quality in sorted(points, key=lambda point: point[0]):
        if not 0 < rate < math.inf:
            raise _Undefined(f"the {role} curve has a rate of {rate:g}, which is not a finite positive number")
        if quality is None or not abs(quality) < MAX_MAGNITUDE:
            raise _Undefined(f"the {role} curve has a missing or infinite value at rate {rate:.4g}")
        distinct.add((rate, quality))
    if len(distinct) < 2:
        raise _Undefined(f"too few points: the {role} curve has {len(distinct)} and needs at least 2")
    return sorted(distinct)


def _check_monotonic(role: str, curve: _Curve) -> None:
    for lower, higher in pairwise(curve.log_rates):
        if _same(lower, higher):
            raise _Undefined(f"the {role} curve has two different values at rate {math.exp(lower):.4g}")
    for before, after in pairwise(curve.qualities):
        if _same(before, after):
            raise _Undefined(f"the {role} curve is saturated at {before:g}")
        if (after > before) != curve.rises:
            raise _Undefined(f"the {role} curve is not monotonic: {before:g}, then {after:g} at a higher rate")


def _same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-12, abs_tol=1 / MAX_MAGNITUDE)


def _check_direction(anchor: _Curve, test: _Curve, higher_is_better: bool | None) -> None:
    if anchor.rises != test.rises:
        raise _Undefined("the curves disagree in direction: one rises with the rate and the other falls")
    if higher_is_better is not None and anchor.rises != higher_is_better:
        raise _Undefined("both curves get worse as the rate rises")


def _bd_rate(anchor: _Curve, test: _Curve, notes: list[str]) -> float:
    low, high = _overlap("quality", anchor.qualities, test.qualities, notes)
    anchor_mean, test_mean = (_mean(curve.qualities, curve.log_rates, low, high) for curve in (anchor, test))
    if abs(test_mean - anchor_mean) > math.log(MAX_RATE_RATIO):
        raise _Undefined(f"the rates differ more than {MAX_RATE_RATIO}-fold, so check their units")
    return 100 * math.expm1(test_mean - anchor_mean)


def _bd_quality(anchor: _Curve, test: _Curve, notes: list[str]) -> float:
    low, high = _overlap("rate", anchor.log_rates, test.log_rates, notes)
    anchor_mean, test_mean = (_mean(curve.log_rates, curve.qualities, low, high) for curve in (anchor, test))
    return test_mean - anchor_mean


def _overlap(axis: str, anchor: Sequence[float], test: Sequence[float], notes: list[str]) -> tuple[float, float]:
    low, high = max(min(anchor), min(test)), min(max(anchor), max(test))
    if low > high or _same(low, high):
        raise _Undefined(f"no overlap in {axis}")
    share = (high - low) / (max(*anchor, *test) - min(*anchor, *test))
    if share < USUAL_OVERLAP:
        notes.append(f"small overlap in {axis} ({100 * share:.2g} %)")
    return low, high


def _mean(x: Sequence[float], y: Sequence[float], low: float, high: float) -> float:
    """The mean from `low` to `high` of Akima's curve through the monotonic points (x, y)."""
    if x[0] > x[-1]:
        x, y = x[::-1], y[::-1]
    mean = float(Akima1DInterpolator(x, y).integrate(low, high)) / (high - low)
    # Akima's curve swings far outside its points where two of them nearly coincide; PCHIP's cannot.
    monotonic_mean = float(PchipInterpolator(x, y).integrate(low, high)) / (high - low)
    if abs(mean - monotonic_mean) > MAX_SWING * abs(y[-1] - y[0]):
        raise _Undefined("a curve is nearly saturated, or too unevenly spaced to interpolate")
    return mean
