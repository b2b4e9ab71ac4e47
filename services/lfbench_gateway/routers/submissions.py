"""/v1/submissions"""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated

import structlog
from fastapi import APIRouter, Header, Query, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from lfbench.api.common import Page
from lfbench.api.keys import Key
from lfbench.api.submissions import Submission, SubmissionRequest
from lfbench_gateway import submitting
from lfbench_gateway.database.tables import SubmissionRow
from lfbench_gateway.dependencies import Caller, IdInPath, TheLab
from lfbench_gateway.lab import Lab
from lfbench_gateway.paging import Window, paged

router = APIRouter(prefix="/submissions", tags=["submissions"])
log = structlog.get_logger(__name__)


@router.get("/{submission_id}", response_model=Submission, responses={304: {"description": "Nothing has changed."}})
async def get_submission(
    submission_id: IdInPath,
    lab: TheLab,
    caller: Caller,
    wait: Annotated[float, Query(ge=0, le=60, description="Hold the answer this many seconds, until a change.")] = 0,
    if_none_match: Annotated[str | None, Header(description="The ETag of the status that you have.")] = None,
) -> Response:
    """With `wait` and no ETag, the answer is held until the submission ends."""
    deadline = time.monotonic() + wait
    while True:
        posted = await lab.statuses.get(submission_id)
        if posted is None or not submitting.may_see(caller, posted.key_id):
            raise submitting.not_found()
        unchanged = if_none_match is not None and (posted.etag in if_none_match or if_none_match == "*")
        if time.monotonic() >= deadline or not (unchanged or (if_none_match is None and posted.is_running)):
            break
        await asyncio.sleep(0.1)
    headers = {"ETag": posted.etag, "Cache-Control": "private, no-cache"}
    return Response(None, 304, headers) if unchanged else Response(posted.body, 200, headers, "application/json")


@router.post("", status_code=202)
def create_submission(
    request: SubmissionRequest,
    response: Response,
    lab: TheLab,
    caller: Caller,
    idempotency_key: Annotated[
        str | None, Header(pattern=r"^[ -~]{1,200}$", description="Sent again, it gets the first submission back.")
    ] = None,
) -> Submission:
    with lab.database.writing() as session:
        row = submitting.submit(session, caller, request, idempotency_key, lab.settings)
        status = lab.statuses.describe(session, row)
    lab.coordinator.nudge()
    log.info("submission accepted", submission=status.id, protocol=status.protocol, by=caller.id)
    response.headers["Location"] = f"/v1/submissions/{status.id}"
    return status


@router.get("")
def list_submissions(window: Window, lab: TheLab, caller: Caller) -> Page[Submission]:
    """The newest first. A proponent sees their own, and the lab sees all."""
    query = select(SubmissionRow).where(SubmissionRow.state != "deleted").order_by(SubmissionRow.id.desc())
    with lab.database.reading() as session:
        mine = query if caller.role == "lab" else query.filter_by(key_id=caller.id)
        return paged(session, mine, window, lambda row: lab.statuses.describe(session, row))


@router.post("/{submission_id}/cancel")
def cancel_submission(submission_id: IdInPath, lab: TheLab, caller: Caller) -> Submission:
    """Stops its jobs, but for those that another submission waits for. What is finished stays."""
    return _described(lab, _changed(lab, caller, submission_id, submitting.cancel))


@router.post("/{submission_id}/retry", status_code=202)
def retry_submission(submission_id: IdInPath, lab: TheLab, caller: Caller) -> Submission:
    """Runs its failed and cancelled jobs again, and no others."""
    return _described(lab, _changed(lab, caller, submission_id, submitting.retry))


@router.delete("/{submission_id}", status_code=204)
def delete_submission(submission_id: IdInPath, lab: TheLab, caller: Caller) -> None:
    """Cancels it if it is running. The storage that nothing else uses is freed in the moments that follow."""
    _changed(lab, caller, submission_id, submitting.delete)


def _changed(lab: Lab, caller: Key, public_id: str, change: Callable[[Session, SubmissionRow], None]) -> SubmissionRow:
    with lab.database.writing() as session:
        row = submitting.visible(session, caller, public_id)
        change(session, row)
    lab.statuses.forget()
    lab.coordinator.nudge(jobs_dropped=True)
    log.info(f"{change.__name__} asked for", submission=public_id, by=caller.id)
    return row


def _described(lab: Lab, row: SubmissionRow) -> Submission:
    with lab.database.reading() as session:
        return lab.statuses.describe(session, row)
