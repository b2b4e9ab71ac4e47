"""`lfbench score`."""

from pathlib import Path
from typing import Annotated

import typer

from lfbench_cli.parameters import AsJson, Reading, key_values, with_read_options
from lfbench_cli.printing import print_json, print_table


@with_read_options
def score(
    reference: Annotated[Path, typer.Argument(metavar="REF", help="The original light field.")],
    distorted: Annotated[Path, typer.Argument(metavar="DIST", help="The light field to judge.")],
    metrics: Annotated[str, typer.Option(help="Separated by commas.")] = "psnr-y,psnr-yuv,ssim,ms-ssim",
    pooling: Annotated[str, typer.Option(help="mean, minkowski:P or worst:X.")] = "mean",
    ref: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A reading option for REF alone.")] = None,
    dist: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="The same for DIST.")] = None,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Score a light field against its reference. Reading options such as --views apply to both."""
    from lfbench.lightfield.reading import open_field
    from lfbench.metrics import scoring
    from lfbench.metrics.pooling import Pooling
    from lfbench.metrics.registry import METRICS, metric_ids

    ids, pooling = metric_ids(metrics), str(Pooling.parse(pooling))
    for metric in ids:
        METRICS[metric].require_ready()
    first = open_field(reference, **reading | key_values(ref, "--ref"))
    second = open_field(distorted, **reading | key_values(dist, "--dist"))
    first.require_known_depth()
    second.require_known_depth()
    scores = scoring.score(first, second, ids, pooling)
    places = [(side.geometry.row_positions, side.geometry.column_positions) for side in (first, second)]
    if places[0] != places[1]:
        where = ", and those of DIST at ".join(
            f"rows {list(rows)}, columns {list(columns)}" for rows, columns in places
        )
        typer.echo(f"warning: views are paired in order, but those of REF lie at {where}", err=True)
    if as_json:
        print_json(
            {
                metric: {
                    "value": result.value,
                    "per_view": None if result.per_view is None else result.per_view.tolist(),
                    "reason": result.reason,
                    "pooling": None if METRICS[metric].whole_field else pooling,
                    "variant": METRICS[metric].variant,
                }
                for metric, result in scores.items()
            }
        )
        return
    rows = [
        (metric, f"n/a: {result.reason}" if result.value is None else f"{result.value:.6f} {METRICS[metric].unit}")
        for metric, result in scores.items()
    ]
    print_table(rows, text_columns=2)
