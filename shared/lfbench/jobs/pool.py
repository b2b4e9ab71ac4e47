"""Running jobs side by side in child processes, which are kept warm between jobs."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from lfbench.jobs.dispatch import Event
from lfbench.jobs.job_process import JobProcess, Order, ProcessDiedError
from lfbench.jobs.messages import Job, Kind
from lfbench.jobs.records import Failure
from lfbench.jobs.store import Store

MAX_LOG_BYTES = 2**15


class JobPool:
    """Its caller starts no more jobs at once than its size, and no job twice at once."""

    def __init__(self, watchers: ThreadPoolExecutor, store: Store, handlers: Mapping[Kind, str]) -> None:
        self._watchers, self._store, self._handlers = watchers, store, handlers
        self._lock = Lock()
        self._idle: list[JobProcess] = []
        self._busy: dict[JobProcess, str] = {}
        """The key of each one's job, until that ends or is stopped."""

    @property
    def busy(self) -> int:
        return len(self._busy)

    def warm(self, count: int) -> None:
        """Start processes ahead of their first jobs."""
        self._idle += [JobProcess(set(self._handlers.values())) for _ in range(count)]

    def start(self, job: Job, threads: int) -> Future[Event]:
        with self._lock:
            self._idle = [process for process in self._idle if process.is_alive]
            process = self._idle.pop() if self._idle else JobProcess()
            self._busy[process] = job.key
        return self._watchers.submit(self._watch, process, job, threads)

    def stop(self, key: str) -> None:
        with self._lock:
            for process in [process for process, its_key in self._busy.items() if its_key == key]:
                del self._busy[process]
                process.kill()

    def close(self) -> None:
        for key in list(self._busy.values()):
            self.stop(key)
        self._watchers.shutdown()
        for process in self._idle:
            process.close()

    def _watch(self, process: JobProcess, job: Job, threads: int) -> Event:
        try:
            # The job's scratch files lie in this folder too, so they are cleared away however it ends.
            with self._store.scratch() as folder:
                order = Order(job, self._store.scratching_in(folder), self._handlers[job.kind], threads, folder / "log")
                event = _ending(process, order)
        except OSError as error:
            event = Event(key=job.key, what="failed", failure=Failure(kind=job.kind, cause=f"{error.strerror}"))
        with self._lock:
            if self._busy.pop(process, None):
                self._idle.append(process)
                return event
        process.close()
        return event if event.what == "finished" else Event(key=job.key, what="stopped")


@contextmanager
def job_pool(size: int, store: Store, handlers: Mapping[Kind, str]) -> Iterator[JobPool]:
    """`handlers` names each kind's as `module:name`. Leaving the block stops whatever is still running."""
    pool = JobPool(ThreadPoolExecutor(size), store, handlers)
    try:
        yield pool
    finally:
        pool.close()


def _ending(process: JobProcess, order: Order) -> Event:
    job = order.job
    try:
        failure = process.run(order)
    except ProcessDiedError as death:
        return Event(
            key=job.key, what="died", failure=Failure(kind=job.kind, cause=str(death), log=_tail(order.log_file))
        )
    if failure:
        failure = failure.model_copy(update={"log": _tail(order.log_file) + failure.log})
        return Event(key=job.key, what="failed", failure=failure)
    return Event(key=job.key, what="finished", log=_tail(order.log_file))


def _tail(log_file: Path) -> str:
    with log_file.open("ab+") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_LOG_BYTES))
        return file.read().decode(errors="replace")
