"""Jobs that scale votes and evaluate metrics."""

import shutil
from collections import defaultdict
from contextlib import chdir
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lfbench import __version__
from lfbench.errors import InputError
from lfbench.jobs.execution import Handlers
from lfbench.jobs.messages import AnalysisJob, TableRole
from lfbench.jobs.records import NOT_EVALUATED, Outcome, analysis_name, table_name
from lfbench.jobs.store import Store
from lfbench.report.evaluation_outputs import evaluation_files
from lfbench.report.scale_outputs import scale_files

Tables = dict[TableRole, list[Path]]


def handle_analysis(job: AnalysisJob, store: Store) -> Outcome:
    if job.version != __version__:
        raise InputError(f"the job is for lfbench {job.version} but this worker has {__version__}; install the same")
    # With relative paths, messages and outputs name a table as its sender did. A job has its process to itself.
    with store.scratch() as folder:
        with chdir(folder):
            files = _analysed(job, _fetched(job, store))
        with ZipFile(folder / "outputs.zip", "w", ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        store.put_file(analysis_name(job.key), folder / "outputs.zip")
    return Outcome(archive=analysis_name(job.key))


def _fetched(job: AnalysisJob, store: Store) -> Tables:
    tables: Tables = defaultdict(list)
    for table in job.tables:
        path = Path(f"{table.role}-{len(tables[table.role]) + 1}", table.name)
        path.parent.mkdir()
        tables[table.role].append(shutil.copyfile(store.file(table_name(table.sha256)), path))
    return tables


def _analysed(job: AnalysisJob, tables: Tables) -> dict[str, bytes]:
    if not tables["votes"]:
        return _evaluated(job, tables, tables["scores"][0])
    scaled = scale_files(tables["votes"], job.scale, next(iter(tables["stimuli"]), None))
    files = {f"scale/{name}": content for name, content in scaled.items()}
    if tables["metrics"]:
        (scores := Path("scores.csv")).write_bytes(scaled["scores.csv"])
        try:
            files |= _evaluated(job, tables, scores)
        except InputError as error:
            files[NOT_EVALUATED] = str(error).encode()
    return files


def _evaluated(job: AnalysisJob, tables: Tables, scores: Path) -> dict[str, bytes]:
    files = evaluation_files(tables["metrics"], scores, job.evaluation, tables["per_view"])
    return {f"evaluation/{name}": content for name, content in files.items()}


HANDLERS: Handlers = {"analyse": handle_analysis}
