"""One value for a light field from its views' values."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lfbench.errors import InputError, unknown
from lfbench.metrics.spec import MetricSpec

_DEFAULT_PARAMETERS = {"mean": 0.0, "minkowski": 4.0, "worst": 10.0}


@dataclass(frozen=True)
class Pooling:
    method: str
    parameter: float

    @classmethod
    def parse(cls, name: str) -> "Pooling":
        """From `mean`, `minkowski:P` (P is 4 if left out) or `worst:X` (X per cent, 10 if left out)."""
        method, colon, given = (part.strip() for part in name.lower().partition(":"))
        if method not in _DEFAULT_PARAMETERS:
            raise unknown("pooling", method, _DEFAULT_PARAMETERS)
        if not colon:
            return cls(method, _DEFAULT_PARAMETERS[method])
        if method == "mean":
            raise InputError(f"pooling {name!r}: mean takes no parameter")
        try:
            parameter = float(given.removesuffix("%"))
        except ValueError:
            parameter = math.nan
        if not 0 < parameter <= 100:
            raise InputError(f"pooling {name!r}: the parameter must be a number above 0 and at most 100")
        return cls(method, parameter)

    def __str__(self) -> str:
        return self.method if self.method == "mean" else f"{self.method}:{self.parameter:.12g}"

    def pool(self, per_view: ArrayLike, metric: MetricSpec) -> float:
        values = np.asarray(per_view, np.float64).ravel()
        if self.method == "minkowski":
            return _minkowski(values, self.parameter, metric)
        if self.method == "worst":
            # In floating point 7 % of 100 is a little over 7, which would round up to 8 views.
            count = math.ceil(Fraction(str(self.parameter)) * values.size / 100)
            values = np.sort(values)[:count] if metric.higher_is_better else np.sort(values)[-count:]
        return float(values.mean())


def _minkowski(values: NDArray[np.float64], power: float, metric: MetricSpec) -> float:
    """The power mean of the distortion, mapped back to the metric's scale."""
    if metric.scale == "decibel":
        return -10 * math.log10(_power_mean(10 ** (-values / 10), power))
    if metric.scale == "similarity":
        return 1 - _power_mean(np.maximum(1 - values, 0), power)
    return _power_mean(np.maximum(values, 0), power)


def _power_mean(distortion: NDArray[np.float64], power: float) -> float:
    """(mean d^p)^(1/p), taken relative to the largest d so that a high power cannot underflow."""
    largest = distortion.max()
    return float(largest * np.mean((distortion / largest) ** power) ** (1 / power)) if largest else 0.0
