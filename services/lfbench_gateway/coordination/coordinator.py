"""The loop that moves every submission on. Requests only write to the database, and nudge it.

All that it knows is in the database and the store, so it carries on from any point at which it is stopped.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from sqlalchemy import exists, select, update

from lfbench.jobs.dispatch import SERVICE_QUEUES, Dispatcher, Event
from lfbench.jobs.messages import Job
from lfbench.jobs.records import Record, record_name
from lfbench.jobs.store import Store, load
from lfbench_gateway.coordination.freeing import free_storage, remove_deleted
from lfbench_gateway.coordination.hearing import hear
from lfbench_gateway.coordination.remembering_store import RememberingStore
from lfbench_gateway.coordination.sealing import Sealer
from lfbench_gateway.coordination.setbacks import outage
from lfbench_gateway.coordination.surveying import survey_stale
from lfbench_gateway.coordination.watch import JOBS, Watch
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.holdings import discard
from lfbench_gateway.database.tables import AnalysisRow, OpenJobRow, StepRow

log = structlog.get_logger(__name__)
_IDLE_SECONDS = 0.05


class Coordinator:
    def __init__(self, database: Database, store: Store, dispatcher: Dispatcher, lease_seconds: float) -> None:
        self.trouble: str | None = None
        """What is keeping all work from going on."""
        self.staffed = set(SERVICE_QUEUES.values())
        self.depths = dict.fromkeys(SERVICE_QUEUES.values(), 0)
        self._database, self._dispatcher = database, dispatcher
        self._store = RememberingStore(store)
        self._sealer = Sealer(database, store)
        self._watch = Watch(database, store, dispatcher, grace=lease_seconds / 2)
        self._watch_interval, self._next_watch = min(1.0, lease_seconds / 8), 0.0
        self._events: deque[Event] = deque()
        self._has_work, self._has_orphans, self._stopping = threading.Event(), threading.Event(), threading.Event()

    def nudge(self, *, jobs_dropped: bool = False) -> None:
        """Say that the database has changed; and whether some open jobs may now be wanted by nobody."""
        if jobs_dropped:
            self._has_orphans.set()
        self._has_work.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        if not self._dispatcher.outlives_sender:
            self._send_again("queued", "running")
        self.nudge(jobs_dropped=True)
        thread = threading.Thread(target=self._loop, name="coordinator", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join(10)

    def turn(self) -> None:
        """Hear what has happened, and do a bounded share of what follows from it."""
        self._events += self._dispatcher.events(0 if self._has_work.is_set() else _IDLE_SECONDS)
        self._hear_all()
        if time.monotonic() >= self._next_watch:
            if self._dispatcher.lost_its_queues():
                self._send_again("queued")
            self.staffed, self.depths = self._dispatcher.staffed(), self._dispatcher.depths()
            self._events += self._watch.missed_events(self.depths)
            self._hear_all()
            self._next_watch = time.monotonic() + self._watch_interval
            self._has_work.set()
        if self._has_work.is_set():
            self._has_work.clear()
            self._cancel_orphans()
            more = [survey_stale(self._database, self._store), self._send_unsent()]
            remove_deleted(self._database, spared=self._sealer.under_way)
            if free_storage(self._database, self._store) or any(more):
                self._has_work.set()
            # Last, so that a store too full to take results can still be freed.
            self._sealer.seal_ended()

    def _loop(self) -> None:
        while not self._stopping.is_set():
            try:
                self.turn()
                self.trouble = None
            except Exception as error:
                trouble = outage(error) or "the lab to mend a fault, which is in the gateway's log"
                if trouble != self.trouble:
                    log.exception(trouble)
                self.trouble = trouble
                self._watch.reset()
                self.nudge(jobs_dropped=True)
                self._stopping.wait(self._watch_interval)

    def _hear_all(self) -> None:
        """An event leaves the list only once it is in the database."""
        while self._events:
            event = self._events[0]
            with self._database.writing() as session:
                job = session.scalar(select(OpenJobRow).filter_by(key=event.key))
                if event.what != "started":
                    self._store.job_finished(event.key, wrote_scores=job is None or job.message["kind"] == "score")
                if job:
                    hear(session, job, event)
                elif event.what == "started":
                    self._dispatcher.cancel(event.key)
                elif not session.scalar(select(StepRow.id).filter_by(job_key=event.key, state="finished").limit(1)):
                    record = load(self._store, record_name(event.key), Record)
                    discard(session, [record_name(event.key), *record.outcome.names] if record else [])
            self._events.popleft()
            self._has_work.set()

    def _cancel_orphans(self) -> None:
        if not self._has_orphans.is_set():
            return
        self._has_orphans.clear()
        unwanted = [
            ~exists().where(use.job_key == OpenJobRow.key, use.state == "open") for use in (StepRow, AnalysisRow)
        ]
        with self._database.writing() as session:
            for job in session.scalars(select(OpenJobRow).where(*unwanted)).all():
                self._dispatcher.cancel(job.key)
                session.delete(job)

    def _send_again(self, *states: str) -> None:
        with self._database.writing() as session:
            session.execute(update(OpenJobRow).where(OpenJobRow.state.in_(states)).values(state="unsent"))

    def _send_unsent(self) -> bool:
        """A job that was sent but not marked so is sent again, which does no harm."""
        with self._database.reading() as session:
            rows = session.scalars(
                select(OpenJobRow).filter_by(state="unsent").order_by(OpenJobRow.id).limit(200)
            ).all()
        # Large scenes go first, so that a submission ends on short jobs and no core waits long.
        jobs = [(JOBS.validate_python(row.message), row) for row in rows]
        for job, row in sorted(jobs, key=lambda pair: -_pixels(pair[0])):
            # What is under way goes before what has not begun, so that results come early.
            self._dispatcher.send(job, priority=int(job.kind == "encode" and not row.losses), submission=row.submission)
        if rows:
            with self._database.writing() as session:
                session.execute(
                    update(OpenJobRow).where(OpenJobRow.id.in_([row.id for row in rows])).values(state="queued")
                )
        return bool(rows)


def _pixels(job: Job) -> int:
    return job.scene.geometry.pixels if job.kind == "encode" else 0
