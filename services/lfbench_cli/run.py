"""`lfbench run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench.atomic import DISK_FULL
from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_table, printable

if TYPE_CHECKING:
    from lfbench.report.results import Results

_LOG_LINES = 15

Cores = Annotated[int | None, typer.Option(min=1, help="Use at most this many cores. By default, all.")]


def run(
    file: Annotated[Path, typer.Argument(help="A benchmark file.")],
    out: Annotated[Path, typer.Option(help="The folder for the results. Run again with the same one to resume.")],
    store: Annotated[Path | None, typer.Option(help="The folder of finished jobs. By default, OUT/store.")] = None,
    cores: Cores = None,
    sandbox: Annotated[
        bool,
        typer.Option("--sandbox", help="Run packaged codecs in the sandbox. Give it for any that is not your own."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run a benchmark file on this machine."""
    from lfbench.threads import limit_threads, thread_count
    from lfbench_cli.local.benchmark_run import run_benchmark

    try:
        with limit_threads(min(cores or thread_count(), thread_count())):
            results = run_benchmark(file, out, store or out / "store", sandboxed=sandbox)
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished jobs are kept, and the same command resumes.", err=True)
        raise typer.Exit(130) from None
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        places = f"{out} or {store}" if store else out
        raise OSError(f"the disk of {places} is full; make room, and the same command resumes") from error
    if as_json:
        typer.echo(results.model_dump_json())
    else:
        print_results(results)
    print_notes(results)
    # Failures with one cause mostly have one log, and a traceback of lfbench's own says nothing to a user.
    for log in {row.failure.cause: row.failure.log for row in results.stimuli if row.failure and row.package}.values():
        print_log(log)
    typer.echo(f"Report: {out / 'report.html'}", err=True)
    if failed := sum(row.failure is not None for row in results.stimuli):
        message = (
            f"{failed} of {len(results.stimuli)} stimuli failed; results.json has the logs. Run again to retry them."
        )
        typer.echo(f"error: {message}", err=True)
        raise typer.Exit(1)


def print_notes(results: "Results") -> None:
    for note in results.notes:
        typer.echo(f"warning: {note}", err=True)


def print_log(log: str) -> None:
    """Its last lines."""
    for line in log.strip().splitlines()[-_LOG_LINES:]:
        typer.echo(f"  | {printable(line)}", err=True)


def print_results(results: "Results") -> None:
    from lfbench_cli.bd_display import print_bd

    metrics = [metric.id for metric in results.metrics]
    rows = [("scene", "stimulus", "bpp", *metrics)]
    for row in results.stimuli:
        values = (row.values.get(metric) for metric in metrics)
        rate = f"{row.bpp:.5f}" if row.bpp else "failed" if row.failure else "unfinished"
        name = row.stimulus if row.verified else f"{row.stimulus} (unverified)"
        rows.append((row.scene, name, rate, *("n/a" if value is None else f"{value:.4f}" for value in values)))
    print_table(rows, text_columns=2)
    typer.echo()
    print_bd(results.bd, results.anchor)
