"""Nothing lost and nothing stuck, on real Redis, MinIO, PostgreSQL and workers.

A job is made to last by suspending the process that runs it, which its worker cannot tell from a slow job.
"""

import json
import signal
import time
from contextlib import suppress

import httpx
import psutil
import pytest
from pydantic import SecretStr
from redis import Redis
from sqlalchemy import select

from deployment import Deployment, ended, job_processes, kill_with_children, lab_settings, scores, submit
from lfbench.jobs.lab.broker import Broker
from lfbench.jobs.lab.settings import LabSettings
from lfbench_gateway.coordination.watch import JOBS
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.tables import OpenJobRow
from servers import wait_until

LEASE = 3
ANCHOR = {"codec": "x265", "qp": [27, 37]}
SPARSE = {"codec": "x265", "qp": [27, 37], "step": 2}


@pytest.fixture(scope="module")
def expected(local_scores):
    return local_scores({"anchor": ANCHOR, "sparse": SPARSE})


@pytest.fixture
def lab(redis, minio, postgres, scene, tmp_path):
    Redis.from_url(redis.url).flushall()
    settings = lab_settings(redis, minio, postgres) | {"LFBENCH_LEASE_SECONDS": str(LEASE)}
    with Deployment(tmp_path, settings) as lab:
        lab.lab.upload_scene("a", scene)
        lab.define(name="p", scenes=["a"], anchors={"anchor": ANCHOR})
        yield lab


def start_encoder(lab, **settings):
    return lab.start_worker("encoder", "--concurrency", 1, **settings)


def start_the_others(lab):
    lab.start_worker("interpolator")
    lab.start_worker("scorer")


def running(lab, submission):
    return [job for job in lab.lab.jobs(submission) if job.state == "running"]


def caught_mid_job(lab, submission, worker):
    """The job that the worker is running, and its process, which is suspended."""
    (process,) = wait_until(lambda: job_processes(worker))
    process.suspend()
    (job,) = wait_until(lambda: running(lab, submission))
    return job, process


def assert_ends_as_a_local_run(lab, submission, expected):
    assert ended(lab.lab, submission).state == "finished"
    assert scores(lab.lab.results(submission)) == expected


def attempts(lab, submission):
    return {job.key: job.attempts for job in lab.lab.jobs(submission)}


def test_stages_wait_for_their_workers_and_a_second_submission_shares_the_anchor(lab, expected):
    first = submit(lab.lab, "p", sparse=SPARSE)
    for service, queue in (("encoder", "encode"), ("interpolator", "interpolate"), ("scorer", "score")):
        wait_until(lambda queue=queue: lab.lab.status(first).waiting_for == [f"no worker on queue {queue}"])
        wait_until(lambda queue=queue: f'depth{{queue="{queue}"}} 0.0' not in httpx.get(f"{lab.url}/metrics").text)
        lab.start_worker(service)
    assert_ends_as_a_local_run(lab, first, expected)
    second = submit(lab.lab, "p", other={"codec": "x265", "qp": 40})
    assert ended(lab.lab, second).stimuli.finished == 3
    assert [job.stimulus for job in lab.lab.jobs(second)] == ["other-qp40", "other-qp40", None]
    for process in (lab.gateway, *lab.workers):
        entries = [json.loads(line) for line in process.log.read_text().splitlines() if line.startswith("{")]
        assert any(entry.get("submission") == first and entry["event"] == "job finished" for entry in entries)


@pytest.mark.parametrize("service", ["reconstructor", "scaler"])
def test_a_worker_starts_and_stops_alone_without_the_other_services_libraries(lab, service):
    worker = lab.start_worker(service)
    queue = {"reconstructor": "reconstruct", "scaler": "scale"}[service]
    wait_until(lambda: f'staffed{{queue="{queue}"}} 1.0' in httpx.get(f"{lab.url}/metrics").text)
    libraries = " ".join(region.path for region in psutil.Process(worker.process.pid).memory_maps())
    assert not [name for name in ("x265", "cv2", "sqlalchemy", "psycopg", "llvmlite") if name in libraries]
    worker.stop(signal.SIGTERM)
    assert worker.process.returncode == 0


