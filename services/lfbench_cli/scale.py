"""`lfbench scale`: a quality scale from tables of votes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench.errors import invalid
from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_table, printable
from lfbench_cli.saving import check_file, check_folder

if TYPE_CHECKING:
    from lfbench.subjective.results import Scale


def scale(
    votes: Annotated[list[Path], typer.Argument(help="CSV or xlsx tables of ratings, pair votes, or both.")],
    out: Annotated[Path | None, typer.Option(help="A .csv file for the scores, or a folder for every output.")] = None,
    stimuli: Annotated[Path | None, typer.Option(help="Families and rates for the report, as in results.csv.")] = None,
    model: Annotated[str, typer.Option(help="How ratings and pair votes are fused: counting or joint.")] = "counting",
    prior: Annotated[str, typer.Option(help="weak, or none for plain maximum likelihood.")] = "weak",
    reference: Annotated[str, typer.Option(help="The stimulus at 0; * stands for any text.")] = "reference",
    resamples: Annotated[int, typer.Option(help="Of observers. 0 skips intervals and leave-one-out fits.")] = 500,
    seed: Annotated[int, typer.Option(help="Of the resampling.")] = 0,
    better: Annotated[str | None, typer.Option(help="Which numeric ratings are better: higher or lower.")] = None,
    categories: Annotated[str, typer.Option(help="Your own category names, best first, separated by commas.")] = "",
    same: Annotated[str | None, typer.Option(help="The rating that means no difference from the reference.")] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=NAME", help="The column for a role; x+y joins two. Repeatable.")
    ] = None,
    winner_codes: Annotated[str, typer.Option(help="What stands for a, b and perhaps a tie, such as 1,2,0.")] = "",
    observer_columns: Annotated[str, typer.Option(help="Those of a wide table, by commas; * is any text.")] = "",
    header: Annotated[bool, typer.Option(help="--no-header reads a bare matrix, stimuli by observers.")] = True,
    exclude: Annotated[list[str] | None, typer.Option(help="An observer to leave out. Repeatable.")] = None,
    exclude_outliers: Annotated[bool, typer.Option("--exclude-outliers", help="Leave out those flagged.")] = False,
    as_json: AsJson = False,
) -> None:
    """Turn ratings and pair votes into scores in JOD, with intervals."""
    from pydantic import ValidationError

    from lfbench.atomic import write_set, write_text
    from lfbench.report.scale_outputs import FILE_NAMES, files_of, scale_json, scale_tables, scores_csv
    from lfbench.subjective.options import ScaleOptions

    if any("=" not in pair for pair in column or ()):
        raise typer.BadParameter("expected ROLE=NAME, such as observer=subject", param_hint="--column")
    lists = {"categories": categories, "winner_codes": winner_codes, "observer_columns": observer_columns}
    try:
        options = ScaleOptions.model_validate(
            {"model": model, "prior": prior, "reference": reference, "resamples": resamples, "seed": seed}
            | {"better": better, "same": same, "header": header}
            | {"exclude": exclude or (), "exclude_outliers": exclude_outliers}
            | {"columns": dict(pair.split("=", 1) for pair in column or ())}
            | {name: text.split(",") for name, text in lists.items() if text}
        )
    except ValidationError as error:
        raise invalid(error) from error
    sources = [*votes, stimuli] if stimuli else votes
    file, folder = (out, None) if out and out.suffix.lower() == ".csv" else (None, out)
    if file:
        check_file(file, sources)
    if folder:
        check_folder(folder, FILE_NAMES, sources)
    result = scale_tables(votes, options, stimuli)
    if file:
        write_text(file, scores_csv(result))
    if folder:
        write_set(folder, files_of(result), FILE_NAMES)
    if as_json:
        typer.echo(scale_json(result), nl=False)
    else:
        _print(result, with_scores=out is None)


def _print(result: "Scale", *, with_scores: bool) -> None:
    if with_scores:
        scores = [
            [*map(printable, (row.scene, row.stimulus)), *map(_number, (row.score, row.ci_low, row.ci_high))]
            for row in result.scores
        ]
        print_table([["Scene", "Stimulus", "JOD", "Low", "High"], *scores], text_columns=2)
    else:
        typer.echo(f"Scenes: {len(result.scenes)}. Scores: {len(result.scores)}.")
    lines = [*result.notes, *(f"Outlier {row.observer}: {row.outlier}." for row in result.observers if row.outlier)]
    lines += [f"Labs {row.lab_a} and {row.lab_b}: SRCC {_number(row.srcc)}." for row in result.agreement]
    if gain := result.hybrid_gain:
        lines.append(f"Hybrid over ratings alone: {gain.gain:+.2f} in log-likelihood of held-out pair votes.")
    for line in lines:
        typer.echo(printable(line))


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"
