"""What the 95 % intervals of scaling and of evaluation share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

NORMAL_95 = float(ndtri(0.975))


def student(count: NDArray[np.floating[Any]] | int) -> NDArray[np.float64]:
    """The half-width of the interval of a mean of `count` values, in standard errors; NaN for one value."""
    return np.asarray(stdtrit(count - 1.0, 0.975))


def widening(units: int) -> float:
    """The factor by which a bootstrap's percentiles fall short of Student's interval for the mean of so few units."""
    return float(np.sqrt(units / (units - 1)) * student(units) / NORMAL_95)