def test_a_worker_killed_mid_job(lab, expected):
    submission, worker = submit(lab.lab, "p", sparse=SPARSE), start_encoder(lab)
    start_the_others(lab)
    job, _ = caught_mid_job(lab, submission, worker)
    kill_with_children(worker)
    start_encoder(lab)
    assert_ends_as_a_local_run(lab, submission, expected)
    assert attempts(lab, submission)[job.key] == 2
    assert "its worker was lost" in lab.lab.job_log(submission, job.key)


def test_the_default_lease_gives_up_a_dead_worker_within_a_minute():
    assert 1.5 * LabSettings().lease_seconds + 2 < 60


def test_a_worker_told_to_stop_finishes_its_job(lab, expected):
    submission, worker = submit(lab.lab, "p", sparse=SPARSE), start_encoder(lab)
    _, process = caught_mid_job(lab, submission, worker)
    worker.process.terminate()
    time.sleep(0.5)
    process.resume()
    assert worker.process.wait(60) == 0
    start_encoder(lab)
    start_the_others(lab)
    assert_ends_as_a_local_run(lab, submission, expected)
    assert "lost" not in lab.gateway.log.read_text()


def test_redis_restarted_empty(lab, redis, expected):
    submission, worker = submit(lab.lab, "p", sparse=SPARSE), start_encoder(lab)
    start_the_others(lab)
    job, process = caught_mid_job(lab, submission, worker)
    redis.stop()
    wait_until(lambda: lab.lab.status(submission).waiting_for == ["Redis, which is unreachable"])
    assert httpx.get(f"{lab.url}/readyz").status_code == 503
    redis.start().ready()
    time.sleep(LEASE)
    process.resume()
    assert_ends_as_a_local_run(lab, submission, expected)
    assert attempts(lab, submission)[job.key] == 1


def test_jobs_lost_with_redis_are_sent_again_while_others_fill_their_queue(lab, redis):
    server = Redis.from_url(redis.url)
    submit(lab.lab, "p", sparse=SPARSE)
    wait_until(lambda: server.llen("encode:1") == 4)
    server.pipeline().flushall().rpush("encode:1", "other work").execute()
    wait_until(lambda: server.llen("encode:1") == 5)


def test_a_job_that_ends_while_redis_is_down(lab, redis, expected):
    submission, worker = submit(lab.lab, "p", sparse=SPARSE), start_encoder(lab)
    start_the_others(lab)
    job, process = caught_mid_job(lab, submission, worker)
    redis.stop()
    process.resume()
    wait_until(lambda: f"records/{job.key}" in lab.stored())
    redis.start().ready()
    assert_ends_as_a_local_run(lab, submission, expected)
    assert attempts(lab, submission)[job.key] == 1


def test_minio_stopped_for_a_while(lab, minio, expected):
    submission, worker = submit(lab.lab, "p", sparse=SPARSE), start_encoder(lab)
    start_the_others(lab)
    _, process = caught_mid_job(lab, submission, worker)
    minio.stop()
    try:
        process.resume()
        late = submit(lab.lab, "p", late={"codec": "x265", "qp": 45})
        wait_until(lambda: "the store" in str(lab.lab.status(late).waiting_for))
        assert lab.http().get(f"/v1/submissions/{submission}/results").status_code == 503
        time.sleep(2 * LEASE)
    finally:
        minio.start().ready()
    assert_ends_as_a_local_run(lab, submission, expected)
    assert set(attempts(lab, submission).values()) == {1}
    assert ended(lab.lab, late).state == "finished"


def test_the_gateway_restarted(lab, expected):
    submission, worker = submit(lab.lab, "p", sparse=SPARSE), start_encoder(lab)
    start_the_others(lab)
    job, process = caught_mid_job(lab, submission, worker)
    lab.gateway.stop()
    process.resume()
    wait_until(lambda: f"records/{job.key}" in lab.stored())
    lab.gateway.start()
    assert lab.lab.wait(submission).state == "finished"
    assert scores(lab.lab.results(submission)) == expected
    assert set(attempts(lab, submission).values()) == {1}
    assert lab.gateway.log.read_text().count("lfb_") == 1


