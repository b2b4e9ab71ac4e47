"""The files that a run writes."""

from collections.abc import Callable
from pathlib import Path

from lfbench.analysis.bd_table import bd_csv
from lfbench.atomic import write_set
from lfbench.report.page import report_html
from lfbench.report.results import Results
from lfbench.report.tables import per_view_csv, results_csv

OUTPUTS: dict[str, Callable[[Results], str]] = {
    "results.json": lambda results: results.model_dump_json() + "\n",
    "results.csv": results_csv,
    "per_view.csv": per_view_csv,
    "bd.csv": lambda results: bd_csv(results.bd),
    "report.html": report_html,
}


def write_outputs(results: Results, folder: Path) -> None:
    write_set(folder, {name: render(results).encode() for name, render in OUTPUTS.items()})
