"""`lfbench studies`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench.errors import InputError, invalid
from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_json, print_table
from lfbench_cli.remote.analyses import Out, download_analysis
from lfbench_cli.remote.connection import DEFAULT_URL, Url, connect, print_list

if TYPE_CHECKING:
    from lfbench.api.studies import Share, Study
    from lfbench.api.study_client import StudyClient

studies = typer.Typer(name="studies", help="Run subjective tests in observers' browsers.", no_args_is_help=True)
Id = Annotated[str, typer.Argument(metavar="ID", help="A study's id.")]


@studies.command("create")
def create_study(
    source: Annotated[str, typer.Argument(help="A submission's id, or the folder of a local run.")],
    design: Annotated[Path | None, typer.Option(help="The design, in YAML. The options below override it.")] = None,
    name: Annotated[str | None, typer.Option(help="What the lab's pages call it.")] = None,
    method: Annotated[str | None, typer.Option(help="hybrid (the default), dscs, dsis or pairs.")] = None,
    fps: Annotated[float | None, typer.Option(help="Views a second; 20 by default.")] = None,
    views: Annotated[str | None, typer.Option(metavar="ROWSxCOLUMNS", help="Sweep only the central views.")] = None,
    crop: Annotated[str | None, typer.Option(metavar="WxH[+X+Y]", help="Show a window of each view.")] = None,
    max_pairs: Annotated[int | None, typer.Option(help="The most pairs for one observer.")] = None,
    store: Annotated[Path | None, typer.Option(help="The run's store, if it is not SOURCE/store.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say how long it would take, and make nothing.")] = False,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Make a study, and print its id. If an upload breaks off, the same command resumes it."""
    from pydantic import ValidationError

    from lfbench.api.studies import StudyDesign, StudyRequest
    from lfbench.jobs.yaml_file import read_yaml
    from lfbench_cli.remote.run_upload import study_from_run

    given = {"name": name, "method": method, "fps": fps, "views": views, "crop": crop, "max_pairs": max_pairs}
    written = dict(read_yaml(design, StudyDesign)) if design else {}
    try:
        chosen = StudyDesign.model_validate(written | {key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        raise invalid(error) from error
    with _connect(url) as client:
        if re.fullmatch("[0-9a-f]{32}", source) and not Path(source).is_dir():
            study = client.create_study(StudyRequest(submission=source, design=chosen), dry_run=dry_run)
        else:
            study = study_from_run(client, chosen, Path(source), store or Path(source, "store"), dry_run)
    if as_json:
        typer.echo(study.model_dump_json(indent=2))
        return
    typer.echo(_outline(study), err=not dry_run)
    if not dry_run:
        typer.echo(study.id)


@studies.command("links")
def issue_links(
    study_id: Id,
    lab: Annotated[str | None, typer.Option(help="The lab or cohort of the new observers.")] = None,
    count: Annotated[int, typer.Option(help="How many.")] = 1,
    replace: Annotated[str | None, typer.Option(metavar="OBSERVER", help="Replace a lost link instead.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Print a link for each new observer, which is never shown again."""
    from pydantic import ValidationError

    from lfbench.api.studies import LinksRequest

    if (lab is None) == (replace is None):
        raise InputError("give either --lab NAME, for new observers, or --replace OBSERVER")
    with _connect(url) as client:
        if replace is not None:
            links = [client.reissue_link(study_id, replace)]
        else:
            try:
                links = client.issue_links(study_id, LinksRequest.model_validate({"lab": lab, "count": count}))
            except ValidationError as error:
                raise invalid(error) from error
        rows = [{"observer": link.observer, "lab": link.lab, "url": client.address(link)} for link in links]
    if as_json:
        print_json(rows)
    else:
        print_table([list(row.values()) for row in rows], text_columns=3)


@studies.command("status")
def show_status(
    study_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Without one, all studies.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Show each observer's progress and attention checks."""
    with _connect(url) as client:
        if study_id is None:
            print_list(client.studies(), ("id", "name", "state", "created_at"), as_json)
            return
        study, observers = client.study(study_id), list(client.observers(study_id))
    if as_json:
        print_json(study.model_dump(mode="json") | {"observers": [row.model_dump(mode="json") for row in observers]})
        return
    rows = [["observer", "lab", "state", "votes", "references passed", "repeats agreed", "frames missed"]]
    for row in observers:
        shares = map(_share, (row.references_passed, row.repeats_agreed, row.frames_missed))
        rows.append([row.observer, row.lab, row.state, f"{row.votes} of {row.trials}" if row.trials else "", *shares])
    typer.echo(f"{study.name}: {study.state}. {_outline(study)}")
    print_table(rows, text_columns=3)


@studies.command("export")
def export_votes(
    study_id: Id, out: Annotated[Path, typer.Argument(help="A .csv file.")], url: Url = DEFAULT_URL
) -> None:
    """Save every vote so far, as `lfbench scale` reads them."""
    with _connect(url) as client:
        client.download_votes(study_id, out)


@studies.command("close")
def close_study(
    study_id: Id,
    out: Out,
    options: Annotated[Path | None, typer.Option(help="A YAML file with the keys scale and evaluation.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Stop the voting, and save the votes, their scale and the metric evaluation."""
    from lfbench.api.analyses import AnalysisOptions
    from lfbench.jobs.yaml_file import read_yaml

    chosen = read_yaml(options, AnalysisOptions) if options else AnalysisOptions()
    out.mkdir(parents=True, exist_ok=True)
    with _connect(url) as client:
        study = client.close_study(study_id, chosen)
        client.download_votes(study_id, out / "votes.csv")
    if study.analysis is None:
        raise InputError("the study was opened again meanwhile; close it once more")
    download_analysis(study.analysis, out, url, as_json)


@studies.command("reopen")
def reopen_study(study_id: Id, url: Url = DEFAULT_URL) -> None:
    """Let a closed study take votes again."""
    with _connect(url) as client:
        client.reopen_study(study_id)


@studies.command("delete")
def delete_study(study_id: Id, url: Url = DEFAULT_URL) -> None:
    """Delete a study that is closed or has no votes. Its votes go with it."""
    with _connect(url) as client:
        client.delete_study(study_id)


def _connect(url: str) -> "StudyClient":
    from lfbench.api.study_client import StudyClient

    with connect(url):  # It checks that there is a key.
        return StudyClient(url, os.environ["LFBENCH_API_KEY"])


def _outline(study: "Study") -> str:
    outline = study.outline
    return " ".join(
        [
            f"Stimuli: {outline.stimuli}. Scenes: {outline.scenes}.",
            f"About {outline.trials} trials and {outline.minutes:g} minutes for each observer.",
            f"The pictures need {outline.width}x{outline.height} screen pixels.",
            *outline.notes,
        ]
    )


def _share(share: "Share") -> str:
    return f"{share.count} of {share.of}" if share.of else ""
