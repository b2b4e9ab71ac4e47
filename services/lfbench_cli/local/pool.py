"""Worker processes. One that dies fails its own job alone, and none outlives the command."""

import multiprocessing
import os
import signal
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from pkgutil import resolve_name
from threading import Thread

from pebble import ProcessExpired, ProcessPool

from lfbench.jobs.execution import execute
from lfbench.jobs.messages import Job, Kind
from lfbench.jobs.records import Failure
from lfbench.jobs.store import Store
from lfbench.threads import limit_threads


@contextmanager
def worker_pool(size: int) -> Iterator[ProcessPool]:
    """Leaving the block stops whatever is still running."""
    # A forked child would inherit the locks of this process's threads.
    pool = ProcessPool(size, initializer=_follow_parent, context=multiprocessing.get_context("spawn"))
    try:
        yield pool
    finally:
        pool.stop()
        pool.join()


def start(
    pool: ProcessPool, job: Job, store: Store, threads: int, handlers: Mapping[Kind, str]
) -> Future[Failure | None]:
    return pool.schedule(_work, args=[job, store, threads, handlers[job.kind]])


def failure_of(job: Job, ended: Future[Failure | None]) -> Failure | None:
    try:
        return ended.result()
    except ProcessExpired as error:
        how = signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"exit status {error.exitcode}"
        return Failure(kind=job.kind, cause=f"its process died ({how}); if memory ran out, try fewer --cores")


def _work(job: Job, store: Store, threads: int, handlers: str) -> Failure | None:
    with limit_threads(threads):
        return execute(job, store, resolve_name(handlers))


def _follow_parent() -> None:
    """End this worker when the command does, even if that is killed outright."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()
