"""Surveying the batches that something has happened to, and opening the jobs that are then ready."""

from collections import Counter

from sqlalchemy import select
from sqlalchemy.orm import Session

from lfbench.jobs.dispatch import KIND_QUEUES
from lfbench.jobs.messages import Job
from lfbench.jobs.plan import Batch
from lfbench.jobs.store import Store
from lfbench.jobs.survey import Standing, survey
from lfbench_gateway.coordination.setbacks import confined_to
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.holdings import hold
from lfbench_gateway.database.tables import BatchRow, OpenJobRow, StepRow, SubmissionRow
from lfbench_gateway.snapshots import failures_of
from lfbench_gateway.tallies import tally

_AT_A_TIME = 8
_MAX_REOPENINGS = 3


def survey_stale(database: Database, store: Store) -> bool:
    """Returns whether there were any."""
    with database.reading() as session:
        stale = select(BatchRow).where(BatchRow.stale > 0).order_by(BatchRow.stale, BatchRow.id).limit(_AT_A_TIME)
        rows = [(row, failures_of(session, StepRow.batch_id == row.id)) for row in session.scalars(stale).all()]
    for seen, failures in rows:
        with confined_to(seen.submission_id, database):
            batch = Batch.model_validate(seen.batch)
            standings = survey(batch, store, failures)
            with database.writing() as session:
                row = session.get_one(BatchRow, seen.id)
                # Otherwise a request has changed it meanwhile, and it is surveyed again.
                if row.stale == seen.stale:
                    _take_in(session, row, batch, standings)
    return bool(rows)


def _take_in(session: Session, row: BatchRow, batch: Batch, standings: list[Standing]) -> None:
    submission = session.get_one(SubmissionRow, row.submission_id)
    counts, total = tally(standings), Counter(submission.counts)
    total.update(counts)
    total.subtract(row.counts)
    submission.counts, row.counts, row.stale = dict(+total), counts, 0
    hold(session, submission.public_id, {name for standing in standings for name in standing.names})
    if submission.state == "running":
        _open_jobs(session, submission, row, batch, standings)


def _open_jobs(
    session: Session, submission: SubmissionRow, row: BatchRow, batch: Batch, standings: list[Standing]
) -> None:
    steps = {step.job_key: step for step in session.scalars(select(StepRow).filter_by(batch_id=row.id))}
    for standing in standings:
        job = standing.job
        if job is None or standing.failure or (job.key in steps and steps[job.key].state in ("open", "failed")):
            continue
        if job.key not in steps:
            steps[job.key] = StepRow(
                submission_id=submission.id,
                batch_id=row.id,
                job_key=job.key,
                kind=job.kind,
                scene=batch.scene.name,
                hidden=batch.scene.hidden,
                stimulus=None if job.kind == "score" else standing.stimulus.id,
                state="open",
            )
            session.add(steps[job.key])
        elif not _reopen(steps[job.key]):
            row.stale += 1
            continue
        open_job(session, job, submission.public_id)


def open_job(session: Session, job: Job, asker: str) -> None:
    """Have the coordinator send `job`, unless it is under way already."""
    if not session.scalar(select(OpenJobRow.id).filter_by(key=job.key)):
        message, queue = job.model_dump(mode="json"), KIND_QUEUES[job.kind]
        session.add(OpenJobRow(key=job.key, queue=queue, message=message, submission=asker))


def _reopen(step: StepRow) -> bool:
    """Open a step again, unless it keeps ending without leaving anything, which would go on for ever."""
    step.reopenings += step.state == "finished"
    if step.reopenings > _MAX_REOPENINGS:
        step.state, step.cause = (
            "failed",
            "its output is not in the gateway's store; do the workers use the same bucket?",
        )
        return False
    step.state, step.cause = "open", None
    return True
