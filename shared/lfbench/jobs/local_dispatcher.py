"""Dispatch to a pool of processes on this machine."""

import time
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager

from lfbench.jobs.dispatch import KIND_QUEUES, SERVICE_QUEUES, Event
from lfbench.jobs.messages import Job, Kind
from lfbench.jobs.pool import JobPool, job_pool
from lfbench.jobs.store import Store
from lfbench.threads import thread_count


class LocalDispatcher:
    """Jobs start inside `events`. The threads of all running jobs together never exceed `thread_count()`."""

    outlives_sender = False

    def __init__(self, pool: JobPool, workers: int) -> None:
        self._pool = pool
        self._workers = workers
        self._cores = thread_count()
        self._waiting: dict[int, dict[str, Job]] = {}
        self._running: dict[str, tuple[Future[Event], int]] = {}

    def send(self, job: Job, priority: int, submission: str = "") -> None:
        if job.key not in self._running and not any(job.key in jobs for jobs in self._waiting.values()):
            self._waiting.setdefault(priority, {})[job.key] = job

    def cancel(self, key: str) -> None:
        for jobs in self._waiting.values():
            jobs.pop(key, None)
        self._pool.stop(key)

    def events(self, timeout: float | None) -> list[Event]:
        if started := self._start_what_fits():
            return started
        if not self._running:
            time.sleep(timeout or 0)
        ended = [
            done.result() for done in wait([run for run, _ in self._running.values()], timeout, FIRST_COMPLETED).done
        ]
        for event in ended:
            del self._running[event.key]
        return ended

    def running(self, keys: Collection[str]) -> set[str]:
        return {key for key in keys if key in self._running}

    def lost_its_queues(self) -> bool:
        return False

    def depths(self) -> dict[str, int]:
        depths = dict.fromkeys(SERVICE_QUEUES.values(), 0)
        for jobs in self._waiting.values():
            for job in jobs.values():
                depths[KIND_QUEUES[job.kind]] += 1
        return depths

    def staffed(self) -> set[str]:
        return set(SERVICE_QUEUES.values())

    def _start_what_fits(self) -> list[Event]:
        """Share the free cores evenly among the jobs that can start."""
        started = []
        free = self._cores - sum(threads for _, threads in self._running.values())
        waiting = sum(map(len, self._waiting.values()))
        for starting in range(min(waiting, self._workers - len(self._running), free), 0, -1):
            jobs = self._waiting[min(priority for priority, jobs in self._waiting.items() if jobs)]
            job, threads = jobs.pop(next(iter(jobs))), free // starting
            self._running[job.key] = self._pool.start(job, threads), threads
            free -= threads
            started.append(Event(key=job.key, what="started"))
        return started


@contextmanager
def local_dispatcher(workers: int, store: Store, handlers: Mapping[Kind, str]) -> Iterator[LocalDispatcher]:
    with job_pool(workers, store, handlers) as pool:
        yield LocalDispatcher(pool, workers)
