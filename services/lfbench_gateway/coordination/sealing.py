"""Keeping the results of submissions that have ended. That reads all of one, so it has a thread of its own."""

from concurrent.futures import Future, ThreadPoolExecutor

import structlog
from sqlalchemy import exists, select

from lfbench.jobs.store import Store
from lfbench.report.collection import collect
from lfbench_gateway.coordination.setbacks import confined_to
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.holdings import hold
from lfbench_gateway.database.tables import BatchRow, StepRow, SubmissionRow, now
from lfbench_gateway.snapshots import failures_of, keep, plan_of, snapshot_name
from lfbench_gateway.summaries import summarise
from lfbench_gateway.tallies import WHOLE, remaining

log = structlog.get_logger(__name__)
SURVEYED = ~exists().where(BatchRow.submission_id == SubmissionRow.id, BatchRow.stale > 0)


class Sealer:
    def __init__(self, database: Database, store: Store) -> None:
        self._database, self._store = database, store
        self._threads = ThreadPoolExecutor(2, "sealer")
        self.under_way: dict[int, Future[None]] = {}
        """By the id of the submission's row."""

    def seal_ended(self) -> None:
        """Start on those that are due, after raising any outage that an earlier one met."""
        for submission_id in [submission_id for submission_id, work in self.under_way.items() if work.done()]:
            self.under_way.pop(submission_id).result()
        unsealed = select(SubmissionRow).filter_by(sealed=False).where(SubmissionRow.state != "deleted", SURVEYED)
        with self._database.reading() as session:
            rows = session.scalars(unsealed).all()
        for row in rows:
            if row.id not in self.under_way and (row.state != "running" or remaining(row.counts) == 0):
                self.under_way[row.id] = self._threads.submit(self._seal, row)

    def _seal(self, seen: SubmissionRow) -> None:
        with confined_to(seen.id, self._database):
            with self._database.reading() as session:
                plan, failures = plan_of(session, seen), failures_of(session, StepRow.submission_id == seen.id)
            results = collect(plan, self._store, failures)
            keep(self._store, seen.public_id, results)
            summaries = {name: summarise(plan, results, name).model_dump(mode="json") for name in seen.summaries}
            with self._database.writing() as session:
                hold(session, seen.public_id, [snapshot_name(seen.public_id)])
                row = session.get_one(SubmissionRow, seen.id)
                if row.changes != seen.changes:
                    return
                row.sealed, row.summaries = True, summaries
                if row.state == "running":
                    row.state, row.ended_at = "failed" if row.counts.get(f"{WHOLE}.failed") else "finished", now()
            log.info(f"submission {row.state}", submission=row.public_id)
