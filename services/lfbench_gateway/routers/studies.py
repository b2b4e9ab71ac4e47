"""/v1/studies"""

from typing import Annotated

import structlog
from fastapi import APIRouter, Query, Request, Response
from pydantic import ValidationError
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from lfbench.api.common import Page
from lfbench.api.studies import RunStudyRequest, Study, StudyRequest
from lfbench.errors import invalid
from lfbench.report.results import Results
from lfbench_gateway.database.holdings import release
from lfbench_gateway.database.study_tables import StudyRow
from lfbench_gateway.dependencies import DigestInPath, IdInPath, Staff, TheLab
from lfbench_gateway.paging import Window, paged
from lfbench_gateway.problems import ProblemError, blaming
from lfbench_gateway.routers.results import results_for
from lfbench_gateway.studies import keeping
from lfbench_gateway.studies.keeping import described, found
from lfbench_gateway.studies.votes import has_votes, votes_csv
from lfbench_gateway.submitting import visible
from lfbench_gateway.uploads import BINARY_BODY, received

router = APIRouter(tags=["studies"])
log = structlog.get_logger(__name__)

DryRun = Annotated[bool, Query(description="Check it and give its outline, but keep nothing.")]
_JSON_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}}}


@router.post("/studies", status_code=201)
def create_study(request: StudyRequest, lab: TheLab, staff: Staff, dry_run: DryRun = False) -> Study:
    with lab.database.reading() as session:
        if visible(session, staff, request.submission).state == "running":
            raise ProblemError(409, "it is still running; make the study when it has ended", "submission")
    results = results_for(lab, staff, request.submission)
    return described(keeping.create(lab, request.design, results, request.submission, dry_run=dry_run))


@router.post("/run-studies", status_code=201, openapi_extra=_JSON_BODY)
async def create_study_from_run(request: Request, lab: TheLab, _: Staff, dry_run: DryRun = False) -> Study:
    """The body has `design`, as for a submission, and `results`, a local run's results.json. Its fields follow."""
    # Read here, after the key is checked, since it may be far larger than other documents.
    body = await request.body()

    def create() -> Study:
        try:
            sent = RunStudyRequest.model_validate_json(body)
        except ValidationError as error:
            raise ProblemError(422, str(invalid(error))) from error
        return described(keeping.create(lab, sent.design, sent.results, None, dry_run=dry_run))

    return await run_in_threadpool(create)


@router.put("/studies/{study_id}/fields/{digest}", openapi_extra=BINARY_BODY)
async def upload_study_field(
    study_id: IdInPath, digest: DigestInPath, request: Request, lab: TheLab, staff: Staff
) -> Study:
    """The body is the file `fields/{digest}` of the run's store. The study opens with its last field."""
    if digest not in (await run_in_threadpool(get_study, study_id, lab, staff)).missing:
        raise ProblemError(409, "the study is not waiting for this field")
    with blaming("body"):
        async with received(request, lab.store, "") as path:
            return described(await run_in_threadpool(keeping.add_field, lab, study_id, digest, path))


@router.get("/studies")
def list_studies(window: Window, lab: TheLab, _: Staff) -> Page[Study]:
    """The newest first."""
    with lab.database.reading() as session:
        return paged(session, select(StudyRow).order_by(StudyRow.id.desc()), window, described)


@router.get("/studies/{study_id}")
def get_study(study_id: IdInPath, lab: TheLab, _: Staff) -> Study:
    with lab.database.reading() as session:
        return described(found(session, study_id))


@router.get("/studies/{study_id}/results")
def get_study_results(study_id: IdInPath, lab: TheLab, _: Staff) -> Results:
    """The rates and metrics of the stimuli that it shows."""
    with lab.database.reading() as session:
        return keeping.results_of(lab, found(session, study_id))


@router.get("/studies/{study_id}/votes.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def get_study_votes(study_id: IdInPath, lab: TheLab, _: Staff) -> Response:
    """Every vote so far, as `lfbench scale` reads them."""
    with lab.database.reading() as session:
        content = votes_csv(session, found(session, study_id))
    return Response(content, headers={"Content-Disposition": 'attachment; filename="votes.csv"'}, media_type="text/csv")


@router.delete("/studies/{study_id}", status_code=204)
def delete_study(study_id: IdInPath, lab: TheLab, staff: Staff) -> None:
    """Its links and votes go with it."""
    with lab.database.writing() as session:
        row = found(session, study_id)
        if row.state == "open" and has_votes(session, row):
            raise ProblemError(409, "this study is open and has votes; close it and export them first")
        release(session, study_id)
        session.delete(row)
    lab.coordinator.nudge()
    log.info("study deleted", study=study_id, by=staff.id)
