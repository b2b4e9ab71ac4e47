"""Making a study from a run on this machine, whose files the gateway cannot read."""

from pathlib import Path

from pydantic import ValidationError

from lfbench.api.studies import RunStudyRequest, Study, StudyDesign
from lfbench.api.study_client import StudyClient
from lfbench.errors import InputError, about, invalid
from lfbench.report.results import Results
from lfbench_cli.printing import with_progress


def study_from_run(client: StudyClient, design: StudyDesign, folder: Path, store: Path, dry_run: bool) -> Study:
    """The gateway checks the design first, and then asks for just the fields that it lacks."""
    if not (file := folder / "results.json").is_file():
        raise InputError(f"{folder}: neither a submission's id nor a folder with results.json; name a run's --out")
    try:
        results = Results.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise InputError(f"{file}: not the results of this version of lfbench; run again ({invalid(error)})") from error
    study = client.create_study(RunStudyRequest(results=results, design=design), dry_run=dry_run)
    # Whatever a gateway asks for, only this run's fields leave the machine.
    named = {row.digest for row in results.scenes} | {row.digest for row in results.stimuli}
    fields = [store / "fields" / digest for digest in study.missing if digest in named]
    if absent := [field for field in fields if not field.is_file()]:
        raise InputError(f"{store}: lacks {len(absent)} of the run's fields; give --store the folder that the run used")
    for field in with_progress(fields, len(fields), "Uploading"):
        with about(field):
            study = client.upload_field(study.id, field.name, field)
    return study
