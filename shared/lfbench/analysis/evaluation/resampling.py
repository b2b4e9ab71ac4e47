"""The bootstrap as a matrix of counts, so that a statistic takes all resamples at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lfbench.analysis.intervals import widening

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Labels = NDArray[np.intp]

MIN_STIMULI = 6
"""The curve has four parameters, and would pass through fewer stimuli whatever they were."""


@dataclass(frozen=True)
class Draws:
    counts: Floats
    """How often each stimulus (row) is in each sample (column). The first sample is the data, with each once."""
    units: Labels
    """For each stimulus, what was drawn: itself or its scene."""

    @classmethod
    def of(cls, units: Labels, resamples: int, seed: int) -> "Draws":
        distinct, index = np.unique(units, return_inverse=True)
        size = len(distinct)
        drawn = np.random.default_rng([seed, size]).multinomial(size, np.full(size, 1 / size), resamples)
        return cls(np.ascontiguousarray(np.vstack([np.ones(size), drawn]).T[index]), index)

    def only(self, kept: Mask) -> "Draws":
        return self if kept.all() else Draws(self.counts[kept], self.units[kept])

    @cached_property
    def unit_count(self) -> int:
        return len(np.unique(self.units))


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    high: float | None
    """The 95 % percentile interval, widened about the value; None where most resamples have no value."""

    @classmethod
    def of(cls, samples: Floats, draws: Draws, limits: tuple[float, float] = (-np.inf, np.inf)) -> "Estimate":
        """From a statistic's value on each sample, which is NaN where it is undefined."""
        value, drawn = float(samples[0]), np.sort(samples[1:][np.isfinite(samples[1:])])
        if 2 * drawn.size < samples.size or draws.unit_count < 2:
            return cls(value, None, None)
        tail, factor = int(0.025 * drawn.size), widening(draws.unit_count)
        low, high = (value + factor * (float(end) - value) for end in (drawn[tail], drawn[-1 - tail]))
        return cls(value, max(min(low, value), limits[0]), min(max(high, value), limits[1]))


def ratio(above: Floats, below: Floats) -> Floats:
    """NaN where `below` is not positive."""
    return above / np.where(below > 0, below, np.nan)


def obstacle(values: Floats, quality: Floats) -> str:
    """Why a metric cannot be judged on these stimuli, if it cannot."""
    if values.size < MIN_STIMULI:
        return f"too few stimuli: {values.size}, and at least {MIN_STIMULI} are needed"
    for subject, numbers in (("the metric is", values), ("the scores are", quality)):
        if np.ptp(numbers) <= 1e-13 * np.abs(numbers).max():
            return f"{subject} constant"
    return ""
