"""Removing deleted submissions, and freeing the storage that nothing uses."""

from collections.abc import Collection

from sqlalchemy import delete, select

from lfbench.jobs.store import Store
from lfbench_gateway.coordination.sealing import SURVEYED
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.holdings import release
from lfbench_gateway.database.tables import HoldingRow, SubmissionRow


def remove_deleted(database: Database, spared: Collection[int]) -> None:
    """Each is surveyed a last time first, so that all that it made is known."""
    with database.reading() as session:
        rows = session.scalars(select(SubmissionRow).filter_by(sealed=False, state="deleted").where(SURVEYED)).all()
    for row in rows:
        if row.id not in spared:
            with database.writing() as session:
                release(session, row.public_id)
                session.execute(delete(SubmissionRow).filter_by(id=row.id))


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
