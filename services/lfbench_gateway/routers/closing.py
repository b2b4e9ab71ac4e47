"""Closing a study, and opening it again."""

import structlog
from fastapi import APIRouter

from lfbench.api.analyses import AnalysisOptions, AnalysisRequest, TableFile
from lfbench.api.studies import Study
from lfbench.jobs.messages import TableRole
from lfbench.report.tables import per_view_csv, results_csv
from lfbench_gateway.analyses import start_analysis
from lfbench_gateway.dependencies import IdInPath, Staff, TheLab
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.studies.keeping import described, found, results_of
from lfbench_gateway.studies.votes import has_votes, votes_csv

router = APIRouter(prefix="/studies/{study_id}", tags=["studies"])
log = structlog.get_logger(__name__)


@router.post("/close", status_code=202)
def close_study(study_id: IdInPath, options: AnalysisOptions, lab: TheLab, staff: Staff) -> Study:
    """Stops the voting, and starts the scale and the metric evaluation. Asked again, it analyses again."""
    with lab.database.writing() as session:
        row = found(session, study_id)
        if not has_votes(session, row):
            raise ProblemError(409, "nobody has voted yet, training aside; leave the study open, or delete it")
        row.state = "closed"
        votes = votes_csv(session, row)
    results = results_of(lab, row)
    scores = results_csv(results)
    texts: list[tuple[TableRole, str, str]] = [
        ("votes", "votes.csv", votes),
        ("stimuli", "results.csv", scores),
        ("metrics", "results.csv", scores),
    ]
    if results.view_metrics:
        texts.append(("per_view", "per_view.csv", per_view_csv(results)))
    tables = tuple(TableFile(role=role, name=name, content=text.encode()) for role, name, text in texts)
    named = dict(options) | {"name": options.name or described(row).name}
    analysis = start_analysis(lab, staff.id, AnalysisRequest(**named, tables=tables))
    with lab.database.writing() as session:
        row = found(session, study_id)
        if row.state == "closed":
            row.analysis = analysis.id
    log.info("study closed", study=study_id, analysis=analysis.id, by=staff.id)
    return described(row)


@router.post("/reopen")
def reopen_study(study_id: IdInPath, lab: TheLab, _: Staff) -> Study:
    """Its links work again, from where each observer was."""
    with lab.database.writing() as session:
        row = found(session, study_id)
        if row.state == "closed":
            row.state, row.analysis = "open", None
    return described(row)
