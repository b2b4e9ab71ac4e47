"""Putting a gateway together from its settings, and serving it."""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import structlog
import uvicorn
from sqlalchemy.exc import OperationalError

from lfbench.errors import InputError
from lfbench.jobs.dispatch import SERVICE_HANDLERS, Dispatcher
from lfbench.jobs.lab.broker import Broker
from lfbench.jobs.lab.bucket_store import BucketStore
from lfbench.jobs.lab.logs import configure_logs
from lfbench.jobs.lab.stored_weights import take_weights, weights_of
from lfbench.jobs.local_dispatcher import local_dispatcher
from lfbench.jobs.store import FolderStore, Store
from lfbench.threads import thread_count
from lfbench_gateway.app import create_app
from lfbench_gateway.coordination.coordinator import Coordinator
from lfbench_gateway.database.connection import Database
from lfbench_gateway.keyring import LAB_KEY, Keyring
from lfbench_gateway.lab import Lab
from lfbench_gateway.settings import GatewaySettings
from lfbench_gateway.status import StatusBoard

log = structlog.get_logger(__name__)


def serve(settings: GatewaySettings, host: str, port: int, *, new_lab_key: bool, show: Callable[[str], None]) -> None:
    """`show` is given what the person who started it must see, which stays out of the log."""
    configure_logs("gateway")
    try:
        # Taking the port first means that a key is never made by a gateway that then cannot start.
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port} ({error.strerror}); give another --port") from error
    with listener, open_lab(settings) as lab, lab.coordinator.running():
        if new_lab_key or not lab.keyring.has_lab_key():
            key = lab.keyring.issue(LAB_KEY)
            show(f"Lab key, shown this once: {key.secret}")
        address = f"[{host}]" if ":" in host else host
        show(f"Serving on http://{address}:{listener.getsockname()[1]}")
        config = uvicorn.Config(
            create_app(lab), log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=5
        )
        uvicorn.Server(config).run([listener])


@contextmanager
def open_lab(settings: GatewaySettings) -> Iterator[Lab]:
    """With no Redis and no bucket, jobs run in a pool of processes on a folder."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    store: Store
    dispatcher: Dispatcher
    with ExitStack() as parts:
        if settings.redis_url:
            store, dispatcher = BucketStore(settings, patient=False), Broker(settings)
            log.info("opening the store", store=str(settings.s3_url))
            (patient := BucketStore(settings, patient=True)).prepare()
            # Jobs are planned under the hash of an unpinned checkpoint, so the gateway needs the workers' copy.
            take_weights([weights for weights in weights_of() if not weights.sha256], patient)
        else:
            store = FolderStore(settings.home / "store")
            parts.enter_context(store.held())
            dispatcher = parts.enter_context(local_dispatcher(thread_count(), store, SERVICE_HANDLERS))
        database = Database(settings.database)
        parts.callback(database.engine.dispose)
        try:
            database.migrate()
        except OperationalError as error:
            raise InputError(f"cannot open the database; check LFBENCH_DATABASE_URL ({error.orig})") from error
        coordinator = Coordinator(database, store, dispatcher, settings.lease_seconds)
        yield Lab(
            settings, database, store, dispatcher, coordinator, Keyring(database), StatusBoard(database, coordinator)
        )
