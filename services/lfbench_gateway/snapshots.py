"""A submission's results: collected afresh while it runs, and kept as they were once it has ended.

Job keys change with the version of the code, so after an upgrade the plan no longer leads to the old scores.
"""

from collections.abc import Collection

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from lfbench.jobs.plan import Plan
from lfbench.jobs.records import Failure, Frozen
from lfbench.jobs.store import Store, load, save
from lfbench.report.results import Results, StimulusResult
from lfbench_gateway.database.tables import BatchRow, StepRow, SubmissionRow

WITHHELD = "The scene is hidden, so the log is for the lab alone.\n"


class _Snapshot(Frozen):
    """`Results` leaves its pictures out of JSON, so they lie beside it."""

    results: Results
    scene_images: list[dict[str, str]]
    stimulus_images: list[dict[str, str]]


def snapshot_name(public_id: str) -> str:
    return f"results/{public_id}"


def plan_of(session: Session, row: SubmissionRow) -> Plan:
    batches = session.scalars(select(BatchRow.batch).filter_by(submission_id=row.id).order_by(BatchRow.id))
    return Plan.model_validate(row.terms | {"batches": batches.all()})


def failures_of(session: Session, which: ColumnElement[bool]) -> dict[str, Failure]:
    steps = session.scalars(select(StepRow).where(which, StepRow.state == "failed"))
    return {step.job_key: Failure(kind=step.kind, cause=step.cause or "", log=step.log) for step in steps}


def keep(store: Store, public_id: str, results: Results) -> None:
    scenes, stimuli = [scene.images for scene in results.scenes], [row.images for row in results.stimuli]
    save(store, snapshot_name(public_id), _Snapshot(results=results, scene_images=scenes, stimulus_images=stimuli))


def kept(store: Store, public_id: str) -> Results | None:
    snapshot = load(store, snapshot_name(public_id), _Snapshot)
    if snapshot is None:
        return None
    results = snapshot.results
    for scene, images in zip(results.scenes, snapshot.scene_images, strict=True):
        scene.images.update(images)
    for row, images in zip(results.stimuli, snapshot.stimulus_images, strict=True):
        row.images.update(images)
    return results


def without_pixels_of(hidden: Collection[str], results: Results) -> Results:
    """For a proponent: of the `hidden` scenes, numbers and causes stay; pictures, logs and names of files go."""
    scenes = [
        scene.model_copy(update={"images": {}, "findings": (), "digest": ""}) if scene.name in hidden else scene
        for scene in results.scenes
    ]
    stimuli = [_withheld(row) if row.scene in hidden else row for row in results.stimuli]
    return results.model_copy(update={"scenes": scenes, "stimuli": stimuli})


def _withheld(row: StimulusResult) -> StimulusResult:
    """Hashes and the views' own scores go too, since a codec can choose them and so spell out what it saw."""
    scores = {metric: score.model_copy(update={"per_view": None}) for metric, score in row.scores.items()}
    failure = row.failure and row.failure.model_copy(update={"log": WITHHELD})
    encoding = row.encoding and row.encoding.model_copy(update={"sha256": ""})
    return row.model_copy(
        update={"images": {}, "failure": failure, "encoding": encoding, "digest": None, "scores": scores}
    )
