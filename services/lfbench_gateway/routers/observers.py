"""/v1/studies/{id}/observers"""

import secrets

from fastapi import APIRouter
from sqlalchemy import select

from lfbench.analysis.names import name_key
from lfbench.api.common import Page
from lfbench.api.studies import Link, LinksRequest, ObserverProgress
from lfbench_gateway.database.study_tables import ObserverRow
from lfbench_gateway.dependencies import IdInPath, NameInPath, Staff, TheLab
from lfbench_gateway.keyring import secret_digest
from lfbench_gateway.paging import Window, paged
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.studies.keeping import found
from lfbench_gateway.studies.sessions import OBSERVERS, progress

router = APIRouter(prefix="/studies/{study_id}/observers", tags=["studies"])


@router.post("", status_code=201)
def issue_links(study_id: IdInPath, request: LinksRequest, lab: TheLab, _: Staff) -> list[Link]:
    """Adds observers. Their names begin with the study's id, so that the votes of two studies can be pooled."""
    with lab.database.writing() as session:
        study = found(session, study_id)
        if study.state != "open":
            raise ProblemError(409, f"this study is {study.state}; links are issued while it is open")
        labs = session.scalars(select(ObserverRow.lab).filter_by(study_id=study.id)).all()
        # The scale would take two spellings for two labs.
        cohort = next((known for known in set(labs) if name_key(known) == name_key(request.lab)), request.lab)
        rows = [
            ObserverRow(study_id=study.id, number=number, name=f"o{study_id[:6]}-{number:03}", lab=cohort)
            for number in range(len(labs) + 1, len(labs) + request.count + 1)
        ]
        links = [_new_link(row) for row in rows]
        session.add_all(rows)
    return links


@router.get("")
def list_observers(study_id: IdInPath, window: Window, lab: TheLab, _: Staff) -> Page[ObserverProgress]:
    with lab.database.reading() as session:
        query = OBSERVERS.filter_by(study_id=found(session, study_id).id).order_by(ObserverRow.number)
        return paged(session, query, window, lambda row: progress(session, row))


@router.post("/{observer}/link", status_code=201)
def reissue_link(study_id: IdInPath, observer: NameInPath, lab: TheLab, _: Staff) -> Link:
    """For a link that is lost or has leaked. The observer keeps their votes, and the earlier link stops working."""
    with lab.database.writing() as session:
        row = session.scalar(OBSERVERS.filter_by(study_id=found(session, study_id).id, name=observer))
        if row is None:
            raise ProblemError(404, "this study has no such observer")
        return _new_link(row)


def _new_link(row: ObserverRow) -> Link:
    """The secret is the address's fragment, which browsers put in no request, so no log or Referer has it."""
    secret = secrets.token_urlsafe(33)
    row.digest = secret_digest(secret)
    return Link(observer=row.name, lab=row.lab, path=f"observe#{secret}")
