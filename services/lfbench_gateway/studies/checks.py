"""Running counts of an observer's attention checks, and of the frames that they missed."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lfbench.api.observing import Viewing
from lfbench.api.studies import Share
from lfbench.subjective.categories import DSCS, DSIS
from lfbench.subjective.options import REFERENCE
from lfbench_gateway.database.study_tables import ObserverRow, TrialRow


def count_checks(session: Session, observer: ObserverRow, trial: TrialRow, seen: Viewing) -> None:
    """Call once, when `trial` has its vote."""
    _add(observer, "frames_missed", seen.frames_late + seen.frames_dropped, seen.frames_shown + seen.frames_dropped)
    if trial.kind == "repeat":
        # A pair comes again with its sides changed.
        left, right = (trial.right, trial.left) if trial.task == "pair" else (trial.left, trial.right)
        same = {"observer_id": observer.id, "scene": trial.scene, "left": left, "right": right}
        first = session.scalar(select(TrialRow.answer).filter_by(kind="test", **same))
        _add(observer, "repeats_agreed", trial.answer == first)
    elif trial.kind == "test" and (trial.right == REFERENCE or (trial.task == "pair" and trial.left == REFERENCE)):
        _add(observer, "references_passed", trial.answer in (DSCS[0], DSIS[0], REFERENCE))


def _add(observer: ObserverRow, check: str, count: int, of: int = 1) -> None:
    before = Share(**observer.checks.get(check, {}))
    observer.checks = observer.checks | {check: Share(count=before.count + count, of=before.of + of).model_dump()}
