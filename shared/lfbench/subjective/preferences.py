"""Who preferred what, kept by observer, so that a resample of observers is a weighted sum."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from lfbench.errors import InputError
from lfbench.subjective.arrays import Floats, Indices
from lfbench.subjective.scene import Scene

MAX_COMPARISONS = 20_000_000

_Outcomes = tuple[Indices, Floats]
"""Pairs as `first * stimuli + second`, with first < second, and the share of each vote that went to the first."""


@dataclass(frozen=True)
class Preferences:
    size: int
    first: Indices
    second: Indices
    """With `first`, the pairs that anyone compared."""
    wins: csr_array
    losses: csr_array
    """Of each pair's first stimulus: observers by pairs."""

    def counts(self, weights: Floats) -> tuple[Floats, Floats]:
        """Wins and losses, for each row of observer weights."""
        return np.ascontiguousarray(weights @ self.wins), np.ascontiguousarray(weights @ self.losses)

    def rivals(self, wins: Floats, losses: Floats) -> NDArray[np.int32]:
        """For each row of counts, labels that stimuli share if each has beaten the other, at least by way of others.

        Between two such groups the votes are unanimous, and the likelihood has no finite maximum.
        """
        offsets = self.size * np.arange(len(wins))[:, None]
        first, second, won, lost = self.first + offsets, self.second + offsets, wins > 0, losses > 0
        winners, losers = np.r_[first[won], second[lost]], np.r_[second[won], first[lost]]
        return components(winners, losers, self.size * len(wins), strong=True).reshape(-1, self.size)


def components(starts: Indices, ends: Indices, size: int, *, strong: bool = False) -> NDArray[np.int32]:
    graph = coo_array((np.ones(len(starts)), (starts, ends)), shape=(size, size))
    return connected_components(graph, connection="strong" if strong else "weak")[1]


def pair_preferences(scene: Scene) -> Preferences:
    """The pair votes alone."""
    return _gathered(list(_pair_votes(scene)), len(scene.stimuli))


def counted_preferences(scene: Scene) -> tuple[Preferences, int]:
    """Ratings and pair votes by the counting rule, and how many pair votes the observer's own ratings overrule.

    Different categories are a win for the better. The same category takes the pair votes, or else half a win each.
    """
    if (comparisons := int((np.bincount(scene.rater) ** 2).sum()) // 2) > MAX_COMPARISONS:
        raise InputError(
            f"the ratings give {comparisons:,} comparisons, over the limit of {MAX_COMPARISONS:,}; use --model joint"
        )
    size, outcomes, overruled = len(scene.stimuli), [], 0
    for rows, (voted, shares) in zip(_by_observer(scene.rater, scene), _pair_votes(scene), strict=True):
        ratings = np.full(size, np.nan)
        ratings[scene.rated[rows]] = scene.rating[rows]
        counts = ~(np.abs(ratings[voted // size] - ratings[voted % size]) > 0)
        overruled += int((~counts).sum())
        rated = np.sort(scene.rated[rows])
        first, second = (rated[side] for side in np.triu_indices(len(rated), 1))
        pairs, derived = first * size + second, (1 + np.sign(ratings[first] - ratings[second])) / 2
        unvoted = ~np.isin(pairs, voted[counts], kind="table")
        outcomes.append((np.r_[pairs[unvoted], voted[counts]], np.r_[derived[unvoted], shares[counts]]))
    return _gathered(outcomes, size), overruled


def _by_observer(observer: Indices, scene: Scene) -> list[Indices]:
    return np.split(np.argsort(observer), np.bincount(observer, minlength=len(scene.observers)).cumsum()[:-1])


def _pair_votes(scene: Scene) -> Iterator[_Outcomes]:
    pairs = np.minimum(scene.a, scene.b) * len(scene.stimuli) + np.maximum(scene.a, scene.b)
    shares = np.where(scene.a < scene.b, scene.share, 1 - scene.share)
    return ((pairs[rows], shares[rows]) for rows in _by_observer(scene.voter, scene))


def _gathered(outcomes: list[_Outcomes], size: int) -> Preferences:
    pairs = np.concatenate([pairs for pairs, _ in outcomes], dtype=np.int32)
    shares, compared = np.concatenate([won for _, won in outcomes]), np.zeros(size * size, bool)
    compared[pairs] = True
    columns = (compared.cumsum(dtype=np.int32) - 1)[pairs]
    starts = np.cumsum([0, *(len(pairs) for pairs, _ in outcomes)], dtype=np.int32)
    first, second = np.divmod(np.flatnonzero(compared), size)
    wins, losses = (csr_array((part, columns, starts), (len(outcomes), len(first))) for part in (shares, 1 - shares))
    return Preferences(size, first, second, wins, losses)
