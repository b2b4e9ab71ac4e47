"""Which pairs an observer is shown, and how long a session takes."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from math import comb

import numpy as np

from lfbench.subjective.categories import DSCS, category_key

PAIRED = DSCS[1:3]
"""The categories that get pairs unless a study says otherwise."""


@dataclass(frozen=True)
class Design:
    """One observer's session."""

    stimuli: Sequence[int]
    """How many each scene has, with its hidden reference if it has one."""
    categories: int = len(DSCS)
    paired: int = len(PAIRED)
    """How many of the categories get pairs."""
    cap: int | None = None
    """The most pairs, over all scenes."""
    extra_ratings: int = 0
    """Training trials and repeats."""
    rating_seconds: float = 15
    pair_seconds: float = 15
    """Both from the start of one trial to the start of the next."""


def expected_minutes(design: Design, pairs: float | None = None) -> float:
    """For one observer. Unless the number of `pairs` is known, every category is taken to be as likely as any."""
    if pairs is None:
        pairs = sum(comb(count, 2) for count in design.stimuli) * design.paired / design.categories**2
        pairs = pairs if design.cap is None else min(pairs, design.cap)
    return ((sum(design.stimuli) + design.extra_ratings) * design.rating_seconds + pairs * design.pair_seconds) / 60


def pairs_to_show(
    ratings: Mapping[tuple[str, str], str], paired: Collection[str], cap: int | None, seed: int
) -> list[tuple[str, str, str]]:
    """From one observer's category for each (scene, stimulus): pairs as (scene, a, b), in random order and sides.

    Only stimuli of one scene and one of the `paired` categories meet. Under a `cap`, each next pair is the one whose
    difference the earlier ones leave most in doubt, so that every stimulus is met before any is met often.
    """
    rng, wanted = np.random.default_rng(seed), set(map(category_key, paired))
    groups: dict[tuple[str, str], list[str]] = {}
    for (scene, stimulus), category in sorted(ratings.items()):
        if category_key(category) in wanted:
            groups.setdefault((scene, category_key(category)), []).append(stimulus)
    if cap is None or cap >= sum(comb(len(names), 2) for names in groups.values()):
        pairs = [(scene, a, b) for (scene, _), names in groups.items() for a, b in combinations(names, 2)]
    else:
        ranked = (_most_doubtful_first(scene, names, rng) for (scene, _), names in groups.items())
        pairs = [pair for _, pair in islice(heapq.merge(*ranked, reverse=True), cap)]
    shuffled = zip((pairs[place] for place in rng.permutation(len(pairs))), rng.random(len(pairs)), strict=True)
    return [(scene, a, b) if coin < 0.5 else (scene, b, a) for (scene, a, b), coin in shuffled]


def _most_doubtful_first(
    scene: str, names: list[str], rng: np.random.Generator
) -> Iterator[tuple[float, tuple[str, str, str]]]:
    """A greedy D-optimal design: scores start with a variance of 1, and a vote measures a difference with one of 3."""
    covariance = np.eye(len(names))
    first, second = np.triu_indices(len(names), 1)
    # Chance settles ties, so that different observers cover different pairs.
    bonus = rng.random(len(first)) * 1e-9
    for _ in range(len(first)):
        doubt = covariance[first, first] + covariance[second, second] - 2 * covariance[first, second] + bonus
        best = int(doubt.argmax())
        yield doubt[best], (scene, names[first[best]], names[second[best]])
        bonus[best] = -np.inf
        shift = covariance[first[best]] - covariance[second[best]]
        covariance -= np.outer(shift, shift) / (doubt[best] + 3)
