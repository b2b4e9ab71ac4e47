"""/v1/sitting: all that an observer's link opens."""

from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Response
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.orm import Session

from lfbench.api.observing import Sitting, Vote
from lfbench_gateway.database.study_tables import ObserverRow
from lfbench_gateway.dependencies import TheLab
from lfbench_gateway.keyring import secret_digest
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.studies import sessions
from lfbench_gateway.studies.fields import PRIVATE, trial_frames
from lfbench_gateway.studies.keeping import kept_plan
from lfbench_gateway.uploads import BINARY

router = APIRouter(prefix="/sitting", tags=["observing"])
_bearer = HTTPBearer(auto_error=False, scheme_name="ObserverLink", description="What follows # in an observer's link.")


def _holder(session: Session, digest: str) -> ObserverRow:
    row = session.scalar(sessions.OBSERVERS.filter_by(digest=digest))
    if row is None:
        raise ProblemError(401, "this link is incomplete or has been replaced; ask the lab for another")
    return row


def _link(lab: TheLab, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> str:
    """Its digest. A stranger is turned away here, and so never takes a turn to write."""
    with lab.database.reading() as session:
        return _holder(session, secret_digest(sent.credentials if sent else "")).digest


# Handlers look the observer up again, since the link or the study may change while they wait for their turn.
LinkDigest = Annotated[str, Depends(_link)]
TrialNumber = Annotated[int, Path(ge=1)]


@router.post("")
def open_sitting(lab: TheLab, link: LinkDigest) -> Sitting:
    """Begins, or resumes."""
    with lab.database.writing() as session:
        observer = _holder(session, link)
        sessions.begin(session, observer, plan := kept_plan(observer.study))
        return sessions.sitting(session, observer, plan)


@router.get("/trials/{number}/frames", response_class=StreamingResponse, responses={200: BINARY})
def get_frames(number: TrialNumber, lab: TheLab, link: LinkDigest) -> Response:
    """Of the trial to vote on, or the next: for each view, the left picture and then the right, as raw 8-bit RGB."""
    with lab.database.reading() as session:
        observer = _holder(session, link)
        plan = kept_plan(observer.study)
        trial = next((trial for trial in sessions.upcoming(session, observer) if trial.number == number), None)
    if trial is None or observer.study.state != "open":
        raise ProblemError(409, "this trial is not open; load the page again")
    scene = plan.scenes[trial.scene]
    frames = trial_frames(lab.store, plan.design, scene, trial.left, trial.right)
    headers = {**PRIVATE, "Content-Length": str(scene.trial_bytes)}
    # The first is made here, so that a store that is down gives an error and not a short answer.
    return StreamingResponse(chain([next(frames)], frames), headers=headers, media_type="application/octet-stream")


@router.put("/trials/{number}/vote")
def put_vote(number: TrialNumber, vote: Vote, lab: TheLab, link: LinkDigest) -> Sitting:
    """The answer comes once the vote is in the database. A trial's first vote stands, so it is safe to send again."""
    with lab.database.writing() as session:
        observer = _holder(session, link)
        sessions.record(session, observer, plan := kept_plan(observer.study), number, vote)
        return sessions.sitting(session, observer, plan)
