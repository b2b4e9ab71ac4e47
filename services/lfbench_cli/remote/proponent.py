"""A proponent's commands: `submit`, `status`, `results`, `cancel`, `retry` and `delete`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_table, printable
from lfbench_cli.remote.connection import DEFAULT_URL, Url, connect, print_list, with_packages_uploaded

if TYPE_CHECKING:
    from lfbench.api.client import Client
    from lfbench.api.submissions import Submission

Id = Annotated[str, typer.Argument(metavar="ID", help="A submission's id.")]
Wait = Annotated[bool, typer.Option("--wait", help="Show progress until it ends; exit with 1 unless it finishes.")]
Out = Annotated[Path | None, typer.Option(help="Save the report and the tables in this folder.")]


def submit(
    file: Annotated[Path, typer.Argument(help="A YAML file with `protocol` and `conditions`.")],
    wait: Wait = False,
    out: Out = None,
    idempotency_key: Annotated[str | None, typer.Option(help="Given again, it gets the same submission.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Submit conditions to a lab, and print the submission's id. --out implies --wait."""
    from lfbench.api.submissions import SubmissionRequest
    from lfbench.jobs.yaml_file import read_yaml

    request = read_yaml(file, SubmissionRequest)
    with connect(url) as client:
        conditions = with_packages_uploaded(client, request.conditions, file.parent)
        submission = client.submit(request.model_copy(update={"conditions": conditions}), idempotency_key)
        if not (wait or out):
            typer.echo(submission.model_dump_json(indent=2) if as_json else submission.id)
            return
        typer.echo(f"Submitted as {submission.id}", err=True)
        submission = _follow(client, submission.id)
        if as_json:
            typer.echo(submission.model_dump_json(indent=2))
        else:
            _print_results(client, submission.id)
        if out:
            _save(client, submission.id, out)
    raise typer.Exit(submission.state != "finished")


def status(
    submission_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Without one, all yours.")] = None,
    wait: Wait = False,
    jobs: Annotated[bool, typer.Option("--jobs", help="List its jobs.")] = False,
    log: Annotated[str | None, typer.Option(metavar="KEY", help="Print the log of one job.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Show a submission's progress, and what it waits for."""
    with connect(url) as client:
        if submission_id is None:
            print_list(client.submissions(), ("id", "name", "protocol", "owner", "state"), as_json)
        elif log:
            for line in client.job_log(submission_id, log).splitlines():
                typer.echo(printable(line))
        elif jobs:
            print_list(client.jobs(submission_id), ("key", "kind", "scene", "stimulus", "state", "cause"), as_json)
        else:
            submission = _follow(client, submission_id) if wait else client.status(submission_id)
            _print_status(submission, as_json)
            raise typer.Exit(wait and submission.state != "finished")


def results(submission_id: Id, out: Out = None, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Print a submission's results, as far as they go."""
    with connect(url) as client:
        if as_json:
            typer.echo(client.results(submission_id).model_dump_json())
        else:
            _print_results(client, submission_id)
        if out:
            _save(client, submission_id, out)


def cancel(submission_id: Id, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Stop a submission. What is finished stays."""
    with connect(url) as client:
        _print_status(client.cancel(submission_id), as_json)


def retry(submission_id: Id, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Run a submission's failed and cancelled jobs again."""
    with connect(url) as client:
        _print_status(client.retry(submission_id), as_json)


def delete(submission_id: Id, url: Url = DEFAULT_URL) -> None:
    """Delete a submission with its results, for good."""
    with connect(url) as client:
        client.delete(submission_id)


def _follow(client: "Client", submission_id: str) -> "Submission":
    shown = ""
    for submission in client.watch(submission_id):
        stages = ", ".join(f"{kind} {stage.finished}/{stage.total}" for kind, stage in submission.stages.items())
        line = "; ".join([f"{submission.state}: {stages}", *(f"waiting: {cause}" for cause in submission.waiting_for)])
        if line != shown:
            typer.echo(shown := line, err=True)
    return submission


def _print_status(submission: "Submission", as_json: bool) -> None:
    if as_json:
        typer.echo(submission.model_dump_json(indent=2))
        return
    typer.echo(f"{submission.id} on {submission.protocol}: {submission.state}")
    parts = ("total", "finished", "open", "failed")
    rows = [(kind, *(str(getattr(stage, part)) for part in parts)) for kind, stage in submission.stages.items()]
    print_table([("stage", *parts), *rows], text_columns=1)
    if submission.fault:
        typer.echo(f"Given up: {submission.fault}")
    for cause in submission.waiting_for:
        typer.echo(f"Waiting: {cause}")


def _print_results(client: "Client", submission_id: str) -> None:
    from lfbench_cli.run import print_notes, print_results

    found = client.results(submission_id)
    print_results(found)
    print_notes(found)


def _save(client: "Client", submission_id: str, out: Path) -> None:
    from lfbench.atomic import replacing_set
    from lfbench.report.outputs import OUTPUTS

    with replacing_set(out, list(OUTPUTS)) as stage:
        for name in OUTPUTS:
            client.download_result(submission_id, name, stage / name)
    typer.echo(f"Report: {out / 'report.html'}", err=True)
