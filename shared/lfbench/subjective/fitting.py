"""A scene's scale under either model, and the same again with its observers weighted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lfbench.errors import InputError
from lfbench.subjective.arrays import Floats, Indices
from lfbench.subjective.joint import JointModel
from lfbench.subjective.options import ScaleOptions
from lfbench.subjective.preferences import components, counted_preferences
from lfbench.subjective.scene import Scene, scene_arrays
from lfbench.subjective.thurstone import CaseV, log_likelihood
from lfbench.subjective.votes import Votes

_BATCH_CELLS = 120_000


class Unconnected(InputError):
    """The votes do not put all stimuli on one scale."""


class Model(Protocol):
    scores: Floats
    """In JOD, up to a constant."""
    cells: int
    """A measure of the time and memory of one fit."""

    def refit(self, weights: Floats, rng: np.random.Generator | None = None) -> Floats:
        """The scores for each row of observer weights; with `rng`, the prior's votes are drawn."""


@dataclass(frozen=True)
class Fit:
    scene: Scene
    model: Model
    unbounded: list[int]
    """The stimuli that unanimous votes part from the reference or the rest, so that the prior sets their distance."""
    overruled: int = 0
    """Pair votes that the counting rule does not use."""

    @property
    def scores(self) -> Floats:
        return self._anchored(self.model.scores)

    def resampled(self, count: int, rng: np.random.Generator) -> Floats:
        """The scores of `count` resamples of the observers."""
        observers = len(self.scene.observers)
        chances = np.full(observers, 1 / observers)
        return self._refit((rng.multinomial(observers, chances, len(rows)) * 1.0 for rows in self._batches(count)), rng)

    @cached_property
    def held_out(self) -> Floats:
        """`predict` for all of the scene's own pair votes."""
        return self.predict(self.scene, np.arange(len(self.scene.voter)))

    def predict(self, scene: Scene, votes: Indices) -> Floats:
        """The log-likelihood of these pair votes of `scene`, each on the scale of everyone but its voter."""
        observers = {name: place for place, name in enumerate(self.scene.observers)}
        stimuli = {name: place for place, name in enumerate(self.scene.stimuli)}
        voters, row = np.unique(scene.voter[votes], return_inverse=True)
        absent = np.array([observers.get(scene.observers[voter], -1) for voter in voters])
        scores = self._refit(
            (absent[rows, None] != np.arange(len(observers))) * 1.0 for rows in self._batches(len(absent))
        )
        column = np.array([stimuli.get(name, -1) for name in scene.stimuli])
        a, b = column[scene.a[votes]], column[scene.b[votes]]
        return log_likelihood(scores[row, a] - scores[row, b], scene.share[votes])

    def _batches(self, count: int) -> Iterator[Indices]:
        """Few enough at a time to stay in the processor's cache."""
        size = max(1, _BATCH_CELLS // self.model.cells)
        return (np.arange(start, min(start + size, count)) for start in range(0, count, size))

    def _refit(self, batches: Iterable[Floats], rng: np.random.Generator | None = None) -> Floats:
        np.empty(2**21)  # Once it has freed so large a block, glibc keeps smaller ones, and spares their page faults.
        return self._anchored(np.concatenate([self.model.refit(weights, rng) for weights in batches]))

    def _anchored(self, scores: Floats) -> Floats:
        reference = self.scene.reference
        return scores - (scores.mean(-1, keepdims=True) if reference is None else scores[..., [reference]])


def fit_scene(votes: Votes, options: ScaleOptions) -> Fit:
    """`votes` are those of one scene. Without ratings that differ, the two models are the same."""
    scene = scene_arrays(votes, options)
    if options.model == "joint" and len(np.unique(scene.rating)) > 1:
        # The thresholds are everyone's, so they tie all rated stimuli together.
        _check_connected(scene, np.r_[scene.a, scene.rated[1:]], np.r_[scene.b, scene.rated[:-1]], "")
        return Fit(scene, JointModel(scene), _unbounded(scene, _joint_rivals(scene)))
    pairs, overruled = counted_preferences(scene)
    advice = (
        ", or use --model joint, which compares different observers' ratings"
        if votes.ratings and options.model != "joint"
        else ""
    )
    _check_connected(scene, pairs.first, pairs.second, advice)
    labels = pairs.rivals(*pairs.counts(np.ones((1, len(scene.observers)))))[0]
    return Fit(scene, CaseV(pairs, prior=options.prior == "weak"), _unbounded(scene, labels), overruled)


def _joint_rivals(scene: Scene) -> NDArray[np.int32]:
    """As `Preferences.rivals`, with the thresholds as one more stimulus, which a rating beats or loses to."""
    won, lost = scene.rated[scene.rating > scene.rating.min()], scene.rated[scene.rating < scene.rating.max()]
    thresholds, to_a, to_b = len(scene.stimuli), scene.share > 0, scene.share < 1
    winners = np.r_[scene.a[to_a], scene.b[to_b], won, np.full(len(lost), thresholds)]
    losers = np.r_[scene.b[to_a], scene.a[to_b], np.full(len(won), thresholds), lost]
    return components(winners, losers, thresholds + 1, strong=True)[:-1]


def _unbounded(scene: Scene, rivals: NDArray[np.int32]) -> list[int]:
    sizes = np.bincount(rivals)
    if scene.reference is None and (sizes == sizes.max()).sum() > 1:
        return list(range(len(rivals)))
    main = sizes.argmax() if scene.reference is None else rivals[scene.reference]
    return [int(place) for place in np.flatnonzero(rivals != main)]


def _check_connected(scene: Scene, starts: Indices, ends: Indices, advice: str) -> None:
    groups: dict[int, list[str]] = {}
    for name, label in zip(scene.stimuli, components(starts, ends, len(scene.stimuli)), strict=True):
        groups.setdefault(label, []).append(name)
    if len(groups) > 1:
        listed = " and ".join(f"[{', '.join(names):.400}]" for names in list(groups.values())[:10])
        raise Unconnected(
            f"{len(groups)} groups of stimuli were never compared with each other: {listed}; "
            f"add votes that link them, or make each a scene of its own{advice}"
        )
