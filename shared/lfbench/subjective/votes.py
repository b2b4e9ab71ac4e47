"""Votes as plain records, whatever table they came from."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Rating(NamedTuple):
    observer: str
    scene: str
    stimulus: str
    value: float


class PairVote(NamedTuple):
    observer: str
    scene: str
    a: str
    b: str
    share: float
    """How much of the vote went to `a`: 1, 0, or 0.5 for a tie."""


@dataclass(frozen=True)
class Votes:
    ratings: list[Rating] = field(default_factory=list)
    """Each observer's first rating of each stimulus."""
    pairs: list[PairVote] = field(default_factory=list)
    repeats: list[Rating] = field(default_factory=list)
    """Their later ratings, which only measure consistency."""
    higher_is_better: bool = True
    same: float | None = None
    """The rating that means no difference from the reference, on a scale that has one."""
    labs: dict[str, str] = field(default_factory=dict)
    """By observer, where it is known."""
    simulated: bool = False
    notes: list[str] = field(default_factory=list)
    """How the tables were read."""

    @property
    def observers(self) -> list[str]:
        return sorted({vote.observer for vote in self.ratings} | {vote.observer for vote in self.pairs})

    @property
    def stimuli(self) -> set[str]:
        return {vote.stimulus for vote in self.ratings} | {name for vote in self.pairs for name in (vote.a, vote.b)}

    def of(self, observers: Collection[str]) -> "Votes":
        kept = set(observers)
        return replace(
            self,
            ratings=[vote for vote in self.ratings if vote.observer in kept],
            pairs=[vote for vote in self.pairs if vote.observer in kept],
            repeats=[vote for vote in self.repeats if vote.observer in kept],
        )

    def by_scene(self) -> dict[str, "Votes"]:
        """In order of name, so that the order of rows changes no result."""
        names = {vote.scene for vote in self.ratings} | {vote.scene for vote in self.pairs}
        scenes = {name: replace(self, ratings=[], pairs=[], repeats=[]) for name in sorted(names)}
        for rating in self.ratings:
            scenes[rating.scene].ratings.append(rating)
        for pair in self.pairs:
            scenes[pair.scene].pairs.append(pair)
        return scenes
