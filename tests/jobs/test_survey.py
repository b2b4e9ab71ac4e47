"""The plan, driven by hand through the real handlers."""

from collections import Counter

import pytest

from lfbench.jobs.conditions import Condition
from lfbench.jobs.execution import execute
from lfbench.jobs.plan import PlannedScene, make_plan
from lfbench.jobs.records import Failure, record_name
from lfbench.jobs.store import FolderStore
from lfbench.jobs.stored_fields import put_field
from lfbench.jobs.survey import ready, survey
from lfbench.lightfield.generated import generate_scene
from lfbench.lightfield.views import each_view
from lfbench_encoder.handlers import HANDLERS as ENCODER
from lfbench_interpolator.handlers import HANDLERS as INTERPOLATOR
from lfbench_scorer.handlers import HANDLERS as SCORER

HANDLERS = {**ENCODER, **INTERPOLATOR, **SCORER}
DENSE = {"codec": "x265", "qp": [30, 40]}


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path)


@pytest.fixture
def batch_of(store):
    field = generate_scene(1, grid=(3, 4), size=(48, 64))
    scene = PlannedScene(name="a", field=put_field(store, field.geometry, each_view(field)))

    def batch(metrics=("psnr-y",), **conditions):
        checked = {name: Condition.model_validate(entry) for name, entry in conditions.items()}
        return make_plan([scene], checked, None, metrics, "mean").batches[0]

    return batch


def drive(batch, store, failures=()):
    ran = []
    while jobs := ready(survey(batch, store, dict(failures))):
        for job in jobs.values():
            assert execute(job, store, HANDLERS) is None
            ran.append(job)
    return ran


def kinds(jobs):
    return Counter(job.kind for job in jobs)


def test_each_job_runs_once_and_equal_conditions_share_theirs(batch_of, store):
    batch = batch_of(one=DENSE, same={**DENSE, "scan": "snake"}, sparse={**DENSE, "step": 2})
    assert kinds(drive(batch, store)) == {"encode": 4, "decode": 4, "interpolate": 2, "score": 1}
    assert drive(batch, store) == []
    assert all(standing.scored for standing in survey(batch, store, {}))


def test_a_new_metric_is_all_that_is_computed(batch_of, store):
    drive(batch_of(one=DENSE), store)
    (job,) = drive(batch_of(("psnr-y", "ssim"), renamed=DENSE), store)
    assert [list(missing.metrics) for missing in job.stimuli] == [["ssim"], ["ssim"]]


def test_a_failure_leaves_the_rest_and_never_counts_as_finished(batch_of, store):
    batch = batch_of(one=DENSE)
    failures = {next(iter(ready(survey(batch, store, {})))): Failure(kind="encode", cause="out of memory")}
    drive(batch, store, failures)
    first, second = survey(batch, store, failures)
    assert (first.failure.cause, first.scored, second.scored) == ("out of memory", False, True)
    assert kinds(drive(batch, store)) == {"encode": 1, "decode": 1, "score": 1}


def test_a_deleted_output_or_a_damaged_record_is_made_again(batch_of, store):
    batch = batch_of(one=DENSE)
    first_encode = drive(batch, store)[0]
    store.file(survey(batch, store, {})[1].dense.name).unlink()
    store.write(record_name(first_encode.key), b'{"outcome": {')
    assert kinds(drive(batch, store)) == {"encode": 1, "decode": 1}


def test_a_job_planned_with_other_code_fails_and_leaves_no_record(batch_of, store):
    job = survey(batch_of(one=DENSE), store, {})[0].job
    job = type(job).model_validate(job.model_dump() | {"variant": "x265/0"})
    assert "install the same versions" in execute(job, store, HANDLERS).cause
    assert not store.exists(record_name(job.key))
