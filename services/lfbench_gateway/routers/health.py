"""What orchestrators and monitors ask. None of it needs a key, and none names a user or a submission."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from lfbench.jobs.dispatch import SERVICE_QUEUES
from lfbench_gateway.database.tables import OpenJobRow, SubmissionRow
from lfbench_gateway.dependencies import TheLab
from lfbench_gateway.lab import Lab
from lfbench_gateway.problems import ProblemError

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def get_health() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz")
def get_readiness(lab: TheLab) -> dict[str, str]:
    """The database, the store and the broker answer too."""

    def ask_database() -> None:
        with lab.database.reading() as session:
            session.scalar(select(1))

    checks: dict[str, Callable[[], object]] = {
        "the database": ask_database,
        "the store": lambda: lab.store.exists("format"),
        "the broker": lab.dispatcher.staffed,
    }
    for part, check in checks.items():
        try:
            check()
        except Exception as error:
            raise ProblemError(503, f"{part} does not answer") from error
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(lab: TheLab) -> Response:
    """In Prometheus's text format."""
    registry = CollectorRegistry()
    registry.register(_Gauges(lab))
    ProcessCollector(registry=registry)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


@dataclass(eq=False)
class _Gauges(Collector):
    lab: Lab

    def collect(self) -> Iterator[GaugeMetricFamily]:
        coordinator = self.lab.coordinator
        with self.lab.database.reading() as session:
            running = select(OpenJobRow.queue, func.count()).filter_by(state="running").group_by(OpenJobRow.queue)
            jobs = dict(session.execute(running).all())
            by_state = select(SubmissionRow.state, func.count()).group_by(SubmissionRow.state)
            submissions = dict(session.execute(by_state).all())
        queues, states = SERVICE_QUEUES.values(), ("running", "finished", "failed", "cancelled")
        for name, text, label, values in (
            ("queue_depth", "Messages waiting", "queue", coordinator.depths),
            (
                "queue_staffed",
                "1 if it has a worker",
                "queue",
                {queue: queue in coordinator.staffed for queue in queues},
            ),
            ("jobs_running", "Jobs that workers hold", "queue", {queue: jobs.get(queue, 0) for queue in queues}),
            ("submissions", "Submissions", "state", {state: submissions.get(state, 0) for state in states}),
        ):
            family = GaugeMetricFamily(f"lfbench_{name}", text, labels=[label])
            for key, value in values.items():
                family.add_metric([key], float(value))
            yield family
        stalled = float(coordinator.trouble is not None)
        yield GaugeMetricFamily("lfbench_dispatch_stalled", "1 while an outage holds up all work", value=stalled)
