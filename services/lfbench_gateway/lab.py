"""The parts of a running gateway, which request handlers are given."""

from dataclasses import dataclass, field

from lfbench.jobs.dispatch import Dispatcher
from lfbench.jobs.store import Store
from lfbench_gateway.coordination.coordinator import Coordinator
from lfbench_gateway.database.connection import Database
from lfbench_gateway.keyring import Keyring
from lfbench_gateway.settings import GatewaySettings
from lfbench_gateway.status import StatusBoard


@dataclass(frozen=True)
class Lab:
    settings: GatewaySettings
    database: Database
    store: Store
    dispatcher: Dispatcher
    coordinator: Coordinator
    keyring: Keyring
    statuses: StatusBoard
    uploading: set[int] = field(default_factory=set)
    """The keys that are sending a package."""
