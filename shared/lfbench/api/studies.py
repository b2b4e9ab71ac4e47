"""Subjective studies, as the lab sees them."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from lfbench.api.common import Request
from lfbench.api.protocols import _as_mapping
from lfbench.errors import unknown
from lfbench.jobs.conditions import Name, listed
from lfbench.lightfield.options import Grid, Window
from lfbench.lightfield.scan import scan_name
from lfbench.report.results import Results
from lfbench.subjective.categories import DSCS, category_key
from lfbench.subjective.design import PAIRED

Method = Literal["hybrid", "dscs", "dsis", "pairs"]
State = Literal["draft", "uploading", "open", "closed"]


def _category(name: str) -> str:
    known = {category_key(category): category for category in DSCS}
    if category_key(name) not in known:
        raise unknown("category", name, DSCS)
    return known[category_key(name)]


Names = Annotated[tuple[Annotated[str, Field(max_length=300)], ...], BeforeValidator(listed), Field(min_length=1)]
Categories = Annotated[
    tuple[Annotated[str, AfterValidator(_category)], ...], BeforeValidator(listed), Field(min_length=1)
]


class SceneChoice(Request):
    stimuli: Names | None = Field(default=None, description="Its stimuli's ids; else those of the chosen conditions.")
    crop: Window | None = Field(default=None, description="In place of the study's crop.")


class StudyDesign(Request):
    name: Name = "Study"
    method: Method = "hybrid"
    scenes: Annotated[dict[Name, SceneChoice | None], BeforeValidator(_as_mapping), Field(min_length=1)] | None = Field(
        default=None, description="All by default. A list of names will do."
    )
    conditions: Names | None = Field(default=None, description="All by default.")
    scan: Annotated[str, AfterValidator(scan_name)] = Field(default="serpentine", description="The sweep's path.")
    views: Grid | None = Field(default=None, description="Sweep only the central rows and columns, as in 9x9.")
    fps: float = Field(default=20, ge=1, le=60, description="Views a second.")
    crop: Window | None = Field(default=None, description="WxH+X+Y, or WxH in the centre.")
    sequential: bool = Field(default=False, description="Show the two pictures in turn, not side by side.")
    pair_categories: Categories = Field(default=PAIRED, description="Of the hybrid method: those that get pairs.")
    max_pairs: int | None = Field(default=None, ge=1, le=100_000, description="For each observer, over all scenes.")
    hidden_references: bool = Field(default=True, description="Put each scene's reference among its stimuli.")
    repeats: int = Field(default=3, ge=0, le=100, description="Trials of the first stage that come a second time.")
    training: int = Field(default=3, ge=0, le=50, description="Trials before the test, which never count.")
    training_scene: Name | None = Field(default=None, description="A scene that is kept for training alone.")
    break_minutes: float = Field(default=15, gt=0, le=600, description="The time between breaks.")
    seed: int | None = Field(default=None, ge=0, lt=2**53, description="Of the observers' orders; else at random.")

    @model_validator(mode="after")
    def _cap_has_pairs(self) -> Self:
        if self.max_pairs and self.method in ("dscs", "dsis"):
            raise ValueError(f"the method {self.method} has no pairs; leave out max_pairs, or choose hybrid or pairs")
        return self


class StudyRequest(Request):
    submission: str = Field(pattern=r"^[0-9a-f]{32}$", description="One that has ended.")
    design: StudyDesign = StudyDesign()


class RunStudyRequest(Request):
    results: Results = Field(description="A local run's results.json.")
    design: StudyDesign = StudyDesign()


class Outline(BaseModel):
    """What a study asks of each observer, and of their machine."""

    scenes: int
    stimuli: int
    trials: int = Field(description="With training and repeats. For the hybrid method, an expectation.")
    minutes: float = Field(description="Expected, without instructions and breaks.")
    width: int = Field(description="The device pixels that the pictures need.")
    height: int
    trial_bytes: int = Field(description="The frames of the largest trial. A browser holds two trials.")
    notes: list[str]


class Study(BaseModel):
    id: str
    name: str
    state: State = Field(description="`draft` is a dry run, and `uploading` waits for the fields in `missing`.")
    design: StudyDesign
    outline: Outline
    submission: str | None
    missing: list[str]
    analysis: str | None = Field(description="The id of its scale and metric evaluation, once it is closed.")
    created_at: datetime


class LinksRequest(Request):
    lab: Name = Field(description="The lab or cohort that these observers belong to.")
    count: int = Field(default=1, ge=1, le=500)


class Link(BaseModel):
    observer: str
    lab: str
    path: str = Field(description="To follow the gateway's address. Shown this once; only its hash is kept.")


class Share(BaseModel):
    count: int
    of: int


class ObserverProgress(BaseModel):
    observer: str
    lab: str
    state: Literal["not started", "training", "rating", "comparing", "finished"]
    votes: int
    trials: int = Field(description="So far planned: the second stage is added when the first ends.")
    references_passed: Share = Field(description="Hidden references that got the best rating, or won their pair.")
    repeats_agreed: Share = Field(description="Repeats that got the first answer again.")
    frames_missed: Share = Field(description="Frames that were late or dropped.")
    last_vote_at: datetime | None
