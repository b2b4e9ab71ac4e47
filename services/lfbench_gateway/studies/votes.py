"""A study's votes as a table."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lfbench.analysis.tables import csv_text
from lfbench.api.observing import Viewing
from lfbench_gateway.database.study_tables import ObserverRow, StudyRow, TrialRow

_COLUMNS = ("observer", "lab", "trial", "kind", "scene", "stimulus", "rating", "a", "b", "winner", "voted_at")


def _votes(study: StudyRow) -> "Select[TrialRow, str, str]":
    """Each with its observer's name and lab."""
    query = select(TrialRow, ObserverRow.name, ObserverRow.lab).join(ObserverRow)
    return query.where(ObserverRow.study_id == study.id, TrialRow.answer.is_not(None))


def has_votes(session: Session, study: StudyRow) -> bool:
    """Training aside."""
    return session.scalar(_votes(study).where(TrialRow.kind != "training").limit(1)) is not None


def votes_csv(session: Session, study: StudyRow) -> str:
    """Ratings and pair votes in one table, where `a` was on the left."""
    votes = session.execute(_votes(study).order_by(ObserverRow.number, TrialRow.number))
    rows = ({"observer": observer, "lab": lab, **_cells(trial)} for trial, observer, lab in votes)
    return csv_text([*_COLUMNS, *Viewing.model_fields], rows)


def _cells(trial: TrialRow) -> dict[str, object]:
    if trial.task == "pair":
        vote = {"a": trial.left, "b": trial.right, "winner": trial.answer}
    else:
        vote = {"stimulus": trial.right, "rating": trial.answer}
    moment = trial.voted_at and trial.voted_at.isoformat(timespec="seconds")
    place = {"trial": trial.number, "kind": trial.kind, "scene": trial.scene, "voted_at": moment}
    return {**place, **vote, **(trial.viewing or {})}
