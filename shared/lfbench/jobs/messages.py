"""Jobs: small typed messages that name their inputs by content and carry no pixels.

A job's key is the hash of the whole message, so a message holds all that affects the result and nothing else.
"""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from lfbench.analysis.evaluation.options import EvaluationOptions
from lfbench.codecs.external.packaged import Promise
from lfbench.codecs.recipe import Recipe
from lfbench.jobs.keys import content_key
from lfbench.jobs.records import Frozen, StoredField
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.subjective.options import ScaleOptions

SynthesisKind = Literal["interpolate", "reconstruct"]
Kind = Literal["encode", "decode", SynthesisKind, "score", "analyse"]
TableRole = Literal["votes", "stimuli", "scores", "metrics", "per_view"]


class _Job(Frozen):
    @cached_property
    def key(self) -> str:
        return content_key(self)


class EncodeJob(_Job):
    kind: Literal["encode"] = "encode"
    scene: StoredField
    step: int
    recipe: Recipe
    variant: str


class DecodeJob(_Job):
    kind: Literal["decode"] = "decode"
    bitstream: str
    """Its SHA-256."""
    geometry: Geometry
    """Of the field that was coded."""
    recipe: Recipe
    variant: str
    promise: Promise = Promise()


class SynthesisJob(_Job):
    kind: SynthesisKind
    sparse: StoredField
    method: str
    variant: str


class Missing(Frozen):
    """What one stimulus still lacks."""

    field: StoredField
    metrics: dict[str, str]
    """Each metric's variant, by id."""


class ScoreJob(_Job):
    """A batch of one scene's missing scores, and the stimuli's pictures."""

    kind: Literal["score"] = "score"
    reference: StoredField
    stimuli: tuple[Missing, ...]
    pictured_view: Index


class StoredTable(Frozen):
    role: TableRole
    name: str
    sha256: str


class AnalysisJob(_Job):
    """Votes to scale, metrics to evaluate, or both."""

    kind: Literal["analyse"] = "analyse"
    tables: tuple[StoredTable, ...]
    scale: ScaleOptions
    evaluation: EvaluationOptions
    version: str
    """Of lfbench."""


Job = Annotated[EncodeJob | DecodeJob | SynthesisJob | ScoreJob | AnalysisJob, Field(discriminator="kind")]
