"""Finding the jobs that no event will ever tell of, because a worker, Redis or the gateway itself went down."""

import time
from collections.abc import Mapping

from pydantic import TypeAdapter
from sqlalchemy import select

from lfbench.jobs.dispatch import Dispatcher, Event
from lfbench.jobs.messages import Job
from lfbench.jobs.records import Failure
from lfbench.jobs.store import Store
from lfbench.jobs.survey import finished
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.tables import OpenJobRow

JOBS: TypeAdapter[Job] = TypeAdapter(Job)


class Watch:
    """Its cost follows the number of workers, since a queued job is looked at only when its queue is empty."""

    def __init__(self, database: Database, store: Store, dispatcher: Dispatcher, grace: float) -> None:
        self._database, self._store, self._dispatcher = database, store, dispatcher
        self._grace = grace
        """Longer than a live worker takes to put its lease back into an emptied Redis."""
        self._missing_since: dict[str, float] = {}
        self._unannounced: set[str] = set()

    def reset(self) -> None:
        """After an outage the workers are given their full time to reappear."""
        self._missing_since.clear()

    def missed_events(self, depths: Mapping[str, int]) -> list[Event]:
        drained = [queue for queue, depth in depths.items() if depth == 0]
        with self._database.reading() as session:
            states = select(OpenJobRow.key, OpenJobRow.state)
            watched = {
                key: state
                for query in (
                    states.filter_by(state="running"),
                    states.filter_by(state="queued").where(OpenJobRow.queue.in_(drained)),
                )
                for key, state in session.execute(query)
            }
        held, time_now = self._dispatcher.running(list(watched)), time.monotonic()
        self._missing_since = {key: self._missing_since.get(key, time_now) for key in watched if key not in held}
        lost = [key for key, since in self._missing_since.items() if time_now - since > self._grace][:200]
        # The first time, its own event may simply be on the way.
        suspected, self._unannounced = self._unannounced, {key for key in held if watched[key] == "queued"}
        unannounced = [Event(key=key, what="started", worker="a worker") for key in suspected & self._unannounced]
        return [*unannounced, *(self._fate(key) for key in lost)]

    def _fate(self, key: str) -> Event:
        del self._missing_since[key]
        with self._database.reading() as session:
            row = session.scalars(select(OpenJobRow).filter_by(key=key)).one()
        job = JOBS.validate_python(row.message)
        if finished(job, self._store):
            return Event(key=key, what="finished")
        if row.state == "running":
            return Event(key=key, what="died", failure=Failure(kind=job.kind, cause="its worker was lost"))
        return Event(key=key, what="stopped", log="Its message was lost, and is sent again.")
