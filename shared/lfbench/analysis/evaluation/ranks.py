"""Spearman's and Kendall's correlations on many samples at once, each given by how often it holds each stimulus."""

import numpy as np
from numpy.typing import NDArray

from lfbench.analysis.evaluation.resampling import Floats, Labels, ratio


class Ranking:
    """The order of `values` in every sample. The scores' ranking serves all metrics."""

    def __init__(self, values: Floats, counts: Floats) -> None:
        distinct, self.places = np.unique(values, return_inverse=True)
        self.counts = counts
        order = np.argsort(self.places)
        tied = counts[order]
        if len(distinct) < len(values):
            tied = np.add.reduceat(tied, np.searchsorted(self.places[order], np.arange(len(distinct))))
        total = tied.sum(axis=0)
        # Mid-ranks less their mean. A stimulus that is drawn twice ties with itself.
        centred = np.cumsum(tied, axis=0) - (tied + total) / 2
        self.ranks: Floats = centred[self.places]
        self.squares: Floats = np.einsum("is,is,is->s", tied, centred, centred)
        self.untied: Floats = total**2 - np.einsum("is,is->s", tied, tied)


def srcc(one: Ranking, other: Ranking) -> Floats:
    products = np.einsum("is,is,is->s", one.counts, one.ranks, other.ranks)
    return np.clip(ratio(products, np.sqrt(one.squares * other.squares)), -1, 1)


def srcc_of(values: Floats, quality: Floats, counts: Floats) -> Floats:
    return srcc(Ranking(values, counts), Ranking(quality, counts))


def krcc(one: Ranking, other: Ranking) -> Floats:
    """Tau-b. Concordant less discordant pairs is a quadratic form in the counts, which float32 holds exactly."""
    agreement = (_signs(one.places) * _signs(other.places)).astype(np.float32)
    balance = np.einsum("is,is->s", one.counts, agreement @ one.counts.astype(np.float32))
    return np.clip(ratio(balance, np.sqrt(one.untied * other.untied)), -1, 1)


def _signs(places: Labels) -> NDArray[np.int8]:
    return np.greater.outer(places, places).view(np.int8) - np.less.outer(places, places).view(np.int8)
