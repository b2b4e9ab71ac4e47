"""What requests do to submissions. Each only writes to the database; the coordinator does the rest."""

from collections import Counter
from uuid import uuid4

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from lfbench.api.keys import Key
from lfbench.api.protocols import ProtocolRequest
from lfbench.api.submissions import SubmissionRequest
from lfbench.jobs.keys import content_key
from lfbench.jobs.packages import Package
from lfbench.jobs.survey import Standing
from lfbench_gateway.database.holdings import hold
from lfbench_gateway.database.tables import BatchRow, KeyRow, ProtocolRow, StepRow, SubmissionRow, now
from lfbench_gateway.planning import own_packages, plan_for
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.settings import GatewaySettings
from lfbench_gateway.tallies import tally


def not_found() -> ProblemError:
    """Another's submission gets the same answer as none."""
    return ProblemError(404, "there is no such submission")


def may_see(caller: Key, key_id: int) -> bool:
    return caller.role == "lab" or caller.id == key_id


def visible(session: Session, caller: Key, public_id: str) -> SubmissionRow:
    row = session.scalar(select(SubmissionRow).filter_by(public_id=public_id))
    if row is None or row.state == "deleted" or not may_see(caller, row.key_id):
        raise not_found()
    return row


def submit(
    session: Session, caller: Key, request: SubmissionRequest, idempotency_key: str | None, settings: GatewaySettings
) -> SubmissionRow:
    digest = content_key(request)
    earlier = select(SubmissionRow).filter_by(key_id=caller.id, idempotency_key=idempotency_key)
    if idempotency_key and (row := session.scalar(earlier)):
        if row.request_digest != digest:
            raise ProblemError(422, "it was used for another request; choose a new one", "Idempotency-Key")
        return row
    protocol = session.scalar(select(ProtocolRow).filter_by(name=request.protocol))
    if protocol is None:
        raise ProblemError(422, "there is no such protocol", "protocol")
    _check_quota(session, caller.id)
    kept = (
        select(func.count())
        .select_from(SubmissionRow)
        .filter_by(key_id=caller.id)
        .where(SubmissionRow.state != "deleted")
    )
    if (session.scalar(kept) or 0) >= settings.max_submissions:
        raise ProblemError(
            429, f"a key may keep {settings.max_submissions} submissions; delete one that you have done with"
        )
    own = own_packages(session, caller.id, "conditions", request.conditions)
    packages = {digest: Package.model_validate(package) for digest, package in protocol.packages.items()} | own
    terms = ProtocolRequest.model_validate(protocol.definition)
    plan = plan_for(session, terms, request.conditions, packages, settings.max_stimuli)
    counts = [tally(Standing(stimulus) for stimulus in batch.stimuli) for batch in plan.batches]
    row = SubmissionRow(
        public_id=uuid4().hex,
        key_id=caller.id,
        protocol=protocol.name,
        name=request.name,
        idempotency_key=idempotency_key,
        request_digest=digest,
        terms=plan.model_dump(mode="json", exclude={"batches"}),
        state="running",
        summaries=dict.fromkeys(request.conditions),
        counts=dict(sum(map(Counter, counts), Counter[str]())),
    )
    session.add(row)
    session.flush()
    hold(session, row.public_id, {name for package in own.values() for name in package.names})
    session.add_all(
        BatchRow(submission_id=row.id, batch=batch.model_dump(mode="json"), counts=count)
        for batch, count in zip(plan.batches, counts, strict=True)
    )
    return row


def cancel(session: Session, row: SubmissionRow) -> None:
    if row.state == "running":
        row.ended_at = now()
        _change(session, row, "cancelled", steps_from="open")
    elif row.state != "cancelled":
        raise ProblemError(409, f"this submission has already ended as {row.state}")


def retry(session: Session, row: SubmissionRow) -> None:
    if row.state == "finished":
        raise ProblemError(409, "this submission has finished, and no job of it failed")
    if row.state != "running":
        _check_quota(session, row.key_id)
    row.ended_at = None
    _change(session, row, "running", steps_from="failed")


def delete(session: Session, row: SubmissionRow) -> None:
    row.idempotency_key = None
    _change(session, row, "deleted", steps_from="open")


def _change(session: Session, row: SubmissionRow, state: str, steps_from: str) -> None:
    """Cancelled steps are opened again by the survey that follows, if the submission runs and they are still needed."""
    row.state, row.sealed, row.fault = state, False, None
    row.changes += 1
    steps = update(StepRow).filter_by(submission_id=row.id, state=steps_from)
    session.execute(steps.values(state="cancelled", cause=None, reopenings=0))
    session.execute(update(BatchRow).filter_by(submission_id=row.id).values(stale=BatchRow.stale + 1))


def _check_quota(session: Session, key_id: int) -> None:
    quota = session.get_one(KeyRow, key_id).max_open
    running = select(func.count()).select_from(SubmissionRow).filter_by(key_id=key_id, state="running")
    if (session.scalar(running) or 0) >= quota:
        raise ProblemError(
            429, f"this key's quota of running submissions is {quota}; wait for one to end, or cancel one"
        )
