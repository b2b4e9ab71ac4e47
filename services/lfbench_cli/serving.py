"""`lfbench serve` and `lfbench worker`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from lfbench.errors import InputError, unknown


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, envvar="LFBENCH_GATEWAY_PORT")] = 8000,
    host: Annotated[str, typer.Option(envvar="LFBENCH_GATEWAY_HOST", help="The address to listen on.")] = "127.0.0.1",
    new_lab_key: Annotated[
        bool, typer.Option("--new-lab-key", help="Print a further lab key, if all are lost.")
    ] = False,
) -> None:
    """Run the gateway. With no settings it needs no other server."""
    require_server_extra()
    from lfbench_gateway import server
    from lfbench_gateway.settings import GatewaySettings

    settings = GatewaySettings.from_environment()
    if not settings.redis_url:
        _check_sandbox(required=False)
    server.serve(settings, host, port, new_lab_key=new_lab_key, show=typer.echo)


def worker(
    service: Annotated[str, typer.Argument(help="encoder, interpolator, reconstructor, scorer or scaler.")],
    concurrency: Annotated[
        int | None,
        typer.Option(min=1, help="Jobs at once, which share the cores. The encoder takes one a core, others 2."),
    ] = None,
    require_sandbox: Annotated[
        bool, typer.Option("--require-sandbox", help="Do not start where uploaded codecs would be refused.")
    ] = False,
    pulse: Annotated[Path | None, typer.Option(help="A folder for the files that `lfbench probe` reads.")] = None,
) -> None:
    """Run one of a lab's workers."""
    require_server_extra()
    from lfbench.jobs.dispatch import SERVICE_QUEUES
    from lfbench.jobs.lab.settings import LabSettings
    from lfbench.jobs.lab.worker import run_worker
    from lfbench.threads import thread_count

    if service not in SERVICE_QUEUES:
        raise unknown("service", service, SERVICE_QUEUES)
    settings = LabSettings.from_environment()
    if service == "encoder":
        _check_sandbox(required=require_sandbox)
    # Codecs gain little from threads. The others gain from a second job, which computes while the first transfers.
    usual = thread_count() if service == "encoder" else min(2, thread_count())
    run_worker(service, settings, concurrency or usual, pulse)


def _check_sandbox(*, required: bool) -> None:
    from lfbench_encoder.sandbox import sandbox_problem

    if problem := sandbox_problem():
        if required:
            raise InputError(f"the sandbox cannot start: {problem}")
        typer.echo(f"warning: uploaded codecs will be refused: {problem}", err=True)


def require_server_extra() -> None:
    if not all(find_spec(name) for name in ("celery", "fastapi", "minio", "sqlalchemy", "structlog", "uvicorn")):
        raise InputError("this needs the extra `server`; in a clone of lfbench, run: pip install '.[server]'")
