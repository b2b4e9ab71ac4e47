"""The end of a submission: its results are kept, or its storage is freed."""

import structlog
from sqlalchemy import delete, exists, select

from lfbench.jobs.store import Store
from lfbench.report.collection import collect
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.holdings import discard, hold, release
from lfbench_gateway.database.tables import BatchRow, HoldingRow, StepRow, SubmissionRow, now
from lfbench_gateway.snapshots import failures_of, keep, plan_of, snapshot_name
from lfbench_gateway.summaries import summarise
from lfbench_gateway.tallies import WHOLE, remaining

log = structlog.get_logger(__name__)
_UNSURVEYED = exists().where(BatchRow.submission_id == SubmissionRow.id, BatchRow.stale > 0)


def close_ended(database: Database, store: Store) -> None:
    with database.reading() as session:
        rows = session.scalars(select(SubmissionRow).filter_by(sealed=False).where(~_UNSURVEYED)).all()
    for row in rows:
        if row.state == "deleted":
            _remove(database, row)
        elif row.state != "running" or remaining(row.counts) == 0:
            _seal(database, store, row)


def free_storage(database: Database, store: Store) -> bool:
    """Delete some of the objects that have lost their last holder. Returns whether there were any to look at."""
    with database.reading() as session:
        rows = session.scalars(select(HoldingRow).filter_by(holder=None).limit(50)).all()
    if rows:
        # While this holds the turn to write, nothing can claim an object that is about to go.
        with database.writing() as session:
            names = {row.name for row in rows}
            held = select(HoldingRow.name).where(HoldingRow.name.in_(names), HoldingRow.holder.is_not(None))
            for name in names - set(session.scalars(held)):
                store.delete(name)
            session.execute(delete(HoldingRow).where(HoldingRow.id.in_([row.id for row in rows])))
    return bool(rows)


def _seal(database: Database, store: Store, seen: SubmissionRow) -> None:
    with database.reading() as session:
        plan, failures = plan_of(session, seen), failures_of(session, StepRow.submission_id == seen.id)
    results = collect(plan, store, failures)
    keep(store, seen.public_id, results)
    with database.writing() as session:
        hold(session, seen.public_id, [snapshot_name(seen.public_id)])
        row = session.scalar(select(SubmissionRow).filter_by(id=seen.id, state=seen.state).where(~_UNSURVEYED))
        if row is None:
            return
        row.sealed = True
        row.summaries = {one.condition: one.model_dump(mode="json") for one in summarise(results, row.summaries)}
        if row.state == "running":
            row.state, row.ended_at = "failed" if row.counts.get(f"{WHOLE}.failed") else "finished", now()
    log.info(f"submission {row.state}", submission=row.public_id)


def _remove(database: Database, row: SubmissionRow) -> None:
    with database.writing() as session:
        release(session, row.public_id)
        discard(session, [snapshot_name(row.public_id)])
        session.execute(delete(SubmissionRow).filter_by(id=row.id))
