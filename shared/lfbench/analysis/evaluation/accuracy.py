"""How well one metric predicts the scores of one set of stimuli: the figures of ITU-T P.1401, with intervals."""

from dataclasses import dataclass, field

import numpy as np

from lfbench.analysis.evaluation.logistic import Curve, fit_logistic, refits
from lfbench.analysis.evaluation.panel import Panel
from lfbench.analysis.evaluation.ranks import Ranking, krcc, srcc
from lfbench.analysis.evaluation.resampling import Estimate, Floats, obstacle, ratio

FIGURES = ("srcc", "krcc", "plcc", "rmse", "rmse_star", "outlier_ratio")
CURVE_PARAMETERS = 4


@dataclass(frozen=True)
class Accuracy:
    stimuli: int
    figures: dict[str, Estimate] = field(default_factory=dict)
    """Those of FIGURES that exist."""
    curve: Curve | None = None
    srcc_samples: Floats | None = None
    note: str = ""


def accuracy(values: Floats, panel: Panel) -> Accuracy:
    """For `values` that should rise with quality, and are NaN where missing. All correlations keep their sign."""
    present = np.isfinite(values)
    values, panel = values[present], panel.only(present)
    if reason := obstacle(values, panel.quality):
        return Accuracy(values.size, note=reason)
    counts = panel.draws.counts
    ranking = Ranking(values, counts)
    curve = fit_logistic(values, panel.quality)
    predictions, signs = refits(curve, values, panel.quality, counts, values[:0])
    total = counts.sum(axis=0)
    centred = panel.quality - panel.quality.mean()
    spread = centred**2 @ counts - ratio((centred @ counts) ** 2, total)
    errors = predictions - panel.quality[:, None]
    # A fit shrinks the errors' variance by (N - 4) / N, and a refit to a resample does so again. Undoing both centres
    # the intervals on the error to expect of the true curve.
    errors[:, 1:] *= values.size / (values.size - CURVE_PARAMETERS)
    squares = _squares(errors, counts)
    samples = {
        "srcc": srcc(ranking, panel.ranking),
        "krcc": krcc(ranking, panel.ranking),
        # For a least-squares offset and gain, Pearson's r is the root of the share of variance explained.
        "plcc": signs * np.sqrt(np.clip(1 - ratio(squares, spread * (panel.ranking.untied > 0)), 0, 1)),
        "rmse": np.sqrt(ratio(squares, total)),
    }
    notes = ["runs against its direction here"] if samples["srcc"][0] < 0 else []
    if panel.bounds is None or np.isnan(panel.bounds).any():
        notes.append("no RMSE* or outlier ratio: they need an interval for every score")
    else:
        excess = errors - np.clip(errors, *(panel.bounds - panel.quality)[:, :, None])
        freedom = np.concatenate([total[:1] - CURVE_PARAMETERS, total[1:]])
        samples["rmse_star"] = np.sqrt(ratio(_squares(excess, counts), freedom))
        samples["outlier_ratio"] = ratio(np.einsum("is,is->s", counts, excess != 0), total)
    figures = {name: Estimate.of(drawn, panel.draws) for name, drawn in samples.items()}
    if any(figure.low is None for figure in figures.values()):
        notes.append("no interval where most resamples have no value")
    return Accuracy(values.size, figures, curve, samples["srcc"], "; ".join(notes))


def _squares(errors: Floats, counts: Floats) -> Floats:
    return np.asarray(np.einsum("is,is,is->s", counts, errors, errors))
