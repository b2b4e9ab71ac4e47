"""`lfbench evaluate`: objective metrics against subjective scores."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench.atomic import write_set
from lfbench.errors import invalid
from lfbench_cli.parameters import AsJson
from lfbench_cli.saving import check_folder

if TYPE_CHECKING:
    from lfbench.analysis.evaluation.study import Evaluation

_LISTS = ("metrics", "higher_is_better", "lower_is_better", "decibels", "poolings", "bins")


def _list(text: str) -> object:
    return typer.Option(metavar="A,B", help=text)


def evaluate(
    context: typer.Context,
    tables: Annotated[list[Path], typer.Argument(metavar="metrics", help="A run's folder, or tables of metrics.")],
    scores: Annotated[Path, typer.Argument(help="A table of scores, from `lfbench scale` or of anyone's MOS.")],
    out: Annotated[Path | None, typer.Option(help="The folder for the report and the tables.")] = None,
    per_view: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A further table of values by view.")
    ] = None,
    metrics: Annotated[list[str] | None, _list("The metric columns. By default, all.")] = None,
    higher_is_better: Annotated[list[str] | None, _list("Metrics that rise with quality.")] = None,
    lower_is_better: Annotated[list[str] | None, _list("Metrics that fall as quality rises.")] = None,
    decibels: Annotated[list[str] | None, _list("Metrics in decibels, for Minkowski pooling.")] = None,
    poolings: Annotated[list[str] | None, _list("Such as mean,minkowski:4,worst:10. The first ranks.")] = None,
    score_direction: Annotated[str | None, typer.Option(help="Which scores are better: higher or lower.")] = None,
    centred: Annotated[bool | None, typer.Option(help="Whether each scene's scores have their own zero.")] = None,
    reference: Annotated[str | None, typer.Option(help="The reference's name; * stands for any text.")] = None,
    fit_family: Annotated[str | None, typer.Option(help="The family to fit for residuals, if not coding.")] = None,
    least_difference: Annotated[float | None, typer.Option(help="Scores differ from this distance on.")] = None,
    bins: Annotated[list[str] | None, _list("Sizes of subjective difference at which to split the pairs.")] = None,
    resample: Annotated[str | None, typer.Option(help="What the bootstrap draws: stimuli (default), scenes.")] = None,
    resamples: Annotated[int | None, typer.Option(help="The bootstrap's size. By default, 1000.")] = None,
    seed: Annotated[int | None, typer.Option(help="The bootstrap's seed. By default, 0.")] = None,
    alpha: Annotated[float | None, typer.Option(help="The level of significance. By default, 0.05.")] = None,
    scene_column: Annotated[str | None, typer.Option(help="The column that names the scene.")] = None,
    stimulus_column: Annotated[str | None, typer.Option(help="The column that names the stimulus.")] = None,
    family_column: Annotated[str | None, typer.Option(help="The column that names the family of distortion.")] = None,
    score_column: Annotated[str | None, typer.Option(help="The column of scores.")] = None,
    as_json: AsJson = False,
) -> None:
    """Judge objective metrics against subjective scores."""
    from pydantic import ValidationError

    from lfbench.analysis.evaluation import study
    from lfbench.analysis.evaluation.options import EvaluationOptions
    from lfbench.report.evaluation_outputs import FILE_NAMES, files_of

    given = {
        name: value for name in EvaluationOptions.model_fields if (value := context.params[name]) not in (None, ())
    }
    for name in given.keys() & _LISTS:
        given[name] = [part.strip() for value in given[name] for part in value.split(",") if part.strip()]
    try:
        options = EvaluationOptions.model_validate(given)
    except ValidationError as error:
        raise invalid(error) from error
    tables = [path / "results.csv" if path.is_dir() else path for path in tables]
    beside = (path.with_name("per_view.csv") for path in tables if path.name == "results.csv")
    views = [*filter(Path.is_file, beside), *(per_view or ())]
    if out:
        check_folder(out, FILE_NAMES, [*tables, *views, scores])
    evaluation = study.evaluate(tables, scores, options, views)
    files = files_of(evaluation) if out or as_json else {}
    if out:
        write_set(out, files, FILE_NAMES)
    if as_json:
        typer.echo(files["evaluation.json"], nl=False)
    else:
        _print(evaluation)
    if out:
        typer.echo(f"Wrote {out / 'report.html'} and its tables.", err=True)


def _print(evaluation: "Evaluation") -> None:
    from lfbench.analysis.evaluation.joining import ALL
    from lfbench.analysis.simulated import SIMULATED_NOTICE
    from lfbench.report.evaluation_findings import cautions, findings, listed
    from lfbench.report.evaluation_sheets import ranking
    from lfbench_cli.printing import print_table, printable

    data, scores = evaluation.data, evaluation.joined.scores
    if scores.simulated:
        typer.echo(SIMULATED_NOTICE + "\n")
    for subset, sentences in findings(evaluation).items():
        typer.echo(printable(f"{subset} ({evaluation.subsets[subset].stimuli} stimuli): {' '.join(sentences)}"))
    sheet = ranking(evaluation, ALL)
    typer.echo()
    print_table([sheet.header, *([printable(cell.text) for cell in row] for row in sheet.rows)], sheet.text_columns)
    directions: dict[str, list[str]] = {}
    for metric in data.metrics:
        directions.setdefault(str(metric.direction), []).append(metric.name)
    notes = [
        f"Scores in {scores.column}: {data.direction}.",
        *(f"{', '.join(names)}: {direction}." for direction, names in directions.items()),
        *(f"Not used in {file}: {listed(columns)}." for file, columns in evaluation.joined.unused_columns.items()),
        *sheet.notes,
        *cautions(evaluation),
    ]
    typer.echo("\n" + "\n".join(map(printable, notes)))
