"""The benchmark file."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from lfbench.errors import about, unknown
from lfbench.jobs.conditions import DEFAULT_INTERPOLATOR, Condition, Ladder, Method, Name
from lfbench.jobs.presets import with_preset
from lfbench.jobs.yaml_file import relative_to_file
from lfbench.lightfield.options import ReadOptions
from lfbench.metrics.pooling import Pooling
from lfbench.metrics.registry import DEFAULT_METRICS, METRICS, metric_ids
from lfbench.synthesis.registry import SYNTHESISERS

FORMAT_VERSION = 1

MetricIds = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value),
    Field(min_length=1),
    AfterValidator(metric_ids),
]
PoolingName = Annotated[str, AfterValidator(lambda name: str(Pooling.parse(name)))]


class Scene(ReadOptions):
    path: str = Field(min_length=1)
    bpp: Ladder | None = None
    interpolator: Method = DEFAULT_INTERPOLATOR

    def located(self, folder: Path) -> tuple[Path, dict[str, Any]]:
        """The path and options that `open_field` takes, for a benchmark file that lies in `folder`."""
        options = self.model_dump(mode="json", exclude={"path", "bpp", "interpolator"}, exclude_none=True)
        if options.get("confidence", "none") not in ("none", "alpha"):
            options["confidence"] = str(relative_to_file(folder, options["confidence"]))
        return relative_to_file(folder, self.path), options


class Benchmark(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    scenes: dict[Name, Scene] = Field(min_length=1, max_length=1000)
    conditions: dict[Name, Condition] = Field(min_length=1, max_length=200)
    bpp: Ladder | None = None
    """The target rates of scenes that have none of their own."""
    anchor: Name | None = None
    """The first condition, if none is named."""
    metrics: MetricIds = DEFAULT_METRICS
    pooling: PoolingName = "mean"
    version: int = Field(default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION)

    def ladder(self, scene: str) -> tuple[float, ...] | None:
        return self.scenes[scene].bpp or self.bpp

    def require_ready(self) -> None:
        """Refuse what this machine lacks the libraries or the weights for."""
        for metric in self.metrics:
            METRICS[metric].require_ready()
        for condition in self.conditions.values():
            methods = {condition.method(self.scenes[scene].interpolator) for scene in condition.scenes or self.scenes}
            for method in filter(None, methods):
                SYNTHESISERS[method].require_ready()

    @model_validator(mode="before")
    @classmethod
    def _over_preset(cls, document: object) -> object:
        return with_preset(document, "conditions")

    @field_validator("scenes", mode="before")
    @classmethod
    def _bare_paths(cls, scenes: object) -> object:
        if not isinstance(scenes, dict):
            raise ValueError("expected a name and a path on each line, as in `flowers: data/flowers`")
        return {name: {"path": scene} if isinstance(scene, str) else scene for name, scene in scenes.items()}

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.anchor is not None and self.anchor not in self.conditions:
            raise unknown("anchor", self.anchor, self.conditions)
        for name, condition in self.conditions.items():
            for scene in condition.scenes or self.scenes:
                with about(f"conditions.{name}"):
                    if scene not in self.scenes:
                        raise unknown("scene", scene, self.scenes)
                    with about(f"on the scene {scene}"):
                        condition.rates(self.ladder(scene))
        return self
