"""/v1/protocols"""

from fastapi import APIRouter, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from lfbench.api.common import Page
from lfbench.api.protocols import Protocol, ProtocolRequest
from lfbench_gateway.database.holdings import hold, release
from lfbench_gateway.database.tables import ProtocolRow, SubmissionRow
from lfbench_gateway.dependencies import Caller, NameInPath, Staff, TheLab
from lfbench_gateway.paging import Window, paged
from lfbench_gateway.planning import own_packages, plan_for
from lfbench_gateway.problems import ProblemError

router = APIRouter(prefix="/protocols", tags=["protocols"])


@router.post("", status_code=201)
def create_protocol(request: ProtocolRequest, response: Response, lab: TheLab, staff: Staff) -> Protocol:
    """A protocol never changes. Its anchors run with the first submission, and later ones share them."""
    row = ProtocolRow(name=request.name, definition=request.model_dump(mode="json"))
    with lab.database.writing() as session:
        if session.scalar(select(ProtocolRow.id).filter_by(name=request.name)):
            raise ProblemError(409, "a protocol has this name already; protocols are frozen, so choose another", "name")
        packages = own_packages(session, staff.id, "anchors", request.anchors)
        plan_for(session, request, {}, packages, lab.settings.max_stimuli)
        row.packages = {digest: package.model_dump(mode="json") for digest, package in packages.items()}
        hold(session, f"protocol {request.name}", {name for package in packages.values() for name in package.names})
        session.add(row)
    response.headers["Location"] = f"/v1/protocols/{request.name}"
    return _described(row)


@router.get("")
def list_protocols(window: Window, lab: TheLab, _: Caller) -> Page[Protocol]:
    with lab.database.reading() as session:
        return paged(session, select(ProtocolRow).order_by(ProtocolRow.id), window, _described)


@router.get("/{name}")
def get_protocol(name: NameInPath, lab: TheLab, _: Caller) -> Protocol:
    with lab.database.reading() as session:
        return _described(found_protocol(session, name))


@router.delete("/{name}", status_code=204)
def delete_protocol(name: NameInPath, lab: TheLab, _: Staff) -> None:
    with lab.database.writing() as session:
        row = found_protocol(session, name)
        if session.scalar(
            select(SubmissionRow.id).filter_by(protocol=name).where(SubmissionRow.state != "deleted").limit(1)
        ):
            raise ProblemError(409, "this protocol has submissions; delete them first")
        release(session, f"protocol {name}")
        session.delete(row)
    lab.coordinator.nudge()


def found_protocol(session: Session, name: str) -> ProtocolRow:
    row = session.scalar(select(ProtocolRow).filter_by(name=name))
    if row is None:
        raise ProblemError(404, "there is no such protocol")
    return row


def _described(row: ProtocolRow) -> Protocol:
    return Protocol.model_validate(row, from_attributes=True)
