"""The tables. A change here needs a migration beside it, which a test holds."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, DateTime, Dialect, ForeignKey, Index, MetaData, Text, TypeDecorator, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

Document = dict[str, Any]


def now() -> datetime:
    return datetime.now(UTC)


class _Moment(TypeDecorator[datetime]):
    """In UTC, which SQLite would otherwise forget."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, Document: JSON(none_as_null=True), datetime: _Moment}

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


class KeyRow(Table):
    __tablename__ = "keys"

    name: Mapped[str]
    role: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    max_open: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)
    revoked_at: Mapped[datetime | None]


class SceneRow(Table):
    __tablename__ = "scenes"

    name: Mapped[str] = mapped_column(unique=True)
    planned: Mapped[Document]
    """A `PlannedScene`."""
    created_at: Mapped[datetime] = mapped_column(default=now)


class PackageRow(Table):
    __tablename__ = "packages"
    __table_args__ = (UniqueConstraint("key_id", "digest"),)

    key_id: Mapped[int] = mapped_column(ForeignKey("keys.id"))
    digest: Mapped[str]
    package: Mapped[Document]
    created_at: Mapped[datetime] = mapped_column(default=now)


class ProtocolRow(Table):
    __tablename__ = "protocols"

    name: Mapped[str] = mapped_column(unique=True)
    definition: Mapped[Document]
    """A `ProtocolRequest`."""
    packages: Mapped[Document]
    """The `Package` of each anchor that has one, by digest."""
    created_at: Mapped[datetime] = mapped_column(default=now)


class SubmissionRow(Table):
    __tablename__ = "submissions"
    __table_args__ = (UniqueConstraint("key_id", "idempotency_key"), Index(None, "key_id", "state"))

    public_id: Mapped[str] = mapped_column(unique=True)
    key_id: Mapped[int] = mapped_column(ForeignKey("keys.id"))
    protocol: Mapped[str] = mapped_column(index=True)
    name: Mapped[str | None]
    idempotency_key: Mapped[str | None]
    request_digest: Mapped[str]
    terms: Mapped[Document]
    """Its `Plan`, less the batches."""
    state: Mapped[str]
    """One of the API's states, or `deleted` until its storage is freed."""
    sealed: Mapped[bool] = mapped_column(default=False, index=True)
    """Whether its final results are in the store, so that the coordinator is done with it."""
    changes: Mapped[int] = mapped_column(default=0)
    """How often it was cancelled, retried or deleted."""
    fault: Mapped[str | None]
    """Why the gateway gave it up, if it did."""
    counts: Mapped[Document]
    """The sum of its batches' counts, kept up so that a status costs the same at any size."""
    summaries: Mapped[Document]
    """For each submitted condition, its `Summary` once the submission has ended."""
    published: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)
    ended_at: Mapped[datetime | None]

    key: Mapped[KeyRow] = relationship(lazy="joined", innerjoin=True)


class BatchRow(Table):
    __tablename__ = "batches"
    __table_args__ = (Index(None, "submission_id", "stale"),)

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id", ondelete="CASCADE"))
    batch: Mapped[Document]
    counts: Mapped[Document]
    stale: Mapped[int] = mapped_column(default=1, index=True)
    """How many things have happened to it since it was last surveyed."""


class OpenJobRow(Table):
    """A job that some submission waits for. However many do, it runs once."""

    __tablename__ = "open_jobs"
    __table_args__ = (Index(None, "state", "queue"),)

    key: Mapped[str] = mapped_column(unique=True)
    queue: Mapped[str]
    message: Mapped[Document]
    submission: Mapped[str]
    """The first to ask for it, for the logs."""
    state: Mapped[str] = mapped_column(default="unsent")
    """unsent, queued or running."""
    losses: Mapped[int] = mapped_column(default=0)
    """How often its process or its worker has died."""


class JobUse(Table):
    """That something waits or has waited for a job, and how that went."""

    __abstract__ = True

    job_key: Mapped[str]
    state: Mapped[str] = mapped_column(default="open")
    """open, finished, failed or cancelled."""
    attempts: Mapped[int] = mapped_column(default=0)
    cause: Mapped[str | None]
    log: Mapped[str] = mapped_column(default="")


class StepRow(JobUse):
    """One batch's use of one job, which stays as its history."""

    __tablename__ = "steps"
    __table_args__ = (UniqueConstraint("batch_id", "job_key"), Index(None, "job_key", "state"))

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id", ondelete="CASCADE"), index=True)
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"))
    kind: Mapped[str]
    scene: Mapped[str]
    hidden: Mapped[bool]
    stimulus: Mapped[str | None]
    reopenings: Mapped[int] = mapped_column(default=0)
    """How often it was said to be finished while the store said otherwise."""


class AnalysisRow(JobUse):
    __tablename__ = "analyses"
    __table_args__ = (Index(None, "job_key", "state"),)

    public_id: Mapped[str] = mapped_column(unique=True)
    key_id: Mapped[int] = mapped_column(ForeignKey("keys.id"))
    name: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class HoldingRow(Table):
    """That something uses an object in the store. An object goes when its last holder does."""

    __tablename__ = "holdings"
    __table_args__ = (Index(None, "holder", "name"),)

    holder: Mapped[str | None]
    """None once the holder has gone, until the object has been dealt with."""
    name: Mapped[str] = mapped_column(index=True)
