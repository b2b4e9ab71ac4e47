"""All that lies in Redis: Celery's queues, and beside them leases, cancellations, heartbeats and events.

None of it need survive: the gateway rebuilds what is lost from its database and the store.
"""

import ssl
from collections.abc import Collection
from typing import cast

from celery import Celery
from redis import Redis

from lfbench.errors import InputError
from lfbench.jobs.dispatch import KIND_QUEUES, SERVICE_QUEUES, Event
from lfbench.jobs.lab.settings import LabSettings
from lfbench.jobs.messages import Job

TASK = "lfbench.run_job"

_EVENTS, _REMEMBERED = "lfbench:events", "lfbench:remembered"
_LEASE, _CANCELLED, _STAFFED = "lfbench:lease:", "lfbench:cancelled:", "lfbench:staffed:"
_CANCELLED_SECONDS = 7 * 24 * 3600
# A worker that stalled past its lease must not touch that of the worker which took the job over.
_IF_OWN = "if (redis.call('get', KEYS[1]) or ARGV[1]) == ARGV[1] then {} end"
_RENEW = _IF_OWN.format("redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2])")
_RELEASE = _IF_OWN.format("redis.call('del', KEYS[1])")


class Broker:
    """The gateway uses it as its `Dispatcher`; the methods after those are the workers' side."""

    outlives_sender = True

    def __init__(self, settings: LabSettings) -> None:
        if settings.redis_url is None:
            raise InputError("a worker needs LFBENCH_REDIS_URL and the LFBENCH_S3_* settings; see docs/operations.md")
        url = settings.redis_url.get_secret_value()
        self._lease_ms = int(1000 * settings.lease_seconds)
        self._redis = Redis.from_url(url, socket_timeout=5, socket_connect_timeout=3, retry=None, decode_responses=True)
        self.celery = _celery(url)

    def send(self, job: Job, priority: int, submission: str = "") -> None:
        self._redis.delete(_CANCELLED + job.key)
        arguments = {"message": job.model_dump(mode="json"), "submission": submission}
        self.celery.send_task(TASK, kwargs=arguments, queue=KIND_QUEUES[job.kind], priority=min(priority, 1))

    def cancel(self, key: str) -> None:
        self._redis.set(_CANCELLED + key, 1, ex=_CANCELLED_SECONDS)

    def events(self, timeout: float | None) -> list[Event]:
        first = self._redis.blpop([_EVENTS], min(timeout or 1, 1)) if timeout != 0 else None
        rest = cast(list[str] | None, self._redis.lpop(_EVENTS, 200))
        return [Event.model_validate_json(event) for event in (*(first[1:] if first else ()), *(rest or ()))]

    def running(self, keys: Collection[str]) -> set[str]:
        holders = self._redis.mget([_LEASE + key for key in keys]) if keys else []
        return {key for key, holder in zip(keys, holders, strict=True) if holder}

    def lost_its_queues(self) -> bool:
        return bool(self._redis.set(_REMEMBERED, 1, nx=True))

    def depths(self) -> dict[str, int]:
        return {queue: self._redis.llen(queue) + self._redis.llen(f"{queue}:1") for queue in SERVICE_QUEUES.values()}

    def staffed(self) -> set[str]:
        return {queue for queue in SERVICE_QUEUES.values() if self._redis.exists(_STAFFED + queue)}

    def announce(self, queue: str) -> None:
        self._redis.set(_STAFFED + queue, 1, px=self._lease_ms)

    def take_lease(self, key: str, worker: str) -> bool:
        return bool(self._redis.set(_LEASE + key, worker, px=self._lease_ms, nx=True))

    def renew_lease(self, key: str, worker: str) -> None:
        """This also puts the lease back into a Redis that has restarted empty."""
        self._redis.eval(_RENEW, 1, _LEASE + key, worker, self._lease_ms)

    def is_cancelled(self, key: str) -> bool:
        return bool(self._redis.exists(_CANCELLED + key))

    def report(self, event: Event) -> None:
        """Any event but a start gives up the lease, in the same transaction."""
        with self._redis.pipeline() as together:
            together.rpush(_EVENTS, event.model_dump_json())
            if event.what != "started":
                together.eval(_RELEASE, 1, _LEASE + event.key, event.worker)
            together.execute()


def _celery(url: str) -> Celery:
    app = Celery("lfbench", broker=url, set_as_current=False)
    app.conf.update(
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        # A worker takes a message only when it can start it, and acknowledges it at once: leases cover its death.
        # Under a prefetch limit, one acknowledgement that fails while Redis is down would idle the worker for good.
        worker_disable_prefetch=True,
        worker_prefetch_multiplier=0,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # Left to itself, Celery would accept any certificate.
        broker_use_ssl=url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        broker_transport_options={
            "priority_steps": [0, 1],
            "sep": ":",
            "socket_timeout": 5,
            "socket_connect_timeout": 3,
        },
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
    )
    return app
