"""A run's report.html."""

from lfbench.analysis.bd_table import BdRow
from lfbench.report.error_scale import ERROR_COLOURS, ERROR_RANGE
from lfbench.report.html import render_page
from lfbench.report.results import Results


def report_html(results: Results) -> str:
    averages = results.bd_averages if len(results.scenes) > 1 else []
    return render_page(
        "report.html",
        results=results,
        chart_data=_chart_data(results),
        unverified={row.condition for row in results.stimuli if not row.verified},
        bd_lines=_bd_lines(results.bd, averages),
        bd_notes=list(dict.fromkeys(row.note for row in (*results.bd, *averages) if row.note)),
        error_range=ERROR_RANGE,
        error_colours=ERROR_COLOURS,
    )


def _bd_lines(rows: list[BdRow], averages: list[BdRow]) -> dict[str, dict[tuple[str, bool], list[BdRow]]]:
    """By condition, then by (scene, whether it is the average): a cell for each metric."""
    lines: dict[str, dict[tuple[str, bool], list[BdRow]]] = {}
    for group, is_average in ((rows, False), (averages, True)):
        for row in group:
            lines.setdefault(row.condition, {}).setdefault((row.scene, is_average), []).append(row)
    return lines


def _chart_data(results: Results) -> dict[str, object]:
    labels = {row.condition: f"{row.condition} (unverified)" for row in results.stimuli if not row.verified}
    return {
        "anchor": labels.get(results.anchor, results.anchor),
        "metrics": [metric.model_dump() for metric in results.metrics],
        "scenes": [scene.name for scene in results.scenes],
        "stimuli": [
            row.model_dump(include={"scene", "stimulus", "scores"})
            | {"condition": labels.get(row.condition, row.condition), "bpp": row.bpp}
            for row in results.stimuli
            if row.bpp
        ],
    }
