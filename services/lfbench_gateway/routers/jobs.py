"""/v1/submissions/{id}/jobs"""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from sqlalchemy import or_, select

from lfbench.api.common import Page
from lfbench.api.keys import Key
from lfbench.api.submissions import JobInfo
from lfbench_gateway.database.tables import OpenJobRow, StepRow
from lfbench_gateway.dependencies import Caller, DigestInPath, IdInPath, TheLab
from lfbench_gateway.paging import Window, paged
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.snapshots import WITHHELD
from lfbench_gateway.submitting import visible

router = APIRouter(prefix="/submissions/{submission_id}/jobs", tags=["jobs"])


@router.get("")
def list_jobs(submission_id: IdInPath, window: Window, lab: TheLab, caller: Caller) -> Page[JobInfo]:
    """Those opened so far. A job that was finished before the submission needed it is not listed."""
    with lab.database.reading() as session:
        row = visible(session, caller, submission_id)
        running = set(session.scalars(select(OpenJobRow.key).filter_by(state="running")))

        def described(step: StepRow) -> JobInfo:
            state = step.state if step.state != "open" else "running" if step.job_key in running else "queued"
            same = {name: getattr(step, name) for name in ("kind", "scene", "stimulus", "attempts", "cause")}
            return JobInfo.model_validate({"key": _key_for(caller, step), "state": state, **same})

        return paged(session, select(StepRow).filter_by(submission_id=row.id).order_by(StepRow.id), window, described)


@router.get("/{job_key}/log", response_class=PlainTextResponse)
def get_job_log(submission_id: IdInPath, job_key: DigestInPath, lab: TheLab, caller: Caller) -> str:
    """When each attempt began and ended, and the end of what it printed."""
    with lab.database.reading() as session:
        row = visible(session, caller, submission_id)
        named = or_(StepRow.job_key == job_key, StepRow.id == min(int(job_key, 16), 2**31 - 1))
        for step in session.scalars(select(StepRow).filter_by(submission_id=row.id).where(named)):
            if _key_for(caller, step) == job_key:
                return WITHHELD if step.hidden and caller.role != "lab" else step.log
    raise ProblemError(404, "this submission has no such job")


def _key_for(caller: Key, step: StepRow) -> str:
    """A job's key is a hash of what a codec made, so on a hidden scene a proponent gets a serial number instead."""
    return f"{step.id:064x}" if step.hidden and caller.role != "lab" else step.job_key
