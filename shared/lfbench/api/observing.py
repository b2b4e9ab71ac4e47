"""What passes between an observer's page and the gateway. None of it names a scene, a stimulus or a kind of check."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from lfbench.api.common import Request
from lfbench.api.studies import Method
from lfbench.subjective.session_plan import Task

GAP = 16
"""The device pixels between two pictures."""

Count = Annotated[int, Field(ge=0, le=2**31 - 1)]


class BlindTrial(BaseModel):
    number: int
    task: Task
    training: bool
    position: int = Field(description="From 1, among the trials of its part: a task's training, or its test.")
    of: int
    choices: list[str]
    width: int
    height: int
    frames: int


class Sitting(BaseModel):
    """Where an observer stands."""

    state: Literal["open", "finished", "closed"]
    trials: list[BlindTrial] = Field(description="The one to vote on and, if it is known, the next.")
    method: Method
    minutes: float
    fps: float
    sequential: bool
    gap: int = GAP
    break_minutes: float
    width: int = Field(description="The device pixels that the largest trial needs.")
    height: int
    trial_bytes: int


class Viewing(Request):
    """How a trial was seen. Sizes are in device pixels."""

    response_ms: Count = Field(description="From the first frame to the vote.")
    frames_shown: Count
    frames_late: Count
    frames_dropped: Count
    screen_width: Count
    screen_height: Count
    window_width: Count
    window_height: Count
    pixel_ratio: float = Field(gt=0, le=100)
    refresh_hz: float = Field(ge=0, le=100_000)
    colour_depth: Count
    gamut: Literal["srgb", "p3", "rec2020"]


class Vote(Request):
    choice: int = Field(ge=0, le=4, description="A place in the trial's choices.")
    viewing: Viewing
