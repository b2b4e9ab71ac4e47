"""Sending a plan's jobs as they become ready, until nothing is left that can run."""

from collections.abc import Mapping

import psutil

from lfbench.jobs.dispatch import Dispatcher, Event
from lfbench.jobs.local_dispatcher import local_dispatcher
from lfbench.jobs.messages import Job, Kind
from lfbench.jobs.plan import Plan
from lfbench.jobs.records import Failure
from lfbench.jobs.store import Store
from lfbench.jobs.survey import ready, survey
from lfbench.threads import thread_count
from lfbench_cli.local.progress import RunProgress

# What x265, the hungriest handler, holds for its look-ahead and references; and the libraries themselves.
_BYTES_A_VIEW_PIXEL = 700
_BYTES_A_WORKER = 2**28


class Scheduler:
    def __init__(self, plan: Plan, store: Store, progress: RunProgress, handlers: Mapping[Kind, str]) -> None:
        self.failures: dict[str, Failure] = {}
        self._store = store
        self._progress = progress
        self._handlers = handlers
        # Large scenes go first, so that the run ends on short jobs and no core waits long.
        self._batches = sorted(plan.batches, key=lambda batch: -batch.scene.field.geometry.pixels)
        self._open: dict[str, tuple[Job, set[int]]] = {}
        """Each job that was sent and has not ended, with the numbers of the batches that wait for it."""

    def run(self) -> None:
        first = [(number, self._survey(number)) for number in range(len(self._batches))]
        if not any(jobs for _, jobs in first):
            return
        with (
            local_dispatcher(self._worker_count(), self._store, self._handlers) as dispatcher,
            self._progress.showing(),
        ):
            for number, jobs in first:
                self._send(dispatcher, number, jobs)
            while self._open:
                for event in dispatcher.events(timeout=None):
                    if event.what != "started":
                        self._end(dispatcher, event)

    def _worker_count(self) -> int:
        largest = max(batch.scene.field.geometry.height * batch.scene.field.geometry.width for batch in self._batches)
        fitting = psutil.virtual_memory().available // (_BYTES_A_VIEW_PIXEL * largest + _BYTES_A_WORKER)
        return max(1, min(thread_count(), fitting, sum(len(batch.stimuli) for batch in self._batches)))

    def _end(self, dispatcher: Dispatcher, event: Event) -> None:
        job, numbers = self._open.pop(event.key)
        if event.failure:
            self.failures[job.key] = event.failure
        surveys = {number: self._survey(number) for number in sorted(numbers)}
        if job.key in surveys[min(numbers)]:
            # Running it again would loop for ever; something outside must be emptying the store.
            self.failures[job.key] = Failure(kind=job.kind, cause="its output left the store")
            surveys = {number: self._survey(number) for number in surveys}
        for number, jobs in surveys.items():
            self._send(dispatcher, number, jobs)
        self._progress.job_ended(job, self.failures.get(job.key))

    def _survey(self, number: int) -> dict[str, Job]:
        standings = survey(self._batches[number], self._store, self.failures)
        self._progress.update(number, self._batches[number], standings)
        return ready(standings)

    def _send(self, dispatcher: Dispatcher, number: int, jobs: dict[str, Job]) -> None:
        for key, job in jobs.items():
            if key not in self._open:
                dispatcher.send(job, priority=number)
            self._open.setdefault(key, (job, set()))[1].add(number)
