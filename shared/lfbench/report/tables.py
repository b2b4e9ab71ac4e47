"""results.csv and per_view.csv."""

from collections.abc import Iterator

from lfbench.analysis.tables import csv_text
from lfbench.codecs.recipe import TARGET
from lfbench.report.results import Results, StimulusResult

_IDENTITY = ("scene", "stimulus", "condition", "family", "bpp", "codec")
# `note` comes last: that is how `lfbench bd` knows where the metrics begin.
_DETAILS = (
    *("target_bpp", "target_met", "step", "synthesis", "bytes", "encodes"),
    *("encode_seconds", "decode_seconds", "synthesis_seconds", "encode_cpu_seconds", "decode_cpu_seconds"),
    *("encode_peak_memory_bytes", "decode_peak_memory_bytes", "encoder", "bitstream_sha256"),
    *("package_bytes", "package_code_bytes", "package_digest", "verified", "pooling", "note"),
)
_AS_THEY_ARE = ("step", "synthesis", "decode_peak_memory_bytes", "verified", "note")


def results_csv(results: Results) -> str:
    settings = dict.fromkeys(name for row in results.stimuli for name in _settings(row))
    columns = [*_IDENTITY, *settings, *_DETAILS, *(metric.id for metric in results.metrics)]
    rows = (dict.fromkeys(columns) | _cells(row) | {"pooling": results.pooling} for row in results.stimuli)
    return csv_text(columns, rows)


def per_view_csv(results: Results) -> str:
    metrics = [metric.id for metric in results.view_metrics]
    marks = [] if all(result.verified for result in results.stimuli) else ["verified"]
    geometries = {scene.name: scene.geometry for scene in results.scenes}

    def rows() -> Iterator[dict[str, object]]:
        for result in results.stimuli:
            grids = {metric: score.per_view for metric, score in result.scores.items() if score.per_view}
            for row, column in geometries[result.scene].indices() if result.scores else ():
                values = {metric: grids[metric][row][column] if metric in grids else None for metric in metrics}
                place = {"scene": result.scene, "stimulus": result.stimulus, "row": row, "column": column}
                yield place | values | dict.fromkeys(marks, result.verified)

    return csv_text(["scene", "stimulus", "row", "column", *metrics, *marks], rows())


def _settings(row: StimulusResult) -> dict[str, object]:
    """The codec's settings, and where its knob stood."""
    knob, value = (row.encoding.knob, row.encoding.value) if row.encoding else (row.control, row.value)
    return row.settings | ({} if knob == TARGET else {knob: int(value) if value.is_integer() else value})


def _cells(row: StimulusResult) -> dict[str, object]:
    cells: dict[str, object] = {name: getattr(row, name) for name in (*_IDENTITY, *_AS_THEY_ARE)}
    cells |= {
        "target_bpp": row.value if row.control == TARGET else None,
        "decode_seconds": _milliseconds(row.decode_seconds),
        "decode_cpu_seconds": _milliseconds(row.decode_cpu_seconds),
        "synthesis_seconds": _milliseconds(row.synthesis_seconds),
    }
    if encoding := row.encoding:
        cells |= encoding.model_dump(include={"target_met", "bytes", "encodes", "encoder"})
        cells |= {
            "encode_seconds": _milliseconds(encoding.seconds),
            "encode_cpu_seconds": _milliseconds(encoding.cpu_seconds),
            "encode_peak_memory_bytes": encoding.peak_memory_bytes,
            "bitstream_sha256": encoding.sha256,
        }
    if package := row.package:
        cells |= {f"package_{name}": getattr(package, name) for name in ("bytes", "code_bytes", "digest")}
    return cells | _settings(row) | row.values


def _milliseconds(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)
