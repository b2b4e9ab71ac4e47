"""95 % intervals."""

import numpy as np
from scipy.special import ndtri, stdtrit

from lfbench.subjective.arrays import Floats


def student(count: Floats | int) -> Floats:
    """The half-width of the interval of a mean of `count` values, in standard errors; NaN for one value."""
    return np.asarray(stdtrit(count - 1.0, 0.975))


def resampled_interval(estimate: Floats, resamples: Floats, observers: int) -> tuple[Floats, Floats]:
    """Percentiles, widened about the estimate by what they lack for the mean of so few observers."""
    widening = np.sqrt(observers / (observers - 1)) * student(observers) / ndtri(0.975)
    low, high = np.quantile(resamples, [0.025, 0.975], axis=0)
    return estimate + widening * np.minimum(low - estimate, 0), estimate + widening * np.maximum(high - estimate, 0)
