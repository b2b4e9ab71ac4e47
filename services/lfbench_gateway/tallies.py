"""Progress as counts of stimuli, named like `encode.finished`. A submission's are the sum of its batches'."""

from collections import Counter
from collections.abc import Iterable

from lfbench.jobs.survey import Standing

WHOLE = "stimuli"


def tally(standings: Iterable[Standing]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for standing in standings:
        counts.update(f"{stage}.total" for stage in (WHOLE, *standing.stages))
        counts.update(f"{stage}.finished" for stage in standing.finished_stages)
        if standing.scored:
            counts[f"{WHOLE}.finished"] += 1
        elif standing.job and standing.failure:
            counts.update((f"{WHOLE}.failed", f"{standing.job.kind}.failed"))
        elif standing.job:
            counts[f"{standing.job.kind}.open"] += 1
    return dict(counts)


def remaining(counts: dict[str, int]) -> int:
    return counts[f"{WHOLE}.total"] - counts.get(f"{WHOLE}.finished", 0) - counts.get(f"{WHOLE}.failed", 0)
