"""A submission's status, cheap enough to be polled."""

import asyncio
import hashlib
import time
from collections import defaultdict
from dataclasses import dataclass

from cachetools import LRUCache
from sqlalchemy import func, select
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from lfbench.api.submissions import Stage, Submission
from lfbench.jobs.dispatch import KIND_QUEUES
from lfbench_gateway.coordination.coordinator import Coordinator
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.tables import OpenJobRow, StepRow, SubmissionRow
from lfbench_gateway.tallies import WHOLE

# A status is reused for the first of these times in any case, and for the second if nothing has been written.
_FRESH_SECONDS = 0.2
_QUIET_SECONDS = 2.0


@dataclass(frozen=True)
class Posted:
    key_id: int
    is_running: bool
    body: bytes
    etag: str
    version: int
    made_at: float


class StatusBoard:
    def __init__(self, database: Database, coordinator: Coordinator) -> None:
        self._database = database
        self._coordinator = coordinator
        self._posted: LRUCache[str, Posted] = LRUCache(10_000)
        self._making = asyncio.Lock()
        """So that the polls which arrive while a status is being made share it."""

    async def get(self, public_id: str) -> Posted | None:
        if posted := self._still_good(public_id):
            return posted
        async with self._making:
            board = self._posted
            if posted := self._still_good(public_id) or await run_in_threadpool(self._make, public_id):
                board[public_id] = posted
            return posted

    def forget(self) -> None:
        """Call after a request has changed a submission, so that its sender sees the change at once."""
        self._posted = LRUCache(self._posted.maxsize)

    def describe(self, session: Session, row: SubmissionRow) -> Submission:
        is_running = row.state == "running"
        counts: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for name, count in row.counts.items():
            stage, _, part = name.partition(".")
            counts[stage][part] = count if is_running or part != "open" else 0
        running = _running_jobs(session, row) if is_running else {}
        stages = {
            kind: Stage(**counts[kind], running_jobs=running.get(kind, 0)) for kind in KIND_QUEUES if kind in counts
        }
        return Submission.model_validate(
            {
                name: getattr(row, name)
                for name in ("name", "protocol", "state", "fault", "published", "created_at", "ended_at")
            }
            | {"id": row.public_id, "owner": row.key.name, "stimuli": counts[WHOLE], "stages": stages}
            | {"waiting_for": self._waiting_for(stages) if is_running else []}
        )

    def _still_good(self, public_id: str) -> Posted | None:
        if posted := self._posted.get(public_id):
            lasts = _QUIET_SECONDS if posted.version == self._database.version else _FRESH_SECONDS
            return posted if time.monotonic() - posted.made_at < lasts else None
        return None

    def _waiting_for(self, stages: dict[str, Stage]) -> list[str]:
        if trouble := self._coordinator.trouble:
            return [trouble]
        wanted = dict.fromkeys(KIND_QUEUES[kind] for kind, stage in stages.items() if stage.open)
        busy = {KIND_QUEUES[kind] for kind, stage in stages.items() if stage.running_jobs}
        return [
            f"its turn on queue {queue}" if queue in self._coordinator.staffed else f"no worker on queue {queue}"
            for queue in wanted
            if queue not in busy
        ]

    def _make(self, public_id: str) -> Posted | None:
        version, made_at = self._database.version, time.monotonic()
        with self._database.reading() as session:
            row = session.scalar(select(SubmissionRow).filter_by(public_id=public_id))
            if row is None or row.state == "deleted":
                return None
            body = self.describe(session, row).model_dump_json().encode()
        etag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
        return Posted(row.key_id, row.state == "running", body, etag, version, made_at)


def _running_jobs(session: Session, row: SubmissionRow) -> dict[str, int]:
    """By kind. The query starts from the running jobs, which are as few as the workers."""
    keys = session.scalars(select(OpenJobRow.key).filter_by(state="running")).all()
    counted = select(StepRow.submission_id, StepRow.kind, func.count(StepRow.job_key.distinct()))
    found = counted.where(StepRow.job_key.in_(keys), StepRow.state == "open").group_by(
        StepRow.submission_id, StepRow.kind
    )
    return {kind: count for submission_id, kind, count in session.execute(found) if submission_id == row.id}
