"""The entry point. Commands import the library only when they run, so that --help answers at once."""

import os
import sys
from typing import Annotated

import typer

from lfbench import __version__
from lfbench.errors import InputError
from lfbench.threads import THREAD_POOLS
from lfbench_cli.administration import migrate, probe, store
from lfbench_cli.bd import bd
from lfbench_cli.check_codec import check_codec
from lfbench_cli.codecs import codecs
from lfbench_cli.coding import decode, encode
from lfbench_cli.compiling import compile_kernels
from lfbench_cli.convert import convert
from lfbench_cli.demo import demo
from lfbench_cli.evaluate import evaluate
from lfbench_cli.info import info
from lfbench_cli.metrics import metrics
from lfbench_cli.presets import presets
from lfbench_cli.remote.analyses import analyses
from lfbench_cli.remote.lab import keys, protocols, scenes
from lfbench_cli.remote.leaderboard import leaderboard, publish
from lfbench_cli.remote.packages import packages
from lfbench_cli.remote.proponent import cancel, delete, results, retry, status, submit
from lfbench_cli.remote.studies import studies
from lfbench_cli.run import run
from lfbench_cli.scale import scale
from lfbench_cli.score import score
from lfbench_cli.serving import serve, worker
from lfbench_cli.study_plan import plan_study
from lfbench_cli.synthesize import synthesize
from lfbench_cli.weights import weights

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (demo, run, presets, info, convert, codecs, encode, decode, synthesize, score, metrics, weights, bd):
    app.command()(command)
app.command("compile")(compile_kernels)
for upkeep in (migrate, probe):
    app.command()(upkeep)
app.add_typer(store)
for analysis in (scale, plan_study, evaluate, check_codec):
    app.command()(analysis)
for remote_command in (submit, status, results, cancel, retry, delete, publish, leaderboard, serve, worker):
    app.command()(remote_command)
for group in (keys, scenes, protocols, packages, analyses, studies):
    app.add_typer(group)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"lfbench {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Code, rebuild and score light fields. Start with `lfbench demo`."""


def main() -> None:
    os.environ.update(dict.fromkeys(THREAD_POOLS, "1"))
    # torch's threads would spin while they wait for each other, which costs dearly where jobs share the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        app(prog_name="lfbench")
    except InputError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename2 or error.filename}: " if error.filename else ""
        typer.echo(f"error: {place}{error.strerror or error}", err=True)
        sys.exit(2 if place else 1)
