"""Protocols: the frozen terms on which submissions are judged."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from lfbench.api.common import Request, Slug
from lfbench.jobs.benchmark import MetricIds, PoolingName
from lfbench.jobs.conditions import Condition, Ladder, Method, Name, Tolerance
from lfbench.jobs.presets import with_preset
from lfbench.metrics.registry import DEFAULT_METRICS


def as_mapping(scenes: object) -> object:
    """A list of scenes' names stands for those scenes with no settings of their own."""
    return {str(name): None for name in scenes} if isinstance(scenes, list) else scenes


class ProtocolRequest(Request):
    name: Slug
    scenes: Annotated[dict[Slug, Ladder | None], BeforeValidator(as_mapping)] = Field(
        min_length=1, max_length=1000, description="Each scene's own target rates, or null. A list of names will do."
    )
    bpp: Ladder | None = Field(default=None, description="The target rates of scenes that have none of their own.")
    interpolators: dict[Slug, Method] = Field(
        default={}, description="By scene, the method of sparse conditions that name none; else flow."
    )
    tolerance: Tolerance = Field(default=0.02, description="How far from a target rate will do, as a share of it.")
    anchors: dict[Name, Condition] = Field(min_length=1, max_length=20, description="Run with every submission.")
    anchor: Name | None = Field(default=None, description="The one that BD-rates are taken against; else the first.")
    metrics: MetricIds = DEFAULT_METRICS
    pooling: PoolingName = "mean"

    @model_validator(mode="before")
    @classmethod
    def _over_preset(cls, document: object) -> object:
        return with_preset(document, "anchors")


class Protocol(BaseModel):
    name: str
    definition: ProtocolRequest
    created_at: datetime
