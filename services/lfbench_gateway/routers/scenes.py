"""/v1/scenes"""

from typing import Annotated, Literal

import structlog
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from lfbench.api.common import Page, Slug
from lfbench.api.common import Request as Document
from lfbench.api.keys import Key
from lfbench.api.scenes import Scene
from lfbench.jobs.plan import PlannedScene
from lfbench.jobs.scene_import import ImportedScene
from lfbench.lightfield.options import ReadOptions
from lfbench_gateway.database.holdings import release
from lfbench_gateway.database.tables import ProtocolRow, SceneRow
from lfbench_gateway.dependencies import Caller, NameInPath, Staff, TheLab
from lfbench_gateway.lab import Lab
from lfbench_gateway.paging import Window, paged
from lfbench_gateway.problems import ProblemError, blaming
from lfbench_gateway.scene_files import import_upload, zipped_views
from lfbench_gateway.uploads import BINARY, BINARY_BODY, claiming, received

router = APIRouter(prefix="/scenes", tags=["scenes"])
log = structlog.get_logger(__name__)


class _Upload(Document):
    """The reading options are those of `lfbench info`, written as on its command line."""

    name: Slug
    filename: str = Field(default="scene.zip", pattern=r"\.[A-Za-z0-9]{1,5}$", description="Its suffix tells its kind.")
    hidden: bool = False
    layout: str | None = None
    grid: str | None = None
    size: str | None = None
    order: str | None = None
    bit_depth: int | None = None
    pixel_format: str | None = None
    colour: str | None = None
    pattern: str | None = None
    views: str | None = None
    window: str | None = None
    # A path here would name a file of the gateway's.
    confidence: Literal["none", "alpha"] | None = None


@router.post("", status_code=201, openapi_extra=BINARY_BODY)
async def upload_scene(
    upload: Annotated[_Upload, Query()], request: Request, response: Response, lab: TheLab, staff: Staff
) -> Scene:
    """The body is a zip of any layout, or one .mat, .npy, .yuv or mosaic. The answer comes once every view is read."""
    options = upload.model_dump(include=set(ReadOptions.model_fields), exclude_none=True)
    for option, value in options.items():
        with blaming(option):
            ReadOptions.checked({option: value})
    await run_in_threadpool(_check_name_is_free, lab, upload.name)
    with blaming("body"):
        async with received(request, lab.store, "." + upload.filename.rpartition(".")[2].lower()) as path:
            imported = await run_in_threadpool(import_upload, path, options, lab.store, lab.settings)
    row = await run_in_threadpool(_add, lab, upload, imported)
    log.info("scene uploaded", scene=upload.name, hidden=upload.hidden, by=staff.id)
    response.headers["Location"] = f"/v1/scenes/{upload.name}"
    return _described(row, staff)


@router.get("")
def list_scenes(window: Window, lab: TheLab, caller: Caller) -> Page[Scene]:
    with lab.database.reading() as session:
        return paged(session, select(SceneRow).order_by(SceneRow.id), window, lambda row: _described(row, caller))


@router.get("/{name}")
def get_scene(name: NameInPath, lab: TheLab, caller: Caller) -> Scene:
    with lab.database.reading() as session:
        return _described(_found(session, name), caller)


@router.get("/{name}/views.zip", response_class=StreamingResponse, responses={200: BINARY})
def download_scene(name: NameInPath, lab: TheLab, caller: Caller) -> StreamingResponse:
    """The very samples that are coded and scored, as JPEG Pleno PPM files."""
    with lab.database.reading() as session:
        scene = PlannedScene.model_validate(_found(session, name).planned)
    if scene.hidden and caller.role != "lab":
        raise ProblemError(403, "this scene is hidden from proponents")
    return StreamingResponse(zipped_views(lab.store, scene.field), media_type="application/octet-stream")


@router.delete("/{name}", status_code=204)
def delete_scene(name: NameInPath, lab: TheLab, _: Staff) -> None:
    with lab.database.writing() as session:
        row = _found(session, name)
        for protocol in session.scalars(select(ProtocolRow)):
            if name in protocol.definition["scenes"]:
                raise ProblemError(409, f"the protocol {protocol.name} uses this scene; delete that first")
        release(session, f"scene {name}")
        session.delete(row)
    lab.coordinator.nudge()


def _check_name_is_free(lab: Lab, name: str) -> None:
    with lab.database.reading() as session:
        if session.scalar(select(SceneRow.id).filter_by(name=name)):
            raise ProblemError(409, "a scene has this name already; scenes never change, so choose another", "name")


def _add(lab: Lab, upload: _Upload, imported: ImportedScene) -> SceneRow:
    planned = PlannedScene(name=upload.name, field=imported.field, findings=imported.findings, hidden=upload.hidden)
    row = SceneRow(name=upload.name, planned=planned.model_dump(mode="json"))
    with claiming(lab, f"scene {upload.name}", [imported.field.name]) as session:
        _check_name_is_free(lab, upload.name)
        session.add(row)
    return row


def _found(session: Session, name: str) -> SceneRow:
    row = session.scalar(select(SceneRow).filter_by(name=name))
    if row is None:
        raise ProblemError(404, "there is no such scene")
    return row


def _described(row: SceneRow, caller: Key) -> Scene:
    scene = PlannedScene.model_validate(row.planned)
    is_withheld = scene.hidden and caller.role != "lab"
    return Scene(
        name=row.name,
        hidden=scene.hidden,
        geometry=scene.field.geometry,
        digest="" if is_withheld else scene.field.digest,
        findings=[] if is_withheld else list(scene.findings),
        created_at=row.created_at,
    )
