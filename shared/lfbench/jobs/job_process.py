"""A child process that runs jobs one after another, so that a crash or a cancel ends nothing but its own job."""

import faulthandler
import multiprocessing
import os
import signal
import sys
from collections.abc import Collection
from multiprocessing.connection import Connection
from pathlib import Path
from pkgutil import resolve_name
from threading import Thread
from typing import NamedTuple

from lfbench.jobs.execution import execute
from lfbench.jobs.messages import Job
from lfbench.jobs.records import Failure, Record, record_name
from lfbench.jobs.store import Store, load
from lfbench.jobs.survey import finished
from lfbench.threads import limit_threads


class Order(NamedTuple):
    job: Job
    store: Store
    handlers: str
    """As `module:name`."""
    threads: int
    log_file: Path


class ProcessDiedError(Exception):
    pass


class JobProcess:
    """It has a pipe of its own: a library pool's workers share a queue, which one killed at the wrong time jams."""

    def __init__(self, preload: Collection[str] = ()) -> None:
        """It imports the handlers that `preload` names while it waits for its first job."""
        # A forked child would inherit the locks of this process's threads, and torch and OpenMP do not survive a fork.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, preload))
        self._process.start()
        far_end.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run(self, order: Order) -> Failure | None:
        try:
            self._pipe.send(order)
            failure: Failure | None = self._pipe.recv()
        except (EOFError, OSError) as error:
            self._process.join()
            raise ProcessDiedError(_cause_of_death(self._process.exitcode or 0)) from error
        return failure

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _cause_of_death(status: int) -> str:
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"its process died ({how})" + ("; memory may have run out" if status == -signal.SIGKILL else "")


def _serve(pipe: Connection, preload: Collection[str]) -> None:
    # Ctrl-C reaches the whole process group, and it is for the parent to say what stops.
    signal.signal(signal.SIGINT, lambda *_: None)
    Thread(target=_follow_parent, daemon=True).start()
    for handlers in preload:
        resolve_name(handlers)
    while True:
        try:
            order = pipe.recv()
        except EOFError:
            return
        pipe.send(_carry_out(order))


def _carry_out(order: Order) -> Failure | None:
    job, store = order.job, order.store
    # Redirecting the descriptors catches what C libraries print too, and leaves it on disk if they crash.
    with order.log_file.open("ab") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    faulthandler.enable()
    # A message can come again long after its job. A score job's record does not vouch for its scores.
    if job.kind != "score" and finished(job, store):
        return None
    with limit_threads(order.threads):
        failure = execute(job, store, resolve_name(order.handlers))
    record = None if failure else load(store, record_name(job.key), Record)
    print(record.outcome.log if record else "", end="", flush=True)
    return failure


def _follow_parent() -> None:
    """End this process when its parent does, even if that is killed outright."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
