"""Local resolving power: whether a metric orders two stimuli of one scene as people do (Krasula et al., 2016)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lfbench.analysis.evaluation.panel import Panel
from lfbench.analysis.evaluation.resampling import Floats, Labels


@dataclass(frozen=True)
class Krasula:
    different_pairs: int | None = None
    similar_pairs: int | None = None
    auc_different: float | None = None
    """How well the size of the metric's difference tells different pairs from similar ones."""
    auc_better: float | None = None
    """How well its sign and size tell the better of a different pair from the worse."""
    c0: float | None = None
    """The share of different pairs that it orders rightly."""
    note: str = ""


def krasula(different: Floats, similar: Floats) -> Krasula:
    """From a metric's differences: better less worse for the `different` pairs, in any order for the `similar`."""
    if not different.size:
        return Krasula(0, similar.size, note="no Krasula figures: no two stimuli of a scene differ significantly")
    return Krasula(
        different.size,
        similar.size,
        _auc(np.abs(different), np.abs(similar)) if similar.size else None,
        _auc(different, -different),
        float(np.mean(different > 0)),
        "" if similar.size else "no AUC of different against similar: no pair is similar",
    )


def _auc(positives: Floats, negatives: Floats) -> float:
    """The chance that a positive is above a negative, with half for a tie."""
    positives, negatives = np.sort(positives), np.sort(negatives)
    below = np.searchsorted(negatives, positives, "left").sum() + np.searchsorted(negatives, positives, "right").sum()
    return float(below / (2 * positives.size * negatives.size))


class Pairs:
    """All unordered pairs within a scene, the better stimulus first."""

    def __init__(self, panel: Panel, least_difference: float | None = None) -> None:
        self.better, self.worse = _within_scenes(panel.quality, panel.scenes)
        # Rounded, so that 4.3 - 3.8 and 1.5 - 1.0 fall on one side of an edge at 0.5.
        self.gaps = np.round(panel.quality[self.better] - panel.quality[self.worse], 12)
        self.needed: Floats | None = None
        """The gap beyond which a pair is different; NaN where that is not known."""
        if least_difference is not None:
            self.needed = np.full(self.gaps.size, np.nextafter(least_difference, 0))
        elif panel.bounds is not None:
            half = (panel.bounds[1] - panel.bounds[0]) / 2
            self.needed = np.hypot(half[self.better], half[self.worse])

    def fifths(self) -> list[float]:
        """Edges, to two digits, that split the pairs into five groups of about one size."""
        gaps = self.gaps[self.gaps > 0]
        return sorted({float(f"{edge:.2g}") for edge in np.quantile(gaps, [0.2, 0.4, 0.6, 0.8])}) if gaps.size else []

    def krasula(self, values: Floats) -> Krasula:
        if self.needed is None:
            return Krasula(note="no Krasula figures: they need the scores' intervals, or --least-difference")
        differences = values[self.better] - values[self.worse]
        present = np.isfinite(differences)
        return krasula(*(differences[present & kind] for kind in (self.gaps > self.needed, self.gaps <= self.needed)))

    def agreement(self, values: Floats, edges: Sequence[float]) -> list[tuple[int, float | None]]:
        """From 0 and from each edge on: the pairs, and the share ordered as people do. A metric's tie counts half."""
        differences = values[self.better] - values[self.worse]
        usable = np.isfinite(differences) & (self.gaps > 0)
        bins = np.searchsorted(edges, self.gaps[usable], "right")
        pairs = np.bincount(bins, minlength=len(edges) + 1)
        right = np.bincount(bins, (1 + np.sign(differences[usable])) / 2, len(edges) + 1)
        return [(int(count), float(won / count) if count else None) for count, won in zip(pairs, right, strict=True)]


def _within_scenes(quality: Floats, scenes: Labels) -> tuple[Labels, Labels]:
    order = np.argsort(-quality, kind="stable")
    first, second = np.nonzero(np.triu(np.equal.outer(scenes[order], scenes[order]), 1))
    return order[first], order[second]