def test_a_long_job_delivered_twice_runs_once(lab, expected):
    submission, worker = submit(lab.lab, "p", sparse=SPARSE), start_encoder(lab)
    job, process = caught_mid_job(lab, submission, worker)
    second = start_encoder(lab)
    start_the_others(lab)
    with Database(lab.settings["LFBENCH_DATABASE_URL"]).reading() as session:
        message = JOBS.validate_python(session.scalar(select(OpenJobRow.message).filter_by(key=job.key)))
    broker = Broker(LabSettings.model_construct(redis_url=SecretStr(lab.settings["LFBENCH_REDIS_URL"])))
    broker.send(message, priority=0)
    wait_until(lambda: "job skipped" in second.log.read_text())
    time.sleep(3 * LEASE)
    process.resume()
    assert_ends_as_a_local_run(lab, submission, expected)
    assert set(attempts(lab, submission).values()) == {1}

    # Redis also delivers a copy long after, when its visibility timeout has passed.
    before, heard = lab.lab.status(submission), lab.gateway.log.read_text()
    broker.send(message, priority=0)
    wait_until(lambda: not broker.depths()["encode"] and not broker.running([job.key]))
    time.sleep(1)
    assert (lab.lab.status(submission), lab.gateway.log.read_text()) == (before, heard)
    assert f"records/{job.key}" in lab.stored()


def test_a_job_that_always_kills_its_worker_fails_after_three_attempts_and_can_be_retried(lab, local_scores):
    start_the_others(lab)
    worker = start_encoder(lab)
    ended(lab.lab, submit(lab.lab, "p", same=ANCHOR))
    slow = {"codec": "x265", "qp": 4, "preset": "placebo"}
    submission = submit(lab.lab, "p", slow=slow)
    for attempt in (1, 2, 3):
        wait_until(lambda attempt=attempt: [job for job in running(lab, submission) if job.attempts == attempt])
        if attempt == 2:
            kill_with_children(worker)
            worker = start_encoder(lab)
            continue
        wait_until(lambda worker=worker: any(child.cpu_percent(0.05) > 10 for child in job_processes(worker)))
        for child in job_processes(worker):
            with suppress(psutil.Error):
                child.send_signal(signal.SIGSEGV)
    status = ended(lab.lab, submission)
    assert (status.state, status.stimuli.finished, status.stages["encode"].failed) == ("failed", 2, 1)
    (job,) = lab.lab.jobs(submission)
    assert job.attempts == 3
    assert "Segmentation fault), in each of 3 attempts" in job.cause
    log = lab.lab.job_log(submission, job.key)
    assert "Fatal Python error" in log
    assert "its worker was lost" in log
    assert lab.lab.results(submission).stimuli[-1].failure.log == log
    assert lab.lab.retry(submission).state == "running"
    assert_ends_as_a_local_run(lab, submission, local_scores({"anchor": ANCHOR, "slow": slow}))


def test_cancel_ends_the_process_and_delete_frees_the_bucket(lab, expected):
    before = lab.stored()
    submission, worker = submit(lab.lab, "p", sparse=SPARSE), start_encoder(lab)
    _, process = caught_mid_job(lab, submission, worker)
    assert lab.lab.cancel(submission).state == "cancelled"
    process.wait(30)
    wait_until(lambda: worker.log.read_text().count("job skipped") == 3)
    assert {job.state for job in lab.lab.jobs(submission)} == {"cancelled"}
    start_the_others(lab)
    lab.lab.retry(submission)
    assert_ends_as_a_local_run(lab, submission, expected)
    lab.lab.delete(submission)
    wait_until(lambda: lab.stored() == before)


def test_workers_on_another_bucket_fail_the_submission_with_the_cause(lab):
    submission = submit(lab.lab, "p", sparse=SPARSE)
    start_encoder(lab, LFBENCH_S3_BUCKET="another")
    assert ended(lab.lab, submission).stimuli.failed == 4
    assert all("is not in the store" in job.cause for job in lab.lab.jobs(submission))
