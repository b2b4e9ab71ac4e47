"""/v1/submissions/{id}/results"""

from typing import Literal

from fastapi import APIRouter, Response

from lfbench.api.keys import Key
from lfbench.report.collection import collect
from lfbench.report.outputs import OUTPUTS
from lfbench.report.results import Results
from lfbench_gateway.database.tables import StepRow
from lfbench_gateway.dependencies import Caller, IdInPath, TheLab
from lfbench_gateway.lab import Lab
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.snapshots import failures_of, kept, plan_of, without_pixels_of
from lfbench_gateway.submitting import visible

router = APIRouter(prefix="/submissions/{submission_id}/results", tags=["results"])

FileName = Literal["results.json", "results.csv", "per_view.csv", "bd.csv", "report.html"]
_MEDIA_TYPES = {"json": "application/json", "csv": "text/csv", "html": "text/html"}


@router.get("")
def get_results(submission_id: IdInPath, lab: TheLab, caller: Caller) -> Results:
    """While the submission runs, what is finished so far."""
    return results_for(lab, caller, submission_id)


@router.get(
    "/{file}", response_class=Response, responses={200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}}
)
def get_results_file(submission_id: IdInPath, file: FileName, lab: TheLab, caller: Caller) -> Response:
    """One of the files that a local run writes."""
    content = OUTPUTS[file](results_for(lab, caller, submission_id))
    headers = {"Content-Disposition": f'attachment; filename="{file}"'}
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[file.rpartition(".")[2]])


def results_for(lab: Lab, caller: Key, public_id: str) -> Results:
    with lab.database.reading() as session:
        row = visible(session, caller, public_id)
        plan, failures = plan_of(session, row), failures_of(session, StepRow.submission_id == row.id)
    if row.fault:
        raise ProblemError(409, f"this submission has no results: {row.fault}")
    results = (row.sealed and kept(lab.store, public_id)) or collect(plan, lab.store, failures)
    if caller.role == "lab":
        return results
    return without_pixels_of({batch.scene.name for batch in plan.batches if batch.scene.hidden}, results)
