"""Who uses which objects of the store."""

from collections.abc import Collection

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lfbench_gateway.database.tables import HoldingRow


def hold(session: Session, holder: str, names: Collection[str]) -> None:
    held = session.scalars(select(HoldingRow.name).where(HoldingRow.holder == holder, HoldingRow.name.in_(names)))
    session.add_all(HoldingRow(holder=holder, name=name) for name in set(names) - set(held))


def release(session: Session, holder: str) -> None:
    """The coordinator then deletes the objects that have no other holder."""
    session.execute(update(HoldingRow).where(HoldingRow.holder == holder).values(holder=None))


def discard(session: Session, names: Collection[str]) -> None:
    """Mark objects that nothing has claimed, to be deleted unless something does."""
    session.add_all(HoldingRow(holder=None, name=name) for name in names)
