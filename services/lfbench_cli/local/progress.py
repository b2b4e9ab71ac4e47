"""A run's progress on standard error: a bar on a terminal, and a line for each job elsewhere."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from lfbench.jobs.effort import effort
from lfbench.jobs.messages import Job
from lfbench.jobs.plan import Batch
from lfbench.jobs.records import Failure
from lfbench.jobs.survey import Standing


class RunProgress:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[left]}"),
            console=self._console,
            transient=True,
        )
        self._task = self._bar.add_task("Starting (the first run compiles)", total=1.0, left="")
        self._done: dict[int, float] = {}
        self._total: dict[int, float] = {}
        self._subjects: dict[str, str] = {}
        self._start, self._done_at_start = 0.0, 0.0

    @contextmanager
    def showing(self) -> Iterator[None]:
        self._start, self._done_at_start = time.monotonic(), sum(self._done.values())
        self._bar.update(self._task, completed=self._done_at_start / sum(self._total.values()))
        with self._bar if self._console.is_terminal else nullcontext():
            yield

    def update(self, number: int, batch: Batch, standings: list[Standing]) -> None:
        """Take in where one batch stands. What follows a failure will not run, and so is not left to do."""
        self._done[number] = self._total[number] = 0.0
        for standing in standings:
            stimulus, done = standing.stimulus, standing.finished_stages
            self._done[number] += sum(effort(batch, stimulus, stage) for stage in done)
            self._total[number] += sum(
                effort(batch, stimulus, stage) for stage in (done if standing.failure else standing.stages)
            )
            if job := standing.job:
                self._subjects[job.key] = batch.scene.name + ("" if job.kind == "score" else f" {stimulus.id}")

    def job_ended(self, job: Job, failure: Failure | None) -> None:
        done, total = sum(self._done.values()), sum(self._total.values())
        share, left = done / total if total else 1.0, ""
        if done > self._done_at_start:
            seconds = (time.monotonic() - self._start) * (total - done) / (done - self._done_at_start)
            left = f"{timedelta(seconds=round(seconds))} left"
        what = f"{job.kind} {self._subjects[job.key]}" + (f" failed: {failure.cause}" if failure else "")
        self._bar.update(self._task, completed=share, description=f"{what:<36.36}", left=left)
        if failure or not self._console.is_terminal:
            self._console.print(f"{share:4.0%} {left:>13}  {what}")
