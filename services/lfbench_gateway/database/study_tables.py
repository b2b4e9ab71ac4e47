"""The tables of subjective studies."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lfbench_gateway.database.tables import Document, Table, now


class StudyRow(Table):
    __tablename__ = "studies"

    public_id: Mapped[str] = mapped_column(unique=True)
    submission: Mapped[str | None]
    request_digest: Mapped[str]
    state: Mapped[str]
    plan: Mapped[Document]
    """A `StudyPlan`."""
    missing: Mapped[list[str]] = mapped_column(JSON)
    """The digests of the fields that are still to be uploaded."""
    analysis: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class ObserverRow(Table):
    __tablename__ = "observers"
    __table_args__ = (UniqueConstraint("study_id", "number"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    number: Mapped[int]
    name: Mapped[str]
    lab: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    """Of the secret in their link."""

    study: Mapped[StudyRow] = relationship(lazy="joined", innerjoin=True)


class TrialRow(Table):
    """A trial and its one vote. Orders are stored, so that not even an upgrade changes them."""

    __tablename__ = "trials"
    __table_args__ = (UniqueConstraint("observer_id", "number"),)

    observer_id: Mapped[int] = mapped_column(ForeignKey("observers.id", ondelete="CASCADE"))
    number: Mapped[int]
    task: Mapped[str]
    kind: Mapped[str]
    scene: Mapped[str]
    left: Mapped[str]
    right: Mapped[str]
    answer: Mapped[str | None]
    """A rating's category, or the name of a pair's winner."""
    viewing: Mapped[Document | None]
    voted_at: Mapped[datetime | None]
