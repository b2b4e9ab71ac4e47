"""Cross-distortion residuals: a curve fitted on one family, applied to the others."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lfbench.analysis.evaluation.logistic import Curve, refits
from lfbench.analysis.evaluation.panel import Panel
from lfbench.analysis.evaluation.resampling import Estimate, Floats, Mask, ratio


@dataclass(frozen=True)
class Bias:
    stimuli: int
    bias: Estimate | None = None
    """The mean of predicted less subjective quality: positive where the metric misses damage."""
    rmse: float | None = None
    extrapolated: int | None = None
    """How many of the stimuli lie outside the values that the curve was fitted on."""
    note: str = ""


def residuals(curve: Curve, values: Floats, quality: Floats) -> Floats:
    return _held(curve(values), quality) - quality


def family_biases(
    curve: Curve, values: Floats, panel: Panel, fitted: Mask, families: Mapping[str, Mask]
) -> dict[str, Bias]:
    """For `curve`, which was fitted on the stimuli `fitted`. The intervals include the curve's own uncertainty."""
    present = np.isfinite(values)
    known, others = fitted & present, ~fitted & present
    counts = panel.draws.counts
    predictions, _ = refits(curve, values[known], panel.quality[known], counts[known], values[others])
    errors = _held(predictions[known.sum() :], panel.quality) - panel.quality[others, None]
    outside = (values < values[known].min()) | (values > values[known].max())

    def bias(members: Mask) -> Bias:
        if not members.any():
            return Bias(0, note="the metric has no values on this family")
        own, draws = errors[members[others]], panel.draws.only(members)
        means = ratio(np.einsum("is,is->s", draws.counts, own), draws.counts.sum(axis=0))
        estimate, beyond = Estimate.of(means, draws), int(outside[members].sum())
        note = "too few stimuli for an interval" if estimate.low is None else ""
        return Bias(len(own), estimate, float(np.sqrt(np.mean(own[:, 0] ** 2))), beyond, note)

    return {family: bias(members & others) for family, members in families.items()}


def _held(predictions: Floats, quality: Floats) -> Floats:
    """Within half the scores' range of them, since a curve's tail grows exponentially beyond its data."""
    margin = np.ptp(quality) / 2
    return np.asarray(np.clip(predictions, quality.min() - margin, quality.max() + margin))
