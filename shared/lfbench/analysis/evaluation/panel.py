"""The subjective side of an evaluation: stimuli and their quality, with all that the metrics share."""

from dataclasses import dataclass
from functools import cached_property

from lfbench.analysis.evaluation.ranks import Ranking
from lfbench.analysis.evaluation.resampling import Draws, Floats, Labels, Mask


@dataclass(frozen=True)
class Panel:
    quality: Floats
    """The scores, negated if lower ones are better."""
    bounds: Floats | None
    """Two rows: the ends of each quality's 95 % interval, NaN where it has none."""
    scenes: Labels
    draws: Draws

    def only(self, kept: Mask) -> "Panel":
        if kept.all():
            return self
        bounds = None if self.bounds is None else self.bounds[:, kept]
        return Panel(self.quality[kept], bounds, self.scenes[kept], self.draws.only(kept))

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.quality, self.draws.counts)
