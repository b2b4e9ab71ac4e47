"""One observer's way through a study."""

import random
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, joinedload

from lfbench.api.observing import CONTROLS, BlindTrial, Sitting, Vote
from lfbench.api.studies import ObserverProgress, StudyDesign
from lfbench.subjective.categories import DSCS, DSIS
from lfbench.subjective.design import pairs_to_show
from lfbench.subjective.session_plan import Task, Trial, pair_trials, rating_trials, training_trials
from lfbench_gateway.database.study_tables import ObserverRow, StudyRow, TrialRow
from lfbench_gateway.database.tables import now
from lfbench_gateway.problems import ProblemError
from lfbench_gateway.studies.checks import count_checks
from lfbench_gateway.studies.plan import StudyPlan, tested

OBSERVERS = select(ObserverRow).options(joinedload(ObserverRow.study).defer(StudyRow.plan))
"""Each with their study, but not its plan, which grows with the stimuli."""


def upcoming(session: Session, observer: ObserverRow) -> Sequence[TrialRow]:
    """The trial to vote on and the next: all that a link may see."""
    return session.scalars(_trials(observer).where(TrialRow.number > observer.votes).limit(2)).all()


def begin(session: Session, observer: ObserverRow, plan: StudyPlan) -> None:
    """The first stage is drawn on an observer's first visit."""
    if observer.trials or observer.study.state != "open":
        return
    design, judged, rng = plan.design, tested(plan.design, plan.scenes), _random(observer, plan, stage=1)
    if design.method != "pairs":
        first = [*_training("rating", plan, design.training), *rating_trials(judged, design.repeats, rng)]
    else:
        alike = {(scene, name): DSCS[0] for scene, names in judged.items() for name in names}
        pairs = pairs_to_show(alike, DSCS, design.max_pairs, rng.getrandbits(63))
        first = [*_training("pair", plan, design.training), *pair_trials(pairs, design.repeats, rng)]
    _add(session, observer, first)


def record(session: Session, observer: ObserverRow, plan: StudyPlan, number: int, vote: Vote) -> None:
    """A trial's first vote stands. The last rating and the second stage that follows from it are one transaction."""
    if number <= observer.votes:
        return
    if observer.study.state != "open":
        raise ProblemError(409, "this study is closed")
    trial = next(iter(upcoming(session, observer)), None)
    if trial is None or trial.number != number:
        raise ProblemError(409, "this is not the trial to vote on; load the page again")
    answers = (trial.left, trial.right) if trial.task == "pair" else _choices(plan.design, trial)
    if vote.choice >= len(answers):
        raise ProblemError(422, f"this trial has {len(answers)} choices, counted from 0", "choice")
    trial.answer, trial.viewing, trial.voted_at = answers[vote.choice], vote.viewing.model_dump(), now()
    observer.votes, observer.last_vote_at = number, trial.voted_at
    count_checks(session, observer, trial, vote.viewing)
    if plan.design.method == "hybrid" and trial.task == "rating" and number == observer.trials:
        _add(session, observer, _second_stage(observer, plan, session.scalars(_trials(observer)).all()))


def sitting(session: Session, observer: ObserverRow, plan: StudyPlan) -> Sitting:
    is_open, waiting = observer.study.state == "open", upcoming(session, observer)
    return Sitting(
        state="finished" if observer.trials and not waiting else "open" if is_open else "closed",
        trials=[_blind(trial, plan) for trial in waiting if is_open],
        height=plan.outline.height - CONTROLS,
        **plan.design.model_dump(include={"method", "fps", "sequential", "break_minutes"}),
        **plan.outline.model_dump(include={"minutes", "width", "trial_bytes"}),
    )


def progress(session: Session, observer: ObserverRow) -> ObserverProgress:
    state = "finished" if observer.trials else "not started"
    for trial in upcoming(session, observer)[:1]:
        state = "training" if trial.kind == "training" else "comparing" if trial.task == "pair" else "rating"
    same = {name: getattr(observer, name) for name in ("lab", "votes", "trials", "last_vote_at")}
    return ObserverProgress.model_validate({"observer": observer.name, "state": state, **same, **observer.checks})


def _trials(observer: ObserverRow) -> "Select[TrialRow]":
    return select(TrialRow).filter_by(observer_id=observer.id).order_by(TrialRow.number)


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


def _add(session: Session, observer: ObserverRow, trials: Sequence[Trial]) -> None:
    for _, group in groupby(trials, lambda trial: trial.kind == "training"):
        part = list(group)
        for position, trial in enumerate(part, 1):
            place = {"number": observer.trials + position, "position": position, "part_size": len(part)}
            session.add(TrialRow(observer_id=observer.id, **place, **asdict(trial)))
        observer.trials += len(part)


def _choices(design: StudyDesign, trial: TrialRow) -> Sequence[str]:
    """DSIS runs from the worst, so that each key is its grade."""
    if trial.task == "pair":
        return ("A is better", "B is better")
    return DSIS[::-1] if design.method == "dsis" else DSCS


def _blind(trial: TrialRow, plan: StudyPlan) -> BlindTrial:
    shown = plan.scenes[trial.scene].geometry
    return BlindTrial(
        number=trial.number,
        task="pair" if trial.task == "pair" else "rating",
        training=trial.kind == "training",
        position=trial.position,
        of=trial.part_size,
        choices=list(_choices(plan.design, trial)),
        width=shown.width,
        height=shown.height,
        frames=shown.view_count,
    )
