"""Submissions, their progress and their jobs."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from lfbench.api.common import Request, Slug
from lfbench.jobs.conditions import Condition, Name

State = Literal["running", "finished", "failed", "cancelled"]
JobState = Literal["queued", "running", "finished", "failed", "cancelled"]


class SubmissionRequest(Request):
    protocol: Slug
    name: Name | None = None
    conditions: dict[Name, Condition] = Field(
        min_length=1,
        max_length=200,
        description="As in a benchmark file. One without rates takes the protocol's.",
        examples=[{"sparse": {"codec": "x265", "step": 4, "synthesis": "flow"}}],
    )


class Tally(BaseModel):
    total: int = 0
    finished: int = 0
    failed: int = 0


class Stage(Tally):
    """Counts of stimuli, the anchors' included."""

    open: int = Field(default=0, description="Those whose job at this stage is queued or running.")
    running_jobs: int = 0


class Submission(BaseModel):
    id: str
    name: str | None
    protocol: str
    owner: str
    state: State = Field(description="`failed` means that some stimuli did; the results hold the others.")
    fault: str | None = Field(description="Why it failed as a whole, if it did.")
    published: bool
    created_at: datetime
    ended_at: datetime | None
    stimuli: Tally
    stages: dict[str, Stage]
    waiting_for: list[str] = Field(examples=[["no worker on queue score"]])


class JobInfo(BaseModel):
    key: str
    kind: str
    scene: str
    stimulus: str | None = Field(description="Null for a score job, which takes many.")
    state: JobState
    attempts: int
    cause: str | None = Field(description="Why it failed.")
