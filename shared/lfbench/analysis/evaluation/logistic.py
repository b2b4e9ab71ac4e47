"""The four-parameter logistic from a metric to quality: offset + gain / (1 + exp(-slope (x - centre))).

Offset and gain are solved in closed form for each shape (centre and slope). So any shape gives a monotonic curve, the
search is over two numbers only, and the straight line, which a logistic only approaches, is one more shape.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import leastsq
from scipy.special import expit

from lfbench.analysis.evaluation.resampling import Floats, ratio

_TAIL = 12.0
"""How far, in 1 / slope, the centre may lie outside the data. Further out the curve is the same exponential."""
_STEEPEST = 40.0
"""In 1 / interquartile range: steeper is a step."""
_STEPS = np.array([-0.8, -0.3, -0.1, 0.0, 0.1, 0.3, 0.8])


@dataclass(frozen=True)
class Curve:
    offset: float
    gain: float
    centre: float
    slope: float
    """0 for the straight line, offset + gain (x - centre)."""

    def __call__(self, values: Floats) -> Floats:
        shifted = values - self.centre
        return self.offset + self.gain * (expit(self.slope * shifted) if self.slope else shifted)

    def mirrored(self, across: int, up: int) -> "Curve":
        """The same curve for values multiplied by `across` and qualities by `up`, each 1 or -1."""
        gain = up * self.gain * (1 if self.slope else across)
        return Curve(up * self.offset, gain, across * self.centre, across * self.slope)


def fit_logistic(values: Floats, quality: Floats) -> Curve:
    """The least-squares curve, for values that are not all equal. It falls if the data does."""
    search = _Search(values)
    centred = quality - quality.mean()

    def errors(shape: Floats) -> Floats:
        centre, slope = search.bounded(shape[0], shape[1])
        curve = expit(slope * (values - centre))
        curve -= curve.sum() / curve.size
        return np.asarray(centred - curve * (curve @ centred / (curve @ curve + 1e-300)))

    places, steepness = search.grid(17, 10)
    start = np.argmax(np.abs(centred @ _standard(search.shapes(values, places, steepness), len(values))))
    # With full_output, stopping at maxfev is no warning: each step was still an improvement.
    found = leastsq(errors, [places[start], steepness[start]], full_output=True, ftol=1e-7, maxfev=120, factor=1)[0]
    centre, slope = map(float, search.bounded(found[0], found[1]))
    curves = (_scaled(values, quality, float(values.mean()), 0.0), _scaled(values, quality, centre, slope))
    return min(curves, key=lambda curve: float(np.sum((curve(values) - quality) ** 2)))


def refits(curve: Curve, values: Floats, quality: Floats, counts: Floats, beyond: Floats) -> tuple[Floats, Floats]:
    """The curve fitted anew to each sample: its predictions at `values` and then at `beyond`, and its gain's sign.

    A sample takes the best of some hundred shapes, most densely about `curve`, which three matrix products find for
    all samples together. The first sample keeps `curve` itself.
    """
    search = _Search(values)
    everywhere = np.concatenate([values, beyond])
    near = search.around(curve) if curve.slope else search.grid(3, 2)
    places, steepness = np.concatenate([search.grid(9, 6), near], axis=1)
    shapes = _standard(np.column_stack([everywhere, search.shapes(everywhere, places, steepness)]), len(values))
    known = shapes[: len(values)]
    shares = ratio(counts, counts.sum(axis=0)).T
    level = shares @ quality
    # In place from here on: these arrays, of samples x shapes and stimuli x samples, are most of an evaluation's time.
    means, variances = shares @ known, shares @ known**2
    variances -= means**2
    # The floor puts aside shapes that are flat on a sample, whose variance is rounding error.
    np.maximum(variances, 1e-12, out=variances)
    covariances = shares @ (known * (quality - quality.mean())[:, None])
    covariances -= means * (level - quality.mean())[:, None]
    explained = covariances**2
    explained /= variances
    best = np.arange(len(shares)), np.argmax(explained, axis=1)
    gains = covariances[best] / variances[best]
    predictions = shapes.take(best[1], axis=1)
    predictions *= gains
    predictions += level - gains * means[best]
    signs = np.sign(gains)
    predictions[:, 0], signs[0] = curve(everywhere), np.sign(curve.gain)
    return predictions, signs


class _Search:
    """Shapes in units of the data: the centre's place in interquartile ranges, and the log of the slope in those."""

    def __init__(self, values: Floats) -> None:
        self.sorted = np.sort(values)
        self.low, self.high = float(self.sorted[0]), float(self.sorted[-1])
        first, self.median, third = map(float, self.sorted[np.array([1, 2, 3]) * len(values) // 4])
        self.unit = third - first or self.high - self.low
        self.flattest = math.log(self.unit / (self.high - self.low))

    def bounded(self, places: Floats, steepness: Floats) -> tuple[Floats, Floats]:
        """The centres and the slopes."""
        slopes = np.exp(np.minimum(np.maximum(steepness, self.flattest - 4), math.log(_STEEPEST))) / self.unit
        centres, reach = self.median + places * self.unit, _TAIL / slopes
        return np.minimum(np.maximum(centres, self.low - reach), self.high + reach), slopes

    def grid(self, centres: int, slopes: int) -> Floats:
        """Places and steepnesses that cover the data, and the tails on both sides of it."""
        inside = self.sorted[np.linspace(0, len(self.sorted) - 1, centres - 2).round().astype(int)]
        reach = (self.high - self.low) / 2
        places = (np.array([self.low - reach, *inside, self.high + reach]) - self.median) / self.unit
        steepness = np.linspace(self.flattest + 0.5, np.log(_STEEPEST) - 0.5, slopes)
        return np.array([np.repeat(places, slopes), np.tile(steepness, centres)])

    def around(self, curve: Curve) -> Floats:
        steepness = np.log(curve.slope * self.unit)
        places = (curve.centre - self.median + _STEPS / curve.slope) / self.unit
        return np.array([np.repeat(places, len(_STEPS)), np.tile(steepness + 0.7 * _STEPS, len(_STEPS))])

    def shapes(self, values: Floats, places: Floats, steepness: Floats) -> Floats:
        """A column for each shape."""
        centres, slopes = self.bounded(places, steepness)
        return np.asarray(expit(slopes * (values[:, None] - centres)))


def _standard(shapes: Floats, known: int) -> Floats:
    """Columns with mean 0 and variance 1 on their first `known` rows."""
    return np.asarray((shapes - shapes[:known].mean(axis=0)) / (shapes[:known].std(axis=0) + 1e-300))


def _scaled(values: Floats, quality: Floats, centre: float, slope: float) -> Curve:
    shape = Curve(0, 1, centre, slope)(values)
    centred = shape - shape.mean()
    gain = float(centred @ (quality - quality.mean()) / (centred @ centred + 1e-300))
    return Curve(float(quality.mean() - gain * shape.mean()), gain, centre, slope)
