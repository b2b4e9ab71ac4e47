"""One observer's way through a study."""

import random
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from lfbench.api.observing import BlindTrial, Sitting, Vote
from lfbench.api.studies import StudyDesign
from lfbench.subjective.categories import DSCS, DSIS
from lfbench.subjective.design import pairs_to_show
from lfbench.subjective.session_plan import Task, Trial, pair_trials, rating_trials, training_trials
from lfbench_gateway.database.study_tables import ObserverRow, TrialRow
from lfbench_gateway.database.tables import now
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.studies.plan import StudyPlan, tested


def trials_of(session: Session, observer: ObserverRow) -> list[TrialRow]:
    return list(session.scalars(select(TrialRow).filter_by(observer_id=observer.id).order_by(TrialRow.number)))


def upcoming(trials: Sequence[TrialRow]) -> list[TrialRow]:
    """The trial to vote on and the next: all that a link may see."""
    return [trial for trial in trials if trial.answer is None][:2]


def begin(session: Session, observer: ObserverRow, plan: StudyPlan) -> list[TrialRow]:
    """The observer's trials, of which the first stage is drawn on their first visit."""
    if (trials := trials_of(session, observer)) or observer.study.state != "open":
        return trials
    design, judged, rng = plan.design, tested(plan.design, plan.scenes), _random(observer, plan, stage=1)
    if design.method != "pairs":
        first = [*_training("rating", plan, design.training), *rating_trials(judged, design.repeats, rng)]
    else:
        alike = {(scene, name): DSCS[0] for scene, names in judged.items() for name in names}
        pairs = pairs_to_show(alike, DSCS, design.max_pairs, rng.getrandbits(63))
        first = [*_training("pair", plan, design.training), *pair_trials(pairs, design.repeats, rng)]
    return _added(session, observer, first, after=0)


def record(session: Session, observer: ObserverRow, plan: StudyPlan, number: int, vote: Vote) -> list[TrialRow]:
    """A trial's first vote stands. The last rating and the second stage that follows from it are one transaction."""
    trials = trials_of(session, observer)
    if number <= len(trials) and trials[number - 1].answer is not None:
        return trials
    if observer.study.state != "open":
        raise ProblemError(409, "this study is closed")
    if [trial.number for trial in upcoming(trials)[:1]] != [number]:
        raise ProblemError(409, "this is not the trial to vote on; load the page again")
    trial = trials[number - 1]
    answers = (trial.left, trial.right) if trial.task == "pair" else _choices(plan.design, trial)
    if vote.choice >= len(answers):
        raise ProblemError(422, f"this trial has {len(answers)} choices, counted from 0", "choice")
    trial.answer, trial.viewing, trial.voted_at = answers[vote.choice], vote.viewing.model_dump(), now()
    if plan.design.method == "hybrid" and trial.task == "rating" and number == len(trials):
        trials += _added(session, observer, _second_stage(observer, plan, trials), after=number)
    return trials


def sitting(observer: ObserverRow, plan: StudyPlan, trials: Sequence[TrialRow]) -> Sitting:
    is_open, waiting = observer.study.state == "open", upcoming(trials)
    return Sitting(
        state="finished" if trials and not waiting else "open" if is_open else "closed",
        trials=[_blind(trial, plan, trials) for trial in waiting if is_open],
        **plan.design.model_dump(include={"method", "fps", "sequential", "break_minutes"}),
        **plan.outline.model_dump(include={"minutes", "width", "height", "trial_bytes"}),
    )


def _second_stage(observer: ObserverRow, plan: StudyPlan, rated: Sequence[TrialRow]) -> list[Trial]:
    design, rng = plan.design, _random(observer, plan, stage=2)
    ratings = {(trial.scene, trial.right): str(trial.answer) for trial in rated if trial.kind == "test"}
    pairs = pairs_to_show(ratings, design.pair_categories, design.max_pairs, rng.getrandbits(63))
    return [*_training("pair", plan, min(design.training, 1)), *pair_trials(pairs, 0, rng)] if pairs else []


def _training(task: Task, plan: StudyPlan, count: int) -> list[Trial]:
    names = [plan.design.training_scene] if plan.design.training_scene else plan.scenes
    return training_trials(task, {name: plan.scenes[name].stimuli for name in names}, count)


def _random(observer: ObserverRow, plan: StudyPlan, stage: int) -> random.Random:
    return random.Random(f"{plan.design.seed} {observer.number} {stage}")


def _added(session: Session, observer: ObserverRow, trials: Sequence[Trial], after: int) -> list[TrialRow]:
    rows = [TrialRow(observer_id=observer.id, number=n, **asdict(trial)) for n, trial in enumerate(trials, after + 1)]
    session.add_all(rows)
    return rows


def _choices(design: StudyDesign, trial: TrialRow) -> Sequence[str]:
    """DSIS runs from the worst, so that each key is its grade."""
    if trial.task == "pair":
        return ("A is better", "B is better")
    return DSIS[::-1] if design.method == "dsis" else DSCS


def _blind(trial: TrialRow, plan: StudyPlan, trials: Sequence[TrialRow]) -> BlindTrial:
    shown, is_training = plan.scenes[trial.scene].geometry, trial.kind == "training"
    part = [other for other in trials if other.task == trial.task and (other.kind == "training") == is_training]
    return BlindTrial(
        number=trial.number,
        task="pair" if trial.task == "pair" else "rating",
        training=is_training,
        position=part.index(trial) + 1,
        of=len(part),
        choices=list(_choices(plan.design, trial)),
        width=shown.width,
        height=shown.height,
        frames=shown.view_count,
    )
