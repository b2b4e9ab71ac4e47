"""A study's votes: as a table, and as each observer's progress."""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lfbench.analysis.tables import csv_text
from lfbench.api.observing import Viewing
from lfbench.api.studies import ObserverProgress, Share
from lfbench.subjective.categories import DSCS, DSIS
from lfbench.subjective.options import REFERENCE
from lfbench_gateway.database.study_tables import ObserverRow, StudyRow, TrialRow
from lfbench_gateway.studies.sessions import upcoming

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


def progress(observer: ObserverRow, trials: Sequence[TrialRow]) -> ObserverProgress:
    voted = [trial for trial in trials if trial.answer is not None]
    first = {_judged(trial): trial for trial in voted if trial.kind == "test"}
    references = [t for t in first.values() if t.right == REFERENCE or (t.task == "pair" and t.left == REFERENCE)]
    repeats = [trial for trial in voted if trial.kind == "repeat"]
    viewings = [Viewing.model_validate(trial.viewing) for trial in voted]
    return ObserverProgress.model_validate(
        {
            "observer": observer.name,
            "lab": observer.lab,
            "state": _state(trials),
            "votes": len(voted),
            "trials": len(trials),
            "references_passed": _share([trial.answer in (DSCS[0], DSIS[0], REFERENCE) for trial in references]),
            "repeats_agreed": _share([trial.answer == first[_judged(trial)].answer for trial in repeats]),
            "frames_missed": Share(
                count=sum(seen.frames_late + seen.frames_dropped for seen in viewings),
                of=sum(seen.frames_shown + seen.frames_dropped for seen in viewings),
            ),
            "last_vote_at": voted[-1].voted_at if voted else None,
        }
    )


def _cells(trial: TrialRow) -> dict[str, object]:
    if trial.task == "pair":
        vote = {"a": trial.left, "b": trial.right, "winner": trial.answer}
    else:
        vote = {"stimulus": trial.right, "rating": trial.answer}
    moment = trial.voted_at and trial.voted_at.isoformat(timespec="seconds")
    place = {"trial": trial.number, "kind": trial.kind, "scene": trial.scene, "voted_at": moment}
    return {**place, **vote, **(trial.viewing or {})}


def _state(trials: Sequence[TrialRow]) -> str:
    for trial in upcoming(trials):
        return "training" if trial.kind == "training" else "comparing" if trial.task == "pair" else "rating"
    return "finished" if trials else "not started"


def _judged(trial: TrialRow) -> tuple[str, str, frozenset[str]]:
    return trial.task, trial.scene, frozenset((trial.left, trial.right))


def _share(outcomes: Sequence[bool]) -> Share:
    return Share(count=sum(outcomes), of=len(outcomes))
