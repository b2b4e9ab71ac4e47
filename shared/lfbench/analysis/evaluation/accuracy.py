"""How well one metric predicts the scores of one set of stimuli: the figures of ITU-T P.1401, with intervals."""

from dataclasses import dataclass, field

import numpy as np

from lfbench.analysis.evaluation.logistic import Curve, fit_logistic, refits
from lfbench.analysis.evaluation.panel import Panel
from lfbench.analysis.evaluation.ranks import Ranking, krcc, srcc
from lfbench.analysis.evaluation.resampling import Estimate, Floats, obstacle, ratio
from lfbench.analysis.evaluation.small_samples import at_least, deviation_ends, excess_ends, share_ends

FIGURES = ("srcc", "krcc", "plcc", "rmse", "rmse_star", "outlier_ratio")
CURVE_PARAMETERS = 4
_CORRELATIONS = FIGURES[:3]
_NOT_NEGATIVE = (0.0, np.inf)
_LIMITS = dict.fromkeys(_CORRELATIONS, (-1.0, 1.0)) | {"outlier_ratio": (0.0, 1.0)}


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
    figures = _estimates(samples, float(squares[0]), panel)
    if any(figure.low is None for figure in figures.values()):
        notes.append("no interval where most resamples have no value, or all have the same")
    return Accuracy(values.size, figures, curve, samples["srcc"], "; ".join(notes))


def _estimates(samples: dict[str, Floats], squares: float, panel: Panel) -> dict[str, Estimate]:
    size, freedom = panel.quality.size, panel.quality.size - CURVE_PARAMETERS
    figures = {
        name: Estimate.of(drawn, panel.draws, _LIMITS.get(name, _NOT_NEGATIVE)) for name, drawn in samples.items()
    }
    ends = {"rmse": deviation_ends(squares, freedom)}
    if panel.bounds is not None and "rmse_star" in figures:
        half_widths = (panel.bounds[1] - panel.bounds[0]) / 2
        ends["rmse_star"] = excess_ends(figures["rmse_star"].value, squares, freedom, half_widths)
        ends["outlier_ratio"] = share_ends(figures["outlier_ratio"].value, size)
    for name in _CORRELATIONS:
        # Stimuli in perfect order are so in every resample, which is no proof that others would be.
        if (figures[name].high or 0) - (figures[name].low or 0) < 1e-9:
            figures[name] = Estimate(figures[name].value, None, None)
    return figures | {name: at_least(figures[name], pair) for name, pair in ends.items()}


def _squares(errors: Floats, counts: Floats) -> Floats:
    return np.asarray(np.einsum("is,is,is->s", counts, errors, errors))
