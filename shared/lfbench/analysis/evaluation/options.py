"""What an evaluation can be asked. Light to import, and bounded, since it also comes from HTTP clients."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

from lfbench.analysis.names import REFERENCE
from lfbench.analysis.table import column_key
from lfbench.analysis.table_reader import as_seen

MAX_METRICS = 100
DEFAULT_POOLINGS = (
    "mean",
    *(f"minkowski:{power}" for power in (1, 2, 4, 8, 16)),
    *(f"worst:{share}" for share in (5, 10, 20, 30, 50, 75)),
)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(as_seen)]
Names = Annotated[tuple[Name, ...], Field(max_length=MAX_METRICS)]
Difference = Annotated[float, Field(gt=0, le=1e9)]


class EvaluationOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    metrics: Names = ()
    """The metric columns to evaluate; by default, all."""
    higher_is_better: Names = ()
    """Metrics that rise with quality."""
    lower_is_better: Names = ()
    """Metrics that fall as quality rises."""
    decibels: Names = ()
    """Metrics in decibels, which Minkowski pooling turns back into errors."""
    poolings: Annotated[tuple[Name, ...], Field(min_length=1, max_length=30)] = DEFAULT_POOLINGS
    """The poolings over views. The first ranks the metrics, and the others are compared with it."""
    score_direction: Literal["auto", "higher", "lower"] = "auto"
    """Which scores are better."""
    centred: bool | None = None
    """Whether each scene's scores have a zero of their own; by default, whether they average zero."""
    reference: Name = REFERENCE
    """The name of each scene's undistorted stimulus, which is not evaluated; `*` stands for any text."""
    fit_family: Name | None = None
    """The family whose curve is applied to the others; by default, coding."""
    least_difference: Difference | None = None
    """Two scores differ from this distance on; by default, when their intervals say so."""
    bins: Annotated[tuple[Difference, ...], Field(max_length=12)] = ()
    """The sizes of subjective difference at which pairs are split; by default, into fifths."""
    resample: Literal["stimuli", "scenes"] = "stimuli"
    """What the bootstrap draws."""
    resamples: int = Field(1000, ge=100, le=10_000)
    seed: int = Field(0, ge=0, lt=2**32)
    alpha: float = Field(0.05, ge=1e-6, le=0.5)
    """The accepted chance of any false difference in one matrix of comparisons."""
    scene_column: Name | None = None
    stimulus_column: Name | None = None
    family_column: Name | None = None
    score_column: Name | None = None

    @field_validator("poolings")
    @classmethod
    def _known_poolings(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        from lfbench.metrics.pooling import Pooling  # It brings numpy.

        return tuple(dict.fromkeys(str(Pooling.parse(name)) for name in names))

    @field_validator("bins")
    @classmethod
    def _rising(cls, edges: tuple[float, ...]) -> tuple[float, ...]:
        if any(low >= high for low, high in pairwise(edges)):
            raise ValueError("give them in rising order")
        return edges

    @model_validator(mode="after")
    def _one_direction(self) -> Self:
        rising = {column_key(name) for name in (*self.higher_is_better, *self.decibels)}
        if both := [name for name in self.lower_is_better if column_key(name) in rising]:
            raise ValueError(f"{both[0]!r} is given both directions; keep one")
        return self
