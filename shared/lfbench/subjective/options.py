"""The options of scaling. Light to import, and bounded, since they may come from a client."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from lfbench.analysis.names import REFERENCE as REFERENCE
from lfbench.analysis.table_reader import as_seen

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(as_seen)]
Role = Literal["observer", "scene", "stimulus", "rating", "a", "b", "winner", "lab", "trial", "kind"]
Model = Literal["counting", "joint"]


class ScaleOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    model: Model = Field("counting", description="How ratings and pair votes become one scale.")
    prior: Literal["weak", "none"] = Field("weak", description="`none` is plain maximum likelihood.")
    reference: Name = Field(REFERENCE, description="The stimulus at 0; `*` stands for any text.")
    resamples: int = Field(500, ge=0, le=10_000, description="Of observers. 0 skips intervals and leave-one-out fits.")
    seed: int = Field(0, ge=0, lt=2**63)
    better: Literal["higher", "lower"] | None = Field(None, description="The direction of numeric ratings.")
    categories: tuple[Name, ...] = Field((), max_length=12, description="A lab's own category names, best first.")
    same: Name | None = Field(None, description="The rating that means no difference from the reference.")
    columns: dict[Role, Name] = Field({}, description="The column for a role; `x+y` joins two columns with `_`.")
    winner_codes: tuple[Name, ...] = Field((), max_length=3, description="What `winner` holds for a, b and a tie.")
    observer_columns: tuple[Name, ...] = Field((), max_length=1000, description="Of a wide table; `*` is any text.")
    header: bool = Field(True, description="False for a bare matrix of ratings, stimuli by observers.")
    exclude: tuple[Name, ...] = Field((), max_length=1000, description="Observers to leave out.")
    exclude_outliers: bool = Field(False, description="Leave out the observers that screening flags.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if 0 < self.resamples < 100:
            raise ValueError("a 95 % interval needs at least 100 resamples; give more, or 0 for no intervals")
        if self.model == "joint" and self.prior == "none":
            raise ValueError("the joint model needs its weak prior; drop --prior none, or use --model counting")
        for name, values in (("categories", self.categories), ("winner codes", self.winner_codes)):
            if len(values) == 1 or len({value.casefold() for value in values}) < len(values):
                raise ValueError(f"give at least two {name}, all different")
        return self
