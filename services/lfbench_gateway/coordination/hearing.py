"""What an event does to a job. One that is late, repeated or about an unknown job moves nothing backwards."""

import structlog
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lfbench.jobs.dispatch import Event
from lfbench.jobs.pool import MAX_LOG_BYTES
from lfbench_gateway.database.tables import AnalysisRow, BatchRow, JobUse, OpenJobRow, StepRow, SubmissionRow, now

MAX_ATTEMPTS = 3
log = structlog.get_logger(__name__)


def hear(session: Session, job: OpenJobRow, event: Event) -> None:
    waiting = select(StepRow, SubmissionRow.public_id).join(SubmissionRow)
    found = session.execute(waiting.where(StepRow.job_key == job.key, StepRow.state == "open")).all()
    steps = [step for step, _ in found]
    analyses = session.scalars(select(AnalysisRow).filter_by(job_key=job.key, state="open")).all()
    uses: list[JobUse] = [*steps, *analyses]
    cause = event.failure.cause if event.failure else None
    for submission in {public_id for _, public_id in found} | {analysis.public_id for analysis in analyses}:
        log.info(f"job {event.what}", submission=submission, job=job.key, worker=event.worker, cause=cause)
    for use in uses:
        use.attempts += event.what == "started"
        use.log = (use.log + _storable(_log_entry(event)))[-4 * MAX_LOG_BYTES :]
    job.losses += event.what == "died"
    if event.what == "started":
        job.state = "running"
    elif event.what == "stopped" or (event.what == "died" and job.losses < MAX_ATTEMPTS):
        job.state = "unsent"
    else:
        if event.what == "died":
            cause = f"{cause}, in each of {MAX_ATTEMPTS} attempts"
        for use in uses:
            use.state, use.cause = ("failed", _storable(cause)) if cause is not None else ("finished", None)
        waited = BatchRow.id.in_({step.batch_id for step in steps})
        session.execute(update(BatchRow).where(waited).values(stale=BatchRow.stale + 1))
        session.delete(job)


def _log_entry(event: Event) -> str:
    output = (event.failure.log if event.failure else event.log).rstrip()
    worker = f" on {event.worker}" if event.what == "started" else ""
    cause = f": {event.failure.cause}" if event.failure else ""
    line = f"{now():%Y-%m-%dT%H:%M:%SZ} {event.what}{worker}{cause}\n"
    return f"{output}\n{line}" if output else line


def _storable(text: str) -> str:
    """PostgreSQL's text cannot hold NUL, and a program may print anything."""
    return text.replace("\0", "\ufffd")
