"""`lfbench analyses`: scaling and metric evaluation on a lab's scaler."""

from pathlib import Path
from typing import Annotated

import typer

from lfbench.errors import InputError, invalid
from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import printable
from lfbench_cli.remote.connection import DEFAULT_URL, Url, connect, print_list

analyses = typer.Typer(name="analyses", help="Scale votes and evaluate metrics at a lab.", no_args_is_help=True)

Tables = Annotated[list[Path] | None, typer.Option(help="A table; the option may be repeated.")]
Id = Annotated[str, typer.Argument(metavar="ID")]
Out = Annotated[Path, typer.Option(help="The folder for the outputs.")]


@analyses.command("run")
def run_analysis(
    out: Out,
    votes: Tables = None,
    metrics: Tables = None,
    per_view: Tables = None,
    scores: Annotated[Path | None, typer.Option(help="Subjective scores, in place of votes.")] = None,
    stimuli: Annotated[Path | None, typer.Option(help="Each stimulus's family and rate, for the report.")] = None,
    options: Annotated[Path | None, typer.Option(help="A YAML file with the keys name, scale and evaluation.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Send tables, wait, and save what comes of them."""
    from pydantic import ValidationError

    from lfbench.api.analyses import MAX_BYTES, AnalysisOptions, AnalysisRequest
    from lfbench.jobs.yaml_file import read_yaml

    given = {"votes": votes, "metrics": metrics, "per_view": per_view, "scores": [scores], "stimuli": [stimuli]}
    files = [(role, path) for role, paths in given.items() for path in filter(None, paths or ())]
    if sum(path.stat().st_size for _, path in files) > MAX_BYTES:
        raise InputError(f"the tables are larger than the limit of {MAX_BYTES // 2**20} MiB in all; send fewer")
    tables = [{"role": role, "name": path.name, "content": path.read_bytes()} for role, path in files]
    chosen = read_yaml(options, AnalysisOptions) if options else AnalysisOptions()
    try:
        request = AnalysisRequest.model_validate(dict(chosen) | {"tables": tables})
    except ValidationError as error:
        raise invalid(error) from error
    with connect(url) as client:
        analysis = client.analyse(request)
    typer.echo(f"Analysis {analysis.id}", err=True)
    download_analysis(analysis.id, out, url, as_json)


@analyses.command("download")
def download_analysis(analysis_id: Id, out: Out, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Wait for an analysis to end, and save its outputs."""
    with connect(url) as client:
        for analysis in client.watch_analysis(analysis_id):
            if analysis.waiting_for:
                typer.echo(f"Waiting for {printable(analysis.waiting_for)}", err=True)
        client.download_analysis(analysis, out)
    typer.echo(analysis.model_dump_json(indent=2) if as_json else "\n".join(str(out / name) for name in analysis.files))
    if analysis.cause:
        raise InputError(printable(analysis.cause))


@analyses.command("list")
def list_analyses(url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """List the analyses, newest first."""
    with connect(url) as client:
        print_list(client.analyses(), ("id", "name", "state", "created_at"), as_json)


@analyses.command("delete")
def delete_analysis(analysis_id: Id, url: Url = DEFAULT_URL) -> None:
    """Remove an analysis with its tables and outputs."""
    with connect(url) as client:
        client.delete_analysis(analysis_id)
