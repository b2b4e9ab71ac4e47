"""Processes that run jobs. One that dies fails its own job alone, and none outlives its parent."""

import faulthandler
import multiprocessing
import os
import shutil
import signal
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from secrets import token_hex
from threading import Thread

from pebble import ProcessExpired, ProcessPool

from lfbench.jobs.dispatch import Event
from lfbench.jobs.execution import execute
from lfbench.jobs.messages import Job, Kind
from lfbench.jobs.records import Failure
from lfbench.jobs.store import Store
from lfbench.jobs.survey import finished
from lfbench.threads import limit_threads

MAX_LOG_BYTES = 2**15
_LOG = "log"


@dataclass(frozen=True)
class Running:
    job: Job
    future: Future[Failure | None]
    """Cancelling it ends the job's process."""
    folder: Path
    """Its log and its scratch files, which are cleared away however it ends."""

    def ending(self) -> Event:
        """How the job ended, once its future is done."""
        log = self._take_log()
        if self.future.cancelled():
            return Event(key=self.job.key, what="stopped", log=log)
        try:
            failure = self.future.result()
        except ProcessExpired as error:
            how = signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"exit status {error.exitcode}"
            hint = "; memory may have run out" if error.exitcode == -signal.SIGKILL else ""
            failure = Failure(kind=self.job.kind, cause=f"its process died ({how}){hint}", log=log)
            return Event(key=self.job.key, what="died", failure=failure)
        except Exception as error:
            failure = Failure(kind=self.job.kind, cause=f"its handler could not start: {error!r}")
        if failure:
            failure = failure.model_copy(update={"log": log + failure.log})
            return Event(key=self.job.key, what="failed", failure=failure)
        return Event(key=self.job.key, what="finished", log=log)

    def _take_log(self) -> str:
        with (self.folder / _LOG).open("ab+") as file:
            file.seek(max(0, file.tell() - MAX_LOG_BYTES))
            tail = file.read()
        shutil.rmtree(self.folder, ignore_errors=True)
        return tail.decode(errors="replace")


@dataclass(frozen=True)
class JobPool:
    _processes: ProcessPool
    _store: Store
    _handlers: Mapping[Kind, str]
    _folder: Path

    def start(self, job: Job, threads: int) -> Running:
        folder = self._folder / token_hex(8)
        folder.mkdir(parents=True)
        arguments = [job, self._store.scratching_in(folder), self._handlers[job.kind], threads, folder / _LOG]
        return Running(job, self._processes.schedule(_work, args=arguments), folder)


@contextmanager
def job_pool(size: int, store: Store, handlers: Mapping[Kind, str]) -> Iterator[JobPool]:
    """`handlers` names each kind's as `module:name`. Leaving the block stops whatever is still running."""
    # A forked child would inherit the locks of this process's threads, and torch and OpenMP do not survive a fork.
    processes = ProcessPool(size, initializer=_follow_parent, context=multiprocessing.get_context("spawn"))
    with store.scratch() as folder:
        try:
            yield JobPool(processes, store, handlers, folder)
        finally:
            processes.stop()
            processes.join()


def _work(job: Job, store: Store, handlers: str, threads: int, log_file: Path) -> Failure | None:
    # Redirecting the descriptors catches what C libraries print too, and leaves it on disk if they crash.
    with log_file.open("ab") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    faulthandler.enable()
    # A message can come again long after its job. A score job's record does not vouch for its scores.
    if job.kind != "score" and finished(job, store):
        return None
    try:
        with limit_threads(threads):
            return execute(job, store, resolve_name(handlers))
    finally:
        sys.stdout.flush()


def _follow_parent() -> None:
    """End this process when its parent does, even if that is killed outright."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()
