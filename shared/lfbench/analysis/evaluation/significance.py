"""Whether two metrics' SRCCs differ, by a bootstrap in which both see the same resamples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import stdtr

from lfbench.analysis.evaluation.panel import Panel
from lfbench.analysis.evaluation.ranks import srcc_of
from lfbench.analysis.evaluation.resampling import Estimate, Floats, obstacle

_HIGHEST = 0.9999
"""Fisher's z of 1 is infinite."""


@dataclass(frozen=True)
class Contender:
    values: Floats
    srcc_samples: Floats | None = None
    """On the stimuli that it has values for, if that has been worked out."""


@dataclass(frozen=True)
class Comparison:
    stimuli: int
    """Those that both have values for."""
    difference: Estimate | None = None
    """The first's SRCC less the second's."""
    p: float | None = None
    p_corrected: float | None = None
    significant: bool | None = None
    note: str = ""


def compare_all(contenders: Mapping[str, Contender], panel: Panel, alpha: float) -> dict[tuple[str, str], Comparison]:
    pairs = list(combinations(contenders, 2))
    found = [compare(contenders[one], contenders[other], panel) for one, other in pairs]
    return dict(zip(pairs, corrected(found, alpha), strict=True))


def compare(one: Contender, other: Contender, panel: Panel) -> Comparison:
    """A t test of the difference in Fisher's z, whose standard error is the bootstrap's.

    Counting resamples instead could not give a p below 1 / resamples, which no correction for many pairs would pass.
    """
    shared = np.isfinite(one.values) & np.isfinite(other.values)
    panel = panel.only(shared)
    samples = []
    for contender in (one, other):
        values = contender.values[shared]
        if contender.srcc_samples is not None and values.size == np.isfinite(contender.values).sum():
            samples.append(contender.srcc_samples)
        elif reason := obstacle(values, panel.quality):
            return Comparison(values.size, note=reason)
        else:
            samples.append(srcc_of(values, panel.quality, panel.draws.counts))
    difference = Estimate.of(samples[0] - samples[1], panel.draws, (-2, 2))
    if difference.low is None:
        return Comparison(panel.quality.size, difference, note="no test: most resamples have no value")
    z = np.subtract(*np.arctanh(np.clip(samples, -_HIGHEST, _HIGHEST)))
    units = panel.draws.unit_count
    error = z[1:][np.isfinite(z[1:])].std() * np.sqrt(units / (units - 1))
    return Comparison(panel.quality.size, difference, float(2 * stdtr(units - 1, -abs(z[0]) / max(error, 1e-12))))


def corrected(comparisons: Sequence[Comparison], alpha: float) -> list[Comparison]:
    """By Holm's method, under which the chance of any false difference among them is at most `alpha`."""
    result = list(comparisons)
    tested = sorted((comparison.p, index) for index, comparison in enumerate(comparisons) if comparison.p is not None)
    running = 0.0
    for place, (p, index) in enumerate(tested):
        running = min(1.0, max(running, p * (len(tested) - place)))
        result[index] = replace(result[index], p_corrected=running, significant=running < alpha)
    return result
