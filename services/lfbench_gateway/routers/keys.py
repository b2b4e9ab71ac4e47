"""/v1/keys"""

from typing import Annotated

import structlog
from fastapi import APIRouter, Path
from sqlalchemy import func, select

from lfbench.api.common import Page
from lfbench.api.keys import Key, KeyRequest, NewKey
from lfbench_gateway.database.tables import KeyRow, now
from lfbench_gateway.dependencies import Staff, TheLab
from lfbench_gateway.keyring import as_key
from lfbench_gateway.paging import Window, paged
from lfbench_gateway.problems import ProblemError

router = APIRouter(prefix="/keys", tags=["keys"])
log = structlog.get_logger(__name__)


@router.post("", status_code=201)
def create_key(request: KeyRequest, lab: TheLab, staff: Staff) -> NewKey:
    key = lab.keyring.issue(request)
    log.info("key issued", key=key.id, role=key.role, by=staff.id)
    return key


@router.get("")
def list_keys(window: Window, lab: TheLab, _: Staff) -> Page[Key]:
    with lab.database.reading() as session:
        return paged(session, select(KeyRow).order_by(KeyRow.id), window, as_key)


@router.delete("/{key_id}", status_code=204)
def revoke_key(key_id: Annotated[int, Path(ge=1, le=2**31 - 1)], lab: TheLab, staff: Staff) -> None:
    """The key stops working at once. Its submissions go on, and the lab still sees them."""
    with lab.database.writing() as session:
        row = session.get(KeyRow, key_id)
        if row is None:
            raise ProblemError(404, "there is no such key")
        others = (
            select(func.count()).select_from(KeyRow).filter_by(role="lab", revoked_at=None).where(KeyRow.id != key_id)
        )
        if not session.scalar(others):
            raise ProblemError(409, "this is the last key with the role lab; create another first")
        row.revoked_at = row.revoked_at or now()
    lab.keyring.forget()
    log.info("key revoked", key=key_id, by=staff.id)
