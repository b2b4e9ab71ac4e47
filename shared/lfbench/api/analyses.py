"""Analyses: votes scaled, metrics evaluated against scores, or the one and then the other."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from lfbench.analysis.evaluation.options import EvaluationOptions
from lfbench.api.common import Request
from lfbench.jobs.conditions import Name
from lfbench.jobs.messages import TableRole
from lfbench.subjective.options import ScaleOptions

MAX_TABLES = 100
MAX_BYTES = 2**27
OutputName = Annotated[str, Field(pattern=r"^(scale|evaluation)/\w[\w.-]*$")]
"""A client saves files under these names, so they can lead nowhere else."""


def _plain(name: str) -> str:
    if "/" in name or name in (".", "..") or len(name.encode()) > 255:
        raise ValueError(f"{name!r} is not the name of a file")
    return name


class TableFile(Request):
    role: TableRole
    name: Annotated[Name, AfterValidator(_plain)]
    """Its file's name, by which messages speak of it."""
    content: bytes = Field(repr=False)


class AnalysisOptions(Request):
    name: Name | None = None
    scale: ScaleOptions = ScaleOptions()
    evaluation: EvaluationOptions = EvaluationOptions()


class AnalysisRequest(AnalysisOptions):
    tables: tuple[TableFile, ...] = Field(max_length=MAX_TABLES)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        roles = [table.role for table in self.tables]
        if ("votes" in roles) == ("scores" in roles):
            raise ValueError("send either votes, which are scaled, or scores")
        if "metrics" not in roles and {"scores", "per_view"} & set(roles):
            raise ValueError("send the metrics that are to be evaluated")
        if roles.count("scores") > 1 or roles.count("stimuli") > 1:
            raise ValueError("send at most one table of scores, and one of stimuli")
        return self


class Analysis(BaseModel):
    id: str
    name: str | None
    state: Literal["running", "finished", "failed"]
    cause: str | None = Field(description="Why it failed, or why only its scale could be made.")
    waiting_for: str | None = Field(description="What holds it up, if anything does.")
    files: list[OutputName] = Field(description="Its outputs, such as scale/scores.csv and evaluation/report.html.")
    created_at: datetime
