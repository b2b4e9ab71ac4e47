"""/v1/analyses"""

import mimetypes
from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError
from pydantic_core import from_json
from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from lfbench.api.analyses import MAX_TABLES, Analysis, AnalysisRequest
from lfbench.api.common import Page
from lfbench.api.keys import Key
from lfbench.errors import invalid
from lfbench.jobs.messages import TableRole
from lfbench_gateway.analyses import described, outputs_of, start_analysis
from lfbench_gateway.database.holdings import release
from lfbench_gateway.database.tables import AnalysisRow
from lfbench_gateway.dependencies import Caller, IdInPath, TheLab
from lfbench_gateway.paging import Window, paged
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.submitting import may_see

router = APIRouter(prefix="/analyses", tags=["analyses"])

_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FIELDS = {
    "name": {"type": "string"},
    "scale": {"type": "string", "description": "The options of `lfbench scale`, as a JSON object."},
    "evaluation": {"type": "string", "description": "The options of `lfbench evaluate`, as a JSON object."},
}
_FORM = {"type": "object", "properties": dict.fromkeys(get_args(TableRole), _FILES) | _FIELDS}


@router.post(
    "",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}},
)
async def create_analysis(request: Request, response: Response, lab: TheLab, caller: Caller) -> Analysis:
    """Votes are scaled. Metrics are evaluated against that scale, or against the scores that are sent."""
    # Declared form fields would be read before the key is checked.
    tables: list[dict[str, Any]] = []
    fields: dict[str, Any] = {}
    async with request.form(max_files=MAX_TABLES, max_fields=len(_FIELDS)) as form:
        for part, value in form.multi_items():
            if isinstance(value, str):
                fields[part] = value if part == "name" else _document(part, value)
            else:
                tables.append({"role": part, "name": value.filename, "content": await value.read()})
    try:
        asked = AnalysisRequest.model_validate(fields | {"tables": tables})
    except ValidationError as error:
        raise ProblemError(422, str(invalid(error))) from error
    analysis = await run_in_threadpool(start_analysis, lab, caller.id, asked)
    response.headers["Location"] = f"/v1/analyses/{analysis.id}"
    return analysis


@router.get("")
def list_analyses(window: Window, lab: TheLab, caller: Caller) -> Page[Analysis]:
    query = select(AnalysisRow).order_by(AnalysisRow.id.desc())
    with lab.database.reading() as session:
        visible = query if caller.role == "lab" else query.filter_by(key_id=caller.id)
        return paged(session, visible, window, lambda row: described(lab, row))


@router.get("/{analysis_id}")
def get_analysis(analysis_id: IdInPath, lab: TheLab, caller: Caller) -> Analysis:
    with lab.database.reading() as session:
        row = _visible(session, caller, analysis_id)
    return described(lab, row)


@router.get("/{analysis_id}/files/{path:path}", response_class=Response, responses={200: {"content": {"*/*": {}}}})
def get_analysis_file(analysis_id: IdInPath, path: str, lab: TheLab, caller: Caller) -> Response:
    """One of its `files`."""
    with lab.database.reading() as session:
        row = _visible(session, caller, analysis_id)
    if path not in described(lab, row).files:
        raise ProblemError(404, "this analysis has no such file")
    with outputs_of(lab, row) as archive:
        content = archive.read(path)
    headers = {"Content-Disposition": f'attachment; filename="{path.rpartition("/")[2]}"'}
    return Response(content, headers=headers, media_type=mimetypes.guess_type(path)[0] or "text/plain")


@router.delete("/{analysis_id}", status_code=204)
def delete_analysis(analysis_id: IdInPath, lab: TheLab, caller: Caller) -> None:
    """It stops, if it is running, and its tables and outputs are freed."""
    with lab.database.writing() as session:
        session.delete(_visible(session, caller, analysis_id))
        release(session, analysis_id)
    lab.coordinator.nudge(jobs_dropped=True)


def _document(part: str, text: str) -> object:
    try:
        return from_json(text)
    except ValueError as error:
        raise ProblemError(422, f"it must be a JSON object, or a file ({error})", part) from error


def _visible(session: Session, caller: Key, public_id: str) -> AnalysisRow:
    row = session.scalar(select(AnalysisRow).filter_by(public_id=public_id))
    if row is None or not may_see(caller, row.key_id):
        raise ProblemError(404, "there is no such analysis")
    return row
