"""Studies in the database, and what they hold in the store."""

from pathlib import Path
from uuid import uuid4

from sqlalchemy import select
from sqlalchemy.orm import Session

from lfbench.api.studies import Study, StudyDesign
from lfbench.jobs.keys import content_key
from lfbench.jobs.store import save
from lfbench.report.results import Results
from lfbench_gateway.database.holdings import hold
from lfbench_gateway.database.study_tables import StudyRow
from lfbench_gateway.database.tables import now
from lfbench_gateway.lab import Lab
from lfbench_gateway.problems import ProblemError, blaming
from lfbench_gateway.snapshots import snapshot_name
from lfbench_gateway.studies.fields import field_name, import_stored
from lfbench_gateway.studies.plan import StudyPlan, plan_study
from lfbench_gateway.uploads import claiming


def found(session: Session, public_id: str) -> StudyRow:
    row = session.scalar(select(StudyRow).filter_by(public_id=public_id))
    if row is None:
        raise ProblemError(404, "there is no such study")
    return row


def plan_of(row: StudyRow) -> StudyPlan:
    return StudyPlan.model_validate(row.plan)


def results_of(lab: Lab, row: StudyRow) -> Results:
    return Results.model_validate_json(lab.store.file(snapshot_name(row.public_id)).read_bytes())


def described(row: StudyRow) -> Study:
    plan = plan_of(row)
    same = {name: getattr(row, name) for name in ("state", "submission", "missing", "analysis", "created_at")}
    return Study(id=row.public_id, name=plan.design.name, design=plan.design, outline=plan.outline, **same)


def create(lab: Lab, design: StudyDesign, results: Results, submission: str | None, *, dry_run: bool) -> StudyRow:
    """The study holds its own fields and scores, so it outlives their submission. An unfinished upload is resumed."""
    with blaming("design"):
        plan, shown = plan_study(design, results)
    row = StudyRow(
        public_id="" if dry_run else uuid4().hex,
        submission=submission,
        request_digest=content_key(design, shown),
        state="draft",
        plan=plan.model_dump(mode="json"),
        missing=[],
        created_at=now(),
    )
    if dry_run:
        return row
    with lab.database.writing() as session:
        earlier = select(StudyRow).filter_by(request_digest=row.request_digest, state="uploading")
        if resumed := session.scalar(earlier):
            return resumed
        # Nothing is freed while this has the turn to write, so what exists now stays.
        row.missing = [digest for digest in plan.digests if not lab.store.exists(field_name(digest))]
        if row.missing and submission:
            raise ProblemError(409, "this submission's views are no longer in the store; submit it again")
        row.state = "uploading" if row.missing else "open"
        hold(session, row.public_id, [snapshot_name(row.public_id), *map(field_name, plan.digests)])
        save(lab.store, snapshot_name(row.public_id), shown)
        session.add(row)
    return row


def add_field(lab: Lab, public_id: str, digest: str, upload: Path) -> StudyRow:
    import_stored(lab.store, upload, digest)
    with claiming(lab, public_id, [field_name(digest)]) as session:
        row = found(session, public_id)
        row.missing = [other for other in row.missing if other != digest]
        if row.state == "uploading" and not row.missing:
            row.state = "open"
    return row
