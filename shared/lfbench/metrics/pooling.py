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
        return float(self.pool_rows(np.asarray(per_view, np.float64).reshape(1, -1), metric)[0])

    def pool_rows(self, values: NDArray[np.float64], metric: MetricSpec) -> NDArray[np.float64]:
        """One value for each row, which holds the views of one light field."""
        if self.method == "minkowski":
            return _minkowski(values, self.parameter, metric)
        if self.method == "worst":
            # In floating point 7 % of 100 is a little over 7, which would round up to 8 views.
            count = math.ceil(Fraction(str(self.parameter)) * values.shape[1] / 100)
            values = np.sort(values)[:, :count] if metric.higher_is_better else np.sort(values)[:, -count:]
        return np.asarray(values.mean(axis=1))


def _minkowski(values: NDArray[np.float64], power: float, metric: MetricSpec) -> NDArray[np.float64]:
    """The power mean of the distortion, mapped back to the metric's scale."""
    if metric.scale == "decibel":
        return -10 * np.log10(_power_mean(10 ** (-values / 10), power))
    if metric.scale == "similarity":
        return metric.best - _power_mean(np.maximum(metric.best - values, 0), power)
    return _power_mean(np.maximum(values, 0), power)


def _power_mean(distortion: NDArray[np.float64], power: float) -> NDArray[np.float64]:
    """Each row's (mean d^p)^(1/p), taken relative to its largest d so that a high power cannot underflow."""
    largest = distortion.max(axis=1)
    relative = distortion / np.where(largest, largest, 1)[:, None]
    return np.asarray(largest * np.mean(relative**power, axis=1) ** (1 / power))
