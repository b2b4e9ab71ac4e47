"""`lfbench migrate`, `lfbench probe` and `lfbench store`, which run beside a lab's services with their settings."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench.errors import InputError
from lfbench_cli.serving import require_server_extra

if TYPE_CHECKING:
    from lfbench.jobs.lab.bucket_store import BucketStore

store = typer.Typer(name="store", help="Back up and restore a lab's bucket, and give it weights.", no_args_is_help=True)


def migrate(
    wait: Annotated[bool, typer.Option("--wait", help="Only wait until another process has done it.")] = False,
    new_lab_key: Annotated[bool, typer.Option("--new-lab-key", help="Then print a further lab key.")] = False,
) -> None:
    """Bring a lab's database up to date. LFBENCH_LAB_KEY becomes its first lab key."""
    require_server_extra()
    from lfbench.jobs.lab.logs import configure_logs
    from lfbench_gateway.keyring import LAB_KEY, Keyring
    from lfbench_gateway.preparing import MigrationSettings, prepare, reach, wait_until_prepared

    settings = MigrationSettings.from_environment()
    configure_logs("migrate")
    database = reach(settings)
    if wait:
        wait_until_prepared(database)
    else:
        prepare(database, settings.lab_key)
    if new_lab_key:
        typer.echo(Keyring(database).issue(LAB_KEY).secret)


def probe(file: Annotated[Path, typer.Argument(help="alive or ready, in the folder of a worker's --pulse.")]) -> None:
    """Fail unless a worker has just touched the file."""
    from lfbench.jobs.lab.pulse import FRESH_SECONDS, is_fresh

    if not is_fresh(file):
        typer.echo(f"{file} has not been touched in the last {FRESH_SECONDS} s", err=True)
        raise typer.Exit(1)


@store.command("dump")
def dump_store() -> None:
    """Write every object to standard output, as a tar."""
    bucket = _bucket()
    from lfbench.jobs.lab.backup import dump

    if sys.stdout.isatty():
        raise InputError("a terminal would garble the backup; redirect it to a file, and give `exec` no terminal")
    typer.echo(f"Dumped {dump(bucket, sys.stdout.buffer)} objects", err=True)


@store.command("load")
def load_store() -> None:
    """Put back the objects of a dump, from standard input."""
    bucket = _bucket()
    from lfbench.jobs.lab.backup import load

    bucket.prepare()
    typer.echo(f"Loaded {load(sys.stdin.buffer, bucket)} objects", err=True)


@store.command("add-weights")
def add_weights(file: Annotated[Path, typer.Argument(help="Its name, as `lfbench weights` saved it.")]) -> None:
    """Keep the checkpoint on standard input, for workers to take when they start."""
    bucket = _bucket()
    from lfbench.jobs.lab.stored_weights import put_weights, weights_of

    bucket.prepare()
    put_weights(file.name, sys.stdin.buffer, weights_of(), bucket)
    typer.echo(f"Added {file.name}", err=True)


def _bucket() -> "BucketStore":
    require_server_extra()
    from lfbench.jobs.lab.bucket_store import BucketStore
    from lfbench.jobs.lab.settings import LabSettings

    return BucketStore(LabSettings.from_environment(), patient=False)
