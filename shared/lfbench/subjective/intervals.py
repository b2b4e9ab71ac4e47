"""95 % intervals from resampled observers."""

import numpy as np

from lfbench.analysis.intervals import widening
from lfbench.subjective.arrays import Floats


def resampled_interval(estimate: Floats, resamples: Floats, observers: int) -> tuple[Floats, Floats]:
    """Percentiles, widened about the estimate."""
    low, high = widening(observers) * (np.quantile(resamples, [0.025, 0.975], axis=0) - estimate)
    return estimate + np.minimum(low, 0), estimate + np.maximum(high, 0)
