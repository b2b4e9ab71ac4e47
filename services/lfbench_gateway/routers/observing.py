"""/v1/sitting: all that an observer's link opens."""

from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Response
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import select

from lfbench.api.observing import Sitting, Vote
from lfbench_gateway.database.study_tables import ObserverRow
from lfbench_gateway.dependencies import TheLab
from lfbench_gateway.keyring import _digest
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.studies import sessions
from lfbench_gateway.studies.fields import PRIVATE, trial_frames
from lfbench_gateway.studies.keeping import plan_of
from lfbench_gateway.uploads import BINARY

router = APIRouter(prefix="/sitting", tags=["observing"])
_bearer = HTTPBearer(auto_error=False, scheme_name="ObserverLink", description="What follows # in an observer's link.")


def _observer(lab: TheLab, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> ObserverRow:
    with lab.database.reading() as session:
        row = session.scalar(select(ObserverRow).filter_by(digest=_digest(sent.credentials))) if sent else None
    if row is None:
        raise ProblemError(401, "this link is incomplete or has been replaced; ask the lab for another")
    return row


Observer = Annotated[ObserverRow, Depends(_observer)]
TrialNumber = Annotated[int, Path(ge=1)]


@router.post("")
def open_sitting(lab: TheLab, observer: Observer) -> Sitting:
    """Begins, or resumes."""
    plan = plan_of(observer.study)
    with lab.database.writing() as session:
        return sessions.sitting(observer, plan, sessions.begin(session, observer, plan))


@router.get("/trials/{number}/frames", response_class=StreamingResponse, responses={200: BINARY})
def get_frames(number: TrialNumber, lab: TheLab, observer: Observer) -> Response:
    """Of the trial to vote on, or the next: for each view, the left picture and then the right, as raw 8-bit RGB."""
    with lab.database.reading() as session:
        trial = next((t for t in sessions.upcoming(sessions.trials_of(session, observer)) if t.number == number), None)
    if trial is None or observer.study.state != "open":
        raise ProblemError(409, "this trial is not open; load the page again")
    plan = plan_of(observer.study)
    scene = plan.scenes[trial.scene]
    frames = trial_frames(lab.store, plan.design, scene, trial.left, trial.right)
    headers = {**PRIVATE, "Content-Length": str(scene.trial_bytes)}
    # The first is made here, so that a store that is down gives an error and not a short answer.
    return StreamingResponse(chain([next(frames)], frames), headers=headers, media_type="application/octet-stream")


@router.put("/trials/{number}/vote")
def put_vote(number: TrialNumber, vote: Vote, lab: TheLab, observer: Observer) -> Sitting:
    """The answer comes once the vote is in the database. A trial's first vote stands, so it is safe to send again."""
    plan = plan_of(observer.study)
    with lab.database.writing() as session:
        # The study may have closed while this waited for its turn.
        current = session.get_one(ObserverRow, observer.id)
        return sessions.sitting(current, plan, sessions.record(session, current, plan, number, vote))
