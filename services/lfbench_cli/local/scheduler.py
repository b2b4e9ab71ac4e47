"""Starting ready jobs as cores come free, until nothing is left that can run."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait

import psutil

from lfbench.jobs.messages import Job, Kind
from lfbench.jobs.plan import Plan
from lfbench.jobs.records import Failure
from lfbench.jobs.store import Store
from lfbench.jobs.survey import ready, survey
from lfbench.threads import thread_count
from lfbench_cli.local.pool import failure_of, start, worker_pool
from lfbench_cli.local.progress import RunProgress

# What x265, the hungriest handler, holds for its look-ahead and references; and the libraries themselves.
_BYTES_A_VIEW_PIXEL = 700
_BYTES_A_WORKER = 2**28


class Scheduler:
    """The threads of all running jobs together never exceed `thread_count()`."""

    def __init__(self, plan: Plan, store: Store, progress: RunProgress, handlers: Mapping[Kind, str]) -> None:
        self._handlers = handlers
        self.failures: dict[str, Failure] = {}
        self._store = store
        self._progress = progress
        # Large scenes go first, so that the run ends on short jobs and no core waits long.
        self._batches = sorted(plan.batches, key=lambda batch: -batch.scene.field.geometry.pixels)
        self._waiting: dict[str, Job] = {}
        self._started: set[str] = set()
        self._batches_of: defaultdict[str, set[int]] = defaultdict(set)

    def run(self) -> None:
        for number in range(len(self._batches)):
            self._look_at(number)
        if not self._waiting:
            return
        cores, workers = thread_count(), self._worker_count()
        running: dict[Future[Failure | None], tuple[Job, int]] = {}
        with worker_pool(workers) as pool, self._progress.showing():
            while self._waiting or running:
                free = cores - sum(threads for _, threads in running.values())
                while starting := min(len(self._waiting), workers - len(running), free):
                    job, threads = self._take_next(), free // starting
                    running[start(pool, job, self._store, threads, self._handlers)] = job, threads
                    free -= threads
                for ended in wait(running, return_when=FIRST_COMPLETED).done:
                    job, _ = running.pop(ended)
                    self._finish(job, failure_of(job, ended))

    def _worker_count(self) -> int:
        largest = max(batch.scene.field.geometry.height * batch.scene.field.geometry.width for batch in self._batches)
        fitting = psutil.virtual_memory().available // (_BYTES_A_VIEW_PIXEL * largest + _BYTES_A_WORKER)
        return max(1, min(thread_count(), fitting, sum(len(batch.stimuli) for batch in self._batches)))

    def _take_next(self) -> Job:
        key = min(self._waiting, key=lambda key: min(self._batches_of[key]))
        self._started.add(key)
        return self._waiting.pop(key)

    def _finish(self, job: Job, failure: Failure | None) -> None:
        self._started.discard(job.key)
        if failure:
            self.failures[job.key] = failure
        for number in sorted(self._batches_of.pop(job.key)):
            self._look_at(number)
        if job.key in self._waiting:
            # Running it again would loop for ever, so something outside must be emptying the store.
            self._finish(self._waiting.pop(job.key), Failure(kind=job.kind, cause="its output left the store"))
        else:
            self._progress.job_ended(job, failure)

    def _look_at(self, number: int) -> None:
        standings = survey(self._batches[number], self._store, self.failures)
        self._progress.update(number, self._batches[number], standings)
        for key, job in ready(standings).items():
            self._batches_of[key].add(number)
            if key not in self._started:
                self._waiting[key] = job
