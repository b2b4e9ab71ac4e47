"""Which pooling suits a metric, judged on scenes that had no part in choosing it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from lfbench.analysis.evaluation.panel import Panel
from lfbench.analysis.evaluation.ranks import Ranking, srcc_of
from lfbench.analysis.evaluation.resampling import Floats, obstacle
from lfbench.analysis.evaluation.significance import Comparison, Contender, compare


@dataclass(frozen=True)
class PoolingChoice:
    gain: Comparison
    """The held-out SRCC against that of the first pooling. Its note says why anything is missing."""
    baseline_srcc: float | None = None
    best: str | None = None
    best_srcc: float | None = None
    """On the stimuli that chose it, and so too high."""
    held_out_srcc: float | None = None
    chosen: dict[str, int] = field(default_factory=dict)
    """For how many held-out scenes the others chose each pooling."""


def choose_pooling(pooled: Mapping[str, Floats], panel: Panel) -> PoolingChoice:
    """Leave one scene out, choose on the others, and give the scene's stimuli their ranks under that pooling.

    Ranks put the poolings on one scale, and use no scores. Of equally good poolings the earliest is chosen.
    """
    names = list(pooled)
    present = np.isfinite(pooled[names[0]])
    table, panel = np.array([pooled[name][present] for name in names]), panel.only(present)
    if reason := obstacle(table[0], panel.quality):
        return PoolingChoice(Comparison(table.shape[1], note=reason))
    scenes, scene_of = np.unique(panel.scenes, return_inverse=True)
    # A sample with every scene, then one without each.
    folds = np.not_equal.outer(scene_of, np.arange(-1, len(scenes))).astype(np.float64)
    srccs = np.array([srcc_of(values, panel.quality, folds) for values in table])
    best, *picks = np.argmax(np.nan_to_num(srccs, nan=-2).round(12), axis=0)
    on_all = float(srccs[0, 0]), names[best], float(srccs[best, 0])
    if len(scenes) < 2:
        return PoolingChoice(Comparison(table.shape[1], note="no held-out SRCC: it needs two scenes"), *on_all)
    ranks = np.array([Ranking(values, folds[:, :1]).ranks[:, 0] for values in table])
    held_out = ranks[np.array(picks)[scene_of], np.arange(table.shape[1])]
    gain = compare(Contender(held_out), Contender(table[0]), panel)
    held_out_srcc = on_all[0] + gain.difference.value if gain.difference else None
    return PoolingChoice(gain, *on_all, held_out_srcc, dict(Counter(names[pick] for pick in picks).most_common()))
