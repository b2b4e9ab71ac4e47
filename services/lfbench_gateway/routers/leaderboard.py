"""/v1/protocols/{name}/leaderboard, and publishing to it."""

from fastapi import APIRouter
from sqlalchemy import or_, select

from lfbench.api.keys import Key
from lfbench.api.leaderboard import Entry, Leaderboard
from lfbench.api.protocols import ProtocolRequest
from lfbench_gateway.database.tables import SubmissionRow
from lfbench_gateway.dependencies import Caller, IdInPath, NameInPath, TheLab
from lfbench_gateway.lab import Lab
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.routers.protocols import found_protocol
from lfbench_gateway.submitting import visible

router = APIRouter(tags=["leaderboard"])
_ENDED = ("finished", "failed")


@router.get("/protocols/{name}/leaderboard")
def get_leaderboard(name: NameInPath, lab: TheLab, caller: Caller) -> Leaderboard:
    """The published submissions and the caller's own, the best first. The lab sees all."""
    query = select(SubmissionRow).filter_by(protocol=name, fault=None).where(SubmissionRow.state.in_(_ENDED))
    if caller.role != "lab":
        query = query.where(or_(SubmissionRow.published, SubmissionRow.key_id == caller.id))
    with lab.database.reading() as session:
        protocol = ProtocolRequest.model_validate(found_protocol(session, name).definition)
        entries = [entry for row in session.scalars(query.order_by(SubmissionRow.id)) for entry in _entries(row)]
    ranked = sorted((entry for entry in entries if entry.complete), key=lambda entry: entry.averages[0].bd_rate or 0)
    for rank, entry in enumerate(ranked, 1):
        entry.rank = rank
    return Leaderboard(
        protocol=name,
        anchor=protocol.anchor or next(iter(protocol.anchors)),
        metrics=list(protocol.metrics),
        entries=[*ranked, *(entry for entry in entries if not entry.complete)],
    )


@router.put("/submissions/{submission_id}/publication", status_code=204)
def publish_submission(submission_id: IdInPath, lab: TheLab, caller: Caller) -> None:
    """Its owner shows its BD-rates and times to all who have a key. Its package, logs and report stay private."""
    _set_published(lab, caller, submission_id, published=True)


@router.delete("/submissions/{submission_id}/publication", status_code=204)
def withdraw_submission(submission_id: IdInPath, lab: TheLab, caller: Caller) -> None:
    """Its owner or the lab makes it private again."""
    _set_published(lab, caller, submission_id, published=False)


def _set_published(lab: Lab, caller: Key, public_id: str, *, published: bool) -> None:
    with lab.database.writing() as session:
        row = visible(session, caller, public_id)
        if published and row.key_id != caller.id:
            raise ProblemError(403, "only its owner may publish a submission")
        if published and row.state not in _ENDED:
            raise ProblemError(409, f"this submission is {row.state}; it can be published once it has run to its end")
        row.published = published
    lab.statuses.forget()


def _entries(row: SubmissionRow) -> list[Entry]:
    origin = {"submission": row.public_id, "name": row.name, "owner": row.key.name, "published": row.published}
    return [Entry.model_validate({**summary, **origin, "rank": None}) for summary in row.summaries.values() if summary]
