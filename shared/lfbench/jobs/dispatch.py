"""How ready jobs reach workers and how their fates come back, locally or in a lab."""

from collections.abc import Collection
from typing import Literal, Protocol

from lfbench.jobs.messages import Job, Kind
from lfbench.jobs.records import Failure, Frozen

SERVICE_QUEUES = {
    "encoder": "encode",
    "interpolator": "interpolate",
    "reconstructor": "reconstruct",
    "scorer": "score",
    "scaler": "scale",
}
KIND_SERVICES: dict[Kind, str] = {
    "encode": "encoder",
    "decode": "encoder",
    "interpolate": "interpolator",
    "reconstruct": "reconstructor",
    "score": "scorer",
    "analyse": "scaler",
}
KIND_QUEUES: dict[str, str] = {kind: SERVICE_QUEUES[service] for kind, service in KIND_SERVICES.items()}
SERVICE_HANDLERS: dict[Kind, str] = {
    kind: f"lfbench_{service}.handlers:HANDLERS" for kind, service in KIND_SERVICES.items()
}
"""Where each kind's handlers are. Only the process that runs a job imports them."""


class Event(Frozen):
    key: str
    what: Literal["started", "finished", "failed", "died", "stopped"]
    """`died`: the process that ran it ended without a word. `stopped`: it was cancelled or handed back."""
    worker: str = "local"
    failure: Failure | None = None
    log: str = ""
    """What the handler printed."""


class Dispatcher(Protocol):
    """Events may be lost, late or repeated; the store has the last word."""

    outlives_sender: bool
    """Whether jobs go on while the process that sent them is down."""

    def send(self, job: Job, priority: int, submission: str = "") -> None:
        """Lower priorities go first. `submission` is for the workers' logs."""

    def cancel(self, key: str) -> None: ...

    def events(self, timeout: float | None) -> list[Event]:
        """What has happened, waiting up to `timeout` seconds for something to."""

    def running(self, keys: Collection[str]) -> set[str]:
        """Those of `keys` that a live worker holds."""

    def lost_its_queues(self) -> bool:
        """Whether what was waiting has been lost since this was last asked."""

    def depths(self) -> dict[str, int]:
        """The messages waiting on each queue."""

    def staffed(self) -> set[str]:
        """The queues that have a worker."""
