"""A Celery worker. Its threads only hold leases; jobs run in child processes, which can be stopped and may crash."""

import math
import os
import socket
import time
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

import structlog
from celery import signals
from pydantic import TypeAdapter
from redis import RedisError

from lfbench.jobs.dispatch import KIND_QUEUES, KIND_SERVICES, SERVICE_HANDLERS, SERVICE_QUEUES, Event
from lfbench.jobs.lab.broker import TASK, Broker
from lfbench.jobs.lab.bucket_store import BucketStore
from lfbench.jobs.lab.logs import configure_logs
from lfbench.jobs.lab.pulse import Pulse
from lfbench.jobs.lab.settings import LabSettings
from lfbench.jobs.lab.stored_weights import take_weights, weights_of
from lfbench.jobs.messages import Job
from lfbench.jobs.pool import JobPool, job_pool
from lfbench.threads import thread_count

log = structlog.get_logger(__name__)
_jobs: TypeAdapter[Job] = TypeAdapter(Job)


def run_worker(service: str, settings: LabSettings, concurrency: int, pulse_folder: Path | None = None) -> None:
    """Serve the service's queue until SIGTERM. Running jobs then have `stop_seconds` to finish, or are handed back."""
    broker, store, queue = Broker(settings), BucketStore(settings, patient=True), SERVICE_QUEUES[service]
    configure_logs(service)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    log.info("opening the store", store=str(settings.s3_url))
    pulse = Pulse(pulse_folder)
    pulse.begin()
    store.prepare()
    take_weights(weights_of(service), store)
    handlers = {kind: SERVICE_HANDLERS[kind] for kind, owner in KIND_SERVICES.items() if owner == service}
    name, beat = f"{service}@{socket.gethostname()}:{os.getpid()}", min(1.0, settings.lease_seconds / 8)
    with job_pool(concurrency, store, handlers) as pool:
        pool.warm(concurrency)
        supervisor = _Supervisor(name, broker, pool, concurrency, beat)

        @broker.celery.task(name=TASK)
        def run_job(message: dict[str, Any], submission: str) -> None:
            supervisor.see_through(_jobs.validate_python(message), submission)

        Thread(target=_announce, args=(broker, queue, beat, pulse), daemon=True).start()
        signals.worker_shutting_down.connect(lambda **_: supervisor.wind_down(settings.stop_seconds), weak=False)
        log.info("worker started", worker=name, queue=queue, concurrency=concurrency)
        options: dict[str, Any] = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
        worker: Any = broker.celery.Worker(
            hostname=name, queues=[queue], pool="threads", concurrency=concurrency, quiet=True, **options
        )
        # These run in Celery's own loop. It sleeps through the end of a task on a thread, and but for the first would
        # take the next up to a second late. The second stops if the loop hangs or loses Redis.
        worker.timer.call_repeatedly(0.02, lambda: None)
        worker.timer.call_repeatedly(beat, pulse.give, ("alive", "ready"))
        worker.start()


@dataclass
class _Supervisor:
    name: str
    broker: Broker
    pool: JobPool
    concurrency: int
    beat: float
    """Seconds between renewals of a lease."""
    hand_back_at: float = math.inf

    def wind_down(self, seconds: float | None) -> None:
        if seconds is not None:
            self.hand_back_at = min(self.hand_back_at, time.monotonic() + seconds)

    def see_through(self, job: Job, submission: str) -> None:
        entry = log.bind(submission=submission, job=job.key, kind=job.kind)
        try:
            if self.broker.is_cancelled(job.key) or not self.broker.take_lease(job.key, self.name):
                entry.info("job skipped, as it is cancelled or running elsewhere")
                return
            # The cores are shared among the jobs that run here and those about to, so a lone job gets them all.
            sharing = min(self.concurrency, self.pool.busy + 1 + self.broker.depths()[KIND_QUEUES[job.kind]])
            # Nothing runs unannounced, so the gateway can count every attempt.
            self.broker.report(Event(key=job.key, what="started", worker=self.name))
            entry.info("job started")
            ending = self._run(job, threads=max(1, thread_count() // sharing))
            entry.info(f"job {ending.what}", cause=ending.failure and ending.failure.cause)
            self.broker.report(ending.model_copy(update={"worker": self.name}))
        except RedisError as error:
            entry.warning("Redis is unreachable; the gateway will find the job's fate in the store", error=str(error))

    def _run(self, job: Job, threads: int) -> Event:
        running = self.pool.start(job, threads)
        while not wait([running], self.beat).done:
            # The gateway sends a stopped job again, and does not count it among the job's deaths.
            if time.monotonic() >= self.hand_back_at:
                self.pool.stop(job.key)
            with suppress(RedisError):
                self.broker.renew_lease(job.key, self.name)
                if self.broker.is_cancelled(job.key):
                    self.pool.stop(job.key)
        return running.result()


def _announce(broker: Broker, queue: str, beat: float, pulse: Pulse) -> None:
    while True:
        try:
            broker.announce(queue)
        except RedisError:
            # A restart would not bring Redis back, and would end the jobs that are running.
            pulse.withdraw("ready")
            pulse.give("alive")
        time.sleep(beat)
