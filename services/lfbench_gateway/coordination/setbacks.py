"""Telling an outage, which holds up all work until it passes, from a fault of one submission, which must not."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from kombu.exceptions import KombuError
from redis import RedisError
from sqlalchemy import update
from sqlalchemy.exc import OperationalError

from lfbench.errors import InputError
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.tables import BatchRow, StepRow, SubmissionRow, now

log = structlog.get_logger(__name__)


def outage(error: Exception) -> str | None:
    """What has to be waited for, if `error` is an outage."""
    if isinstance(error, RedisError | KombuError):
        return "Redis, which is unreachable"
    if isinstance(error, OperationalError):
        return "the database, which is unreachable"
    return "the store, which is unreachable or full" if isinstance(error, OSError) else None


@contextmanager
def confined_to(submission_id: int, database: Database) -> Iterator[None]:
    """End the submission on any error but an outage: when a plug-in that it names has been removed, say."""
    try:
        yield
    except Exception as error:
        if outage(error):
            raise
        with database.writing() as session:
            row = session.get_one(SubmissionRow, submission_id)
            log.exception("submission abandoned", submission=row.public_id)
            row.fault = str(error) if isinstance(error, InputError) else "the gateway has a fault, which is in its log"
            row.sealed = row.state != "deleted"
            if row.state == "running":
                row.state, row.ended_at = "failed", now()
            session.execute(update(BatchRow).filter_by(submission_id=row.id).values(stale=0))
            session.execute(update(StepRow).filter_by(submission_id=row.id, state="open").values(state="cancelled"))
