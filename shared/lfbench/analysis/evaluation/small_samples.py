"""Intervals from theory, for what resamples of a few stimuli cannot show: an error larger than any that was seen."""

import numpy as np
from scipy.special import betaincinv, chdtri, ndtr

from lfbench.analysis.evaluation.resampling import Estimate, Floats

_TAILS = np.array([0.025, 0.975])


def at_least(estimate: Estimate, ends: Floats) -> Estimate:
    """With an interval that holds `ends` too, if it has one."""
    if estimate.low is None or estimate.high is None:
        return estimate
    return Estimate(estimate.value, min(estimate.low, float(ends[0])), max(estimate.high, float(ends[1])))


def deviation_ends(squares: float, freedom: int) -> Floats:
    """The chi-squared interval of the deviation of normal errors, whose squares sum to `squares`."""
    return np.asarray(np.sqrt(squares / chdtri(freedom, _TAILS)))


def excess_ends(excess: float, squares: float, freedom: int, half_widths: Floats) -> Floats:
    """RMSE*, moved as far as that of normal errors moves between their deviation and the ends of its interval."""
    deviations = np.r_[np.sqrt(squares / freedom), deviation_ends(squares, freedom)]
    z = np.minimum(half_widths[:, None] / np.maximum(deviations, 1e-100), 30)
    shares = 2 * ((1 + z**2) * ndtr(-z) - z * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))
    expected = deviations * np.sqrt(shares.mean(axis=0))
    return np.asarray(np.maximum(excess + expected[1:] - expected[0], 0))


def share_ends(share: float, count: int) -> Floats:
    """Jeffreys' interval, which has a width even at 0 and 1."""
    return np.asarray(betaincinv(share * count + 0.5, (1 - share) * count + 0.5, _TAILS))
