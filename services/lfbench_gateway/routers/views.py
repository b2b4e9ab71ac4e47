"""/v1/fields: single views, for the lab's viewer."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from lfbench.jobs.records import field_name
from lfbench_gateway.dependencies import DigestInPath, Staff, TheLab
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.studies.fields import PRIVATE, frame, open_digest
from lfbench_gateway.uploads import BINARY

router = APIRouter(prefix="/fields", tags=["results"])
Place = Annotated[int, Path(ge=0)]


@router.get("/{digest}/views/{row}/{column}", response_class=Response, responses={200: BINARY})
def get_view(digest: DigestInPath, row: Place, column: Place, lab: TheLab, _: Staff) -> Response:
    """Raw 8-bit RGB. Results give the digests of scenes and stimuli."""
    if not lab.store.exists(field_name(digest)):
        raise ProblemError(404, "there is no such field")
    with open_digest(lab.store, digest) as views:
        if row >= views.geometry.rows or column >= views.geometry.columns:
            raise ProblemError(404, f"there is no such view among {views.geometry}")
        return Response(frame(views, (row, column)), headers=PRIVATE, media_type="application/octet-stream")
