"""`lfbench bd`: BD-rate from a table."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from lfbench_cli.saving import check_file


def bd(
    table: Annotated[Path, typer.Argument(help="A CSV or xlsx table with a row for each coded point.")],
    anchor: Annotated[str, typer.Option(help="The condition that the others are compared with.")],
    metrics: Annotated[str, typer.Option(help="Metric columns, separated by commas. By default, all.")] = "",
    scene_column: Annotated[str | None, typer.Option(help="The column that names the scene.")] = None,
    condition_column: Annotated[str | None, typer.Option(help="The column that names the codec or method.")] = None,
    rate_column: Annotated[str | None, typer.Option(help="The column of achieved rates, in any one unit.")] = None,
    scores: Annotated[Path | None, typer.Option(help="Subjective scores by scene and stimulus, as a metric.")] = None,
    score_column: Annotated[str | None, typer.Option(help="The column of scores in that table.")] = None,
    out: Annotated[Path | None, typer.Option(help="Also write the rows of each scene to this CSV file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Compute BD-rate and BD-quality from any table of results."""
    from lfbench.analysis.bd_table import bd_averages, bd_csv, bd_rows, marked
    from lfbench.analysis.evaluation.score_curves import marked_simulated, score_deltas
    from lfbench.analysis.rd_table import read_rd_table
    from lfbench.analysis.simulated import is_simulated
    from lfbench.analysis.table_reader import as_seen
    from lfbench.atomic import write_text
    from lfbench.metrics.registry import METRICS
    from lfbench_cli.bd_display import print_bd
    from lfbench_cli.printing import printable

    anchor = as_seen(anchor).strip()
    found = read_rd_table(
        table,
        anchor,
        [name for name in as_seen(metrics).split(",") if name.strip()],
        scene_column=scene_column,
        condition_column=condition_column,
        rate_column=rate_column,
        metrics_optional=scores is not None,
    )
    typer.echo(_columns_used(found.roles, found.ignored), err=True)
    rows = bd_rows(
        found.points,
        anchor,
        found.metrics,
        {name: METRICS[name].higher_is_better for name in (*METRICS, *found.metrics) if name in METRICS},
    )
    simulated = list(found.metrics) if is_simulated(found.table) else []
    if scores:
        deltas = score_deltas(table, found, anchor, scores, score_column)
        rows += deltas.rows
        simulated += [deltas.metric] * deltas.simulated
        for note in deltas.notes:
            typer.echo(printable(note), err=True)
    rows, averages = (
        marked_simulated(marked(part, anchor, found.unverified), simulated) for part in (rows, bd_averages(rows))
    )
    if out:
        check_file(out, [table, scores] if scores else [table])
        write_text(out, bd_csv(rows))
    if as_json:
        result = {"anchor": anchor, "rows": rows, "averages": averages}
        typer.echo(json.dumps(result, default=asdict, indent=2, allow_nan=False))
    else:
        print_bd(rows, anchor)


def _columns_used(roles: dict[str, str], ignored: list[str]) -> str:
    parts = [f"{role} from {column!r}" for role, column in roles.items()]
    if "scene" not in roles:
        parts.append("one scene, as there is no scene column")
    return f"Columns: {', '.join(parts)}." + (f" Not used: {', '.join(ignored)}." if ignored else "")
