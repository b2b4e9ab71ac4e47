"""Simulated observers. Their votes show how the methods behave, and prove nothing about codecs or metrics."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import ndtr

from lfbench.analysis.simulated import SIMULATED, SIMULATED_COLUMN
from lfbench.analysis.tables import csv_text
from lfbench.subjective.categories import DSCS
from lfbench.subjective.design import PAIRED, pairs_to_show
from lfbench.subjective.options import REFERENCE
from lfbench.subjective.thurstone import JOD_SIGMA
from lfbench.subjective.votes import PairVote, Rating, Votes

Truth = Mapping[str, Mapping[str, float]]
"""Scores in JOD, by scene and stimulus."""


@dataclass(frozen=True)
class Panel:
    """How simulated observers vote, in JOD. The defaults are what the joint model assumes."""

    bias: float = 0.5
    noise: float = 1.05
    thresholds: tuple[float, float, float] = (-0.7, -2.2, -3.8)
    threshold_spread: float = 0
    """The deviation of each observer's own thresholds."""
    noise_spread: float = 0
    """The deviation of the logarithm of each observer's noise, in ratings and pairs alike."""
    lapses: float = 0
    """The share of votes that are given at random."""


MISFIT = Panel(noise=0.7, thresholds=(-0.5, -1.5, -3.2), threshold_spread=0.4, noise_spread=0.4, lapses=0.05)
"""Observers whom neither model describes."""


def simulate_votes(
    truth: Truth,
    observers: int,
    seed: int,
    *,
    hidden_reference: bool = True,
    paired: tuple[str, ...] = PAIRED,
    cap: int | None = None,
    panel: Panel | None = None,
) -> Votes:
    """A hybrid study: everyone rates every stimulus, then votes on their own pairs."""
    panel, rng = panel or Panel(), np.random.default_rng(seed)
    scores = _flat(truth, hidden_reference)
    ratings: list[Rating] = []
    pairs: list[PairVote] = []
    for observer in _names(observers):
        unsteadiness = float(np.exp(rng.normal(0, panel.noise_spread)))
        seen = rng.normal(list(scores.values()), panel.noise * unsteadiness) + rng.normal(0, panel.bias)
        places = (seen[:, None] < rng.normal(panel.thresholds, panel.threshold_spread)).sum(1)
        places = np.where(rng.random(len(seen)) < panel.lapses, rng.integers(len(DSCS), size=len(seen)), places)
        rated = dict(zip(scores, places.tolist(), strict=True))
        ratings += [Rating(observer, *key, len(DSCS) - place) for key, place in rated.items()]
        shown = pairs_to_show({key: DSCS[place] for key, place in rated.items()}, paired, cap, int(rng.integers(2**63)))
        pairs += _compare(observer, shown, scores, rng, unsteadiness, panel.lapses)
    return Votes(ratings, pairs, same=len(DSCS), simulated=True)


def simulate_full_comparison(truth: Truth, observers: int, seed: int) -> Votes:
    """Everyone votes once on every pair of a scene, the reference included."""
    scores, rng = _flat(truth, True), np.random.default_rng(seed)
    shown = [(scene, a, b) for scene in truth for a, b in combinations(sorted({*truth[scene], REFERENCE}), 2)]
    pairs = [vote for observer in _names(observers) for vote in _compare(observer, shown, scores, rng, 1, 0)]
    return Votes(pairs=pairs, simulated=True)


def random_truth(scenes: int, stimuli: int, seed: int) -> Truth:
    """Uniform from barely to badly impaired."""
    scores = np.random.default_rng(seed).uniform(-5, -0.1, (scenes, stimuli)).tolist()
    return {f"scene-{n}": {f"s{i:03}": q for i, q in enumerate(row, 1)} for n, row in enumerate(scores, 1)}


def simulated_tables(votes: Votes) -> dict[str, str]:
    """The CSV text of `simulate_votes` by file name. Every row says that it is simulated."""
    mark = {SIMULATED_COLUMN: SIMULATED}
    ratings = (vote._asdict() | mark | {"rating": DSCS[len(DSCS) - int(vote.value)]} for vote in votes.ratings)
    pairs = (vote._asdict() | mark | {"winner": vote.a if vote.share else vote.b} for vote in votes.pairs)
    tables = {"simulated-ratings.csv": csv_text(["observer", "scene", "stimulus", "rating", *mark], ratings)}
    if votes.pairs:
        tables["simulated-pairs.csv"] = csv_text(["observer", "scene", "a", "b", "winner", *mark], pairs)
    return tables


def _flat(truth: Truth, with_reference: bool) -> dict[tuple[str, str], float]:
    references = {(scene, REFERENCE): 0.0 for scene in truth if with_reference}
    return references | {(scene, name): q for scene in truth for name, q in truth[scene].items() if name != REFERENCE}


def _names(count: int) -> list[str]:
    return [f"{SIMULATED}-{number:03}" for number in range(1, count + 1)]


def _compare(
    observer: str,
    shown: list[tuple[str, str, str]],
    scores: dict[tuple[str, str], float],
    rng: np.random.Generator,
    unsteadiness: float,
    lapses: float,
) -> list[PairVote]:
    differences = np.array([scores[scene, a] - scores[scene, b] for scene, a, b in shown])
    won = rng.random(len(shown)) < lapses / 2 + (1 - lapses) * ndtr(differences / (JOD_SIGMA * unsteadiness))
    return [PairVote(observer, *pair, float(share)) for pair, share in zip(shown, won, strict=True)]
