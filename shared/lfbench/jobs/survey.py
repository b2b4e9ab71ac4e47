"""Which jobs of a plan are ready, given the store. Resuming, sharing and adding a metric all follow from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lfbench.jobs.messages import DecodeJob, EncodeJob, Job, Kind, Missing, ScoreJob, SynthesisJob
from lfbench.jobs.plan import Batch, Stimulus
from lfbench.jobs.records import (
    Failure,
    Record,
    StoredField,
    StoredScore,
    packaged_names,
    pictures_name,
    record_name,
    score_name,
)
from lfbench.jobs.store import Store, load
from lfbench.lightfield.geometry import subsampled
from lfbench.metrics.registry import METRICS
from lfbench.synthesis.registry import SYNTHESISERS


@dataclass
class Standing:
    """How far one stimulus has come."""

    stimulus: Stimulus
    records: dict[Kind, Record] = field(default_factory=dict)
    dense: StoredField | None = None
    """The stimulus itself, once it is made."""
    scores: dict[str, StoredScore] = field(default_factory=dict)
    scored: bool = False
    job: Job | None = None
    """What it waits for, if that is ready; or what failed."""
    failure: Failure | None = None
    names: set[str] = field(default_factory=set)
    """The objects in the store that it uses, or that its score job will write."""

    @property
    def stages(self) -> list[Kind]:
        filling: list[Kind] = [self.stimulus.synthesis_kind] if self.stimulus.synthesis else []
        return ["encode", "decode", *filling, "score"]

    @property
    def finished_stages(self) -> list[Kind]:
        return self.stages if self.scored else list(self.records)


def survey(batch: Batch, store: Store, failures: Mapping[str, Failure]) -> list[Standing]:
    """Where each stimulus stands. It changes nothing. `failures` are the jobs given up on, by key."""
    standings = [Standing(stimulus) for stimulus in batch.stimuli]
    for standing in standings:
        _follow(standing, batch.scene.field, store)
        standing.failure = failures.get(standing.job.key) if standing.job else None
    missing = [(standing, lack) for standing in standings if (lack := _gather_scores(standing, batch, store))]
    if missing and all(standing.dense or standing.failure for standing in standings):
        lacks = {lack.field.digest: lack for _, lack in missing}
        job = ScoreJob(reference=batch.scene.field, stimuli=tuple(lacks.values()), pictured_view=batch.pictured_view)
        for standing, _ in missing:
            standing.job, standing.failure = job, failures.get(job.key)
            standing.names.add(record_name(job.key))
    return standings


def ready(standings: list[Standing]) -> dict[str, Job]:
    """The jobs that can start, by key."""
    return {standing.job.key: standing.job for standing in standings if standing.job and not standing.failure}


def finished(job: Job, store: Store) -> Record | None:
    """The job's record, if all that it made is still there."""
    record = load(store, record_name(job.key), Record)
    return record if record and all(store.exists(name) for name in record.outcome.names) else None


def _follow(standing: Standing, scene: StoredField, store: Store) -> None:
    """Go down a stimulus's chain of jobs, each named by the outputs before it, to the first that is not finished."""
    stimulus = standing.stimulus
    recipe, variant = stimulus.recipe, stimulus.recipe.spec.variant
    standing.names.update(packaged_names(recipe.packaged) if recipe.packaged else ())
    job: Job | None = EncodeJob(scene=scene, step=stimulus.step, recipe=recipe, variant=variant)
    while job and (record := finished(job, store)):
        standing.records[job.kind] = record
        standing.names |= {record_name(job.key), *record.outcome.names}
        encoding, made = record.outcome.encoding, record.outcome.field
        if encoding:
            geometry = subsampled(scene.geometry, stimulus.step)
            job = DecodeJob(
                bitstream=encoding.sha256,
                geometry=geometry,
                recipe=recipe,
                variant=variant,
                promise=record.outcome.promise,
            )
        elif made and stimulus.synthesis and job.kind == "decode":
            job = SynthesisJob(
                kind=stimulus.synthesis_kind,
                sparse=made,
                method=stimulus.synthesis,
                variant=SYNTHESISERS[stimulus.synthesis].variant,
            )
        else:
            job, standing.dense = None, made
    standing.job = job


def _gather_scores(standing: Standing, batch: Batch, store: Store) -> Missing | None:
    """Fill in the scores that a made stimulus has, and return what it lacks."""
    reference, dense = batch.scene.field, standing.dense
    if dense is None:
        return None
    lacking = {}
    for metric in batch.metrics:
        name = score_name(reference, dense, METRICS[metric].variant)
        standing.names.add(name)
        if score := load(store, name, StoredScore):
            standing.scores[metric] = score
        else:
            lacking[metric] = METRICS[metric].variant
    standing.names |= {pictures_name(reference, shown, batch.pictured_view) for shown in (dense, None)}
    standing.scored = not lacking and store.exists(pictures_name(reference, dense, batch.pictured_view))
    return None if standing.scored else Missing(field=dense, metrics=lacking)
