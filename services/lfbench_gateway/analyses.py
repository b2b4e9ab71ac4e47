"""Analyses, each of which is one job of the scaler."""

import hashlib
from uuid import uuid4
from zipfile import ZipFile

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lfbench import __version__
from lfbench.api.analyses import Analysis, AnalysisRequest
from lfbench.jobs.dispatch import KIND_QUEUES
from lfbench.jobs.messages import AnalysisJob, StoredTable
from lfbench.jobs.records import NOT_EVALUATED, analysis_name, record_name, table_name
from lfbench_gateway.coordination.surveying import open_job
from lfbench_gateway.database.tables import AnalysisRow, KeyRow
from lfbench_gateway.lab import Lab
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.uploads import claiming


def start_analysis(lab: Lab, key_id: int, request: AnalysisRequest) -> Analysis:
    tables = []
    for table in request.tables:
        tables.append(StoredTable(role=table.role, name=table.name, sha256=hashlib.sha256(table.content).hexdigest()))
        lab.store.write(table_name(tables[-1].sha256), table.content)
    job = AnalysisJob(tables=tuple(tables), scale=request.scale, evaluation=request.evaluation, version=__version__)
    row = AnalysisRow(public_id=uuid4().hex, key_id=key_id, name=request.name, job_key=job.key)
    inputs, outputs = [table_name(table.sha256) for table in tables], [record_name(job.key), analysis_name(job.key)]
    with claiming(lab, row.public_id, inputs, to_come=outputs) as session:
        _check_quota(session, key_id, lab.settings.max_submissions)
        session.add(row)
        open_job(session, job, row.public_id)
    lab.coordinator.nudge()
    return described(lab, row)


def described(lab: Lab, row: AnalysisRow) -> Analysis:
    files, cause, waiting_for = [], row.cause, None
    if row.state == "finished":
        with outputs_of(lab, row) as archive:
            files = [name for name in archive.namelist() if name != NOT_EVALUATED]
            cause = archive.read(NOT_EVALUATED).decode() if NOT_EVALUATED in archive.namelist() else None
    elif row.state == "open":
        staffed = KIND_QUEUES["analyse"] in lab.coordinator.staffed
        waiting_for = lab.coordinator.trouble or (None if staffed else "a scaler, of which none is running")
    return Analysis(
        id=row.public_id,
        name=row.name,
        state="running" if row.state == "open" else "finished" if row.state == "finished" else "failed",
        cause=cause,
        waiting_for=waiting_for,
        files=files,
        created_at=row.created_at,
    )


def outputs_of(lab: Lab, row: AnalysisRow) -> ZipFile:
    return ZipFile(lab.store.file(analysis_name(row.job_key)))


def _check_quota(session: Session, key_id: int, most_kept: int) -> None:
    own = select(func.count()).select_from(AnalysisRow).filter_by(key_id=key_id)
    quota = session.get_one(KeyRow, key_id).max_open
    if (session.scalar(own.filter_by(state="open")) or 0) >= quota:
        raise ProblemError(429, f"this key's quota of running analyses is {quota}; wait for one to end")
    if (session.scalar(own) or 0) >= most_kept:
        raise ProblemError(429, f"a key may keep {most_kept} analyses; delete one that you have done with")
