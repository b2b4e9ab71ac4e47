"""The contents of results.json."""

from typing import Any, Literal

from pydantic import Field

from lfbench.analysis.bd_table import BdRow
from lfbench.codecs.encoding import Encoding
from lfbench.jobs.packages import PackageInfo
from lfbench.jobs.records import Failure, Frozen
from lfbench.lightfield.geometry import Geometry, Index

UNVERIFIED = "unverified: its views came with the bitstream, and lfbench ran no decoder"
UNFINISHED = "not finished"


class MetricInfo(Frozen):
    id: str
    description: str
    variant: str
    unit: str
    higher_is_better: bool
    whole_field: bool = False


class SceneInfo(Frozen):
    name: str
    geometry: Geometry
    digest: str
    """A hash of the samples, whichever files they came in."""
    findings: tuple[str, ...]
    pictured_view: Index
    images: dict[str, str] = Field(exclude=True, default_factory=dict)


class PooledScore(Frozen):
    value: float | None
    per_view: list[list[float]] | None
    reason: str | None


class StimulusResult(Frozen):
    scene: str
    stimulus: str
    condition: str
    family: str
    codec: str
    settings: dict[str, Any]
    control: str
    """The knob that the condition set, or `bpp` for a target rate."""
    value: float
    step: int
    synthesis: str | None
    variants: list[str]
    """Of the codec, and of the synthesis method if there is one."""
    encoding: Encoding | None
    """With the encoder's wall time, CPU time and peak memory."""
    decode_seconds: float | None
    decode_cpu_seconds: float | None = None
    decode_peak_memory_bytes: int | None = None
    package: PackageInfo | None = None
    verified: bool = True
    """False if nothing shows that the scored views came from the counted bitstream."""
    synthesis_seconds: float | None
    digest: str | None
    """A hash of the samples that were scored."""
    scores: dict[str, PooledScore]
    failure: Failure | None
    images: dict[str, str] = Field(exclude=True, default_factory=dict)

    @property
    def bpp(self) -> float | None:
        """None until there is something to plot at that rate."""
        return self.encoding.bpp if self.encoding and self.scores else None

    @property
    def values(self) -> dict[str, float | None]:
        return {metric: score.value for metric, score in self.scores.items()}

    @property
    def note(self) -> str:
        """What a reader must know before using this row."""
        return "; ".join(filter(None, ["" if self.verified else UNVERIFIED, self.problem]))

    @property
    def problem(self) -> str:
        """A failure, a missed target, or that it is still to come."""
        if self.failure:
            return f"{self.failure.kind} failed: {self.failure.cause}"
        if not self.scores:
            return UNFINISHED
        return self.encoding.note if self.encoding else ""


class Results(Frozen):
    format_version: Literal[1] = 1
    anchor: str
    pooling: str
    metrics: list[MetricInfo]
    scenes: list[SceneInfo]
    stimuli: list[StimulusResult]
    bd: list[BdRow]
    bd_averages: list[BdRow]
    versions: dict[str, list[str]]
    """Of the tools and libraries that ran the jobs; more than one where stored jobs were reused across an upgrade."""

    @property
    def view_metrics(self) -> list[MetricInfo]:
        """Those that have a value for each view."""
        return [metric for metric in self.metrics if not metric.whole_field]

    @property
    def notes(self) -> list[str]:
        """Unfinished work, unverified conditions, failures, missed targets and undefined metrics."""
        waiting = sum(row.problem == UNFINISHED for row in self.stimuli)
        notes = (
            [f"{waiting} of {len(self.stimuli)} stimuli are not finished; these results are partial"] if waiting else []
        )
        notes += [f"{row.condition} is {UNVERIFIED}" for row in self.stimuli if not row.verified]
        notes += [
            f"{row.scene}, {row.stimulus}: {row.problem}" for row in self.stimuli if row.problem not in ("", UNFINISHED)
        ]
        notes += [f"{row.scene}: {s.reason}" for row in self.stimuli for s in row.scores.values() if s.reason]
        return list(dict.fromkeys(notes))
