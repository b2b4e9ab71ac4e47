"""/v1/packages"""

import structlog
from fastapi import APIRouter, Request
from sqlalchemy import func, select
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from lfbench.api.common import Page
from lfbench.api.keys import Key
from lfbench.api.packages import UploadedPackage
from lfbench.jobs.archives import ArchiveLimits
from lfbench.jobs.packages import Package, put_package
from lfbench_gateway.database.holdings import release
from lfbench_gateway.database.tables import PackageRow
from lfbench_gateway.dependencies import Caller, DigestInPath, TheLab
from lfbench_gateway.lab import Lab
from lfbench_gateway.paging import Window, paged
from lfbench_gateway.problems import ProblemError, blaming
from lfbench_gateway.uploads import BINARY_BODY, claiming, received

router = APIRouter(prefix="/packages", tags=["packages"])
log = structlog.get_logger(__name__)


@router.post("", status_code=201, openapi_extra=BINARY_BODY)
async def upload_package(request: Request, lab: TheLab, caller: Caller) -> UploadedPackage:
    """The body is a zip, tar or tar.gz with a manifest. Nothing in it runs here. Only its sender's key can use it."""
    limits = ArchiveLimits(lab.settings.max_package_bytes, lab.settings.max_upload_files)
    if caller.id in lab.uploading:
        raise ProblemError(429, "this key is already sending a package; send one at a time")
    lab.uploading.add(caller.id)
    try:
        with blaming("body"):
            async with received(request, lab.store, "") as path:
                package = await run_in_threadpool(put_package, lab.store, path, limits)
    finally:
        lab.uploading.remove(caller.id)
    row = await run_in_threadpool(_add, lab, caller, package)
    log.info("package uploaded", package=package.digest, by=caller.id)
    return _described(row)


@router.get("")
def list_packages(window: Window, lab: TheLab, caller: Caller) -> Page[UploadedPackage]:
    """The caller's own."""
    with lab.database.reading() as session:
        return paged(
            session, select(PackageRow).filter_by(key_id=caller.id).order_by(PackageRow.id), window, _described
        )


@router.delete("/{digest}", status_code=204)
def delete_package(digest: DigestInPath, lab: TheLab, caller: Caller) -> None:
    """Submissions and protocols that use it keep what they need of it, until they are deleted too."""
    with lab.database.writing() as session:
        row = _own(session, caller, digest)
        if row is None:
            raise ProblemError(404, "you have no such package")
        release(session, _holder(caller, digest))
        session.delete(row)
    lab.coordinator.nudge()


def _add(lab: Lab, caller: Key, package: Package) -> PackageRow:
    with claiming(lab, _holder(caller, package.digest), package.names) as session:
        if row := _own(session, caller, package.digest):
            return row
        quota = lab.settings.max_packages
        if (session.scalar(select(func.count()).select_from(PackageRow).filter_by(key_id=caller.id)) or 0) >= quota:
            raise ProblemError(429, f"a key may keep {quota} packages; delete one that you have done with")
        row = PackageRow(key_id=caller.id, digest=package.digest, package=package.model_dump(mode="json"))
        session.add(row)
    return row


def _own(session: Session, caller: Key, digest: str) -> PackageRow | None:
    return session.scalar(select(PackageRow).filter_by(key_id=caller.id, digest=digest))


def _holder(caller: Key, digest: str) -> str:
    return f"package {caller.id} {digest}"


def _described(row: PackageRow) -> UploadedPackage:
    return UploadedPackage.model_validate(row.package | {"created_at": row.created_at})
