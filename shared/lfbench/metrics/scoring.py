"""Scoring whole light fields, view by view on threads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lfbench.errors import InputError
from lfbench.lightfield.field import as_field
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.views import Pixels, Views
from lfbench.metrics.pair import Fields, UndefinedError, View, ViewPair
from lfbench.metrics.pooling import Pooling
from lfbench.metrics.registry import DEFAULT_METRICS, METRICS, metric_ids
from lfbench.metrics.spec import MetricSpec
from lfbench.threads import thread_map_views


@dataclass(frozen=True)
class Score:
    value: float | None
    """Of the whole field, or pooled over its views; None where the metric is undefined."""
    per_view: NDArray[np.float64] | None
    """(rows, columns); None for a whole-field metric."""
    reason: str | None = None
    """Why there is no value."""


def score(
    reference: Views | Pixels,
    distorted: Views | Pixels,
    metrics: str | Sequence[str] = DEFAULT_METRICS,
    pooling: str = "mean",
) -> dict[str, Score]:
    """Compare two light fields of one shape, which may differ in bit depth. A bare array is 8-bit views."""
    first, second = as_field(reference), as_field(distorted)
    ids = metric_ids(metrics if isinstance(metrics, str) else tuple(metrics))
    return score_stimuli(first, [(second, ids)], Pooling.parse(pooling))[0]


def score_stimuli(
    reference: Views, stimuli: Sequence[tuple[Views, Sequence[str]]], pooling: Pooling
) -> list[dict[str, Score]]:
    """Score each stimulus with its own list of metrics, reading and preparing each reference view once."""
    geometry = reference.geometry
    for distorted, _ in stimuli:
        if distorted.geometry.shape != geometry.shape:
            raise InputError(
                f"the reference is {geometry} but the distorted field is {distorted.geometry}; "
                "their grids and view sizes must be the same"
            )
    reasons = {metric: _why_undefined(metric, geometry) for _, metrics in stimuli for metric in metrics}
    for metric in reasons:
        METRICS[metric].require_ready()

    def defined(*, takes_fields: bool) -> list[tuple[Views, list[str]]]:
        kind = {metric for metric, why in reasons.items() if not why and METRICS[metric].takes_fields == takes_fields}
        return [(views, [metric for metric in metrics if metric in kind]) for views, metrics in stimuli]

    by_view = _per_view(reference, defined(takes_fields=False))
    by_field = _on_fields(reference, defined(takes_fields=True), pooling)
    scores = []
    for (_, metrics), grids, found in zip(stimuli, by_view, by_field, strict=True):
        found |= {metric: _as_score(grid, METRICS[metric], pooling) for metric, grid in grids.items()}
        scores.append({metric: found.get(metric) or Score(None, None, reasons[metric]) for metric in metrics})
    return scores


def _as_score(result: Any, metric: MetricSpec, pooling: Pooling) -> Score:
    if metric.whole_field:
        return Score(result, None)
    return Score(pooling.pool(result, metric), np.asarray(result, np.float64))


def _why_undefined(metric: str, geometry: Geometry) -> str | None:
    min_side = METRICS[metric].min_side
    if min(geometry.height, geometry.width) < min_side:
        return (
            f"{metric} needs views of at least {min_side} pixels a side; these are {geometry.width}x{geometry.height}"
        )
    return None


def _on_fields(
    reference: Views, stimuli: Sequence[tuple[Views, Sequence[str]]], pooling: Pooling
) -> list[dict[str, Score]]:
    """Metrics that the same stimuli ask for get the same `Fields`, and so can share their work."""
    shared: dict[tuple[int, ...], Fields] = {}
    scores: list[dict[str, Score]] = [{} for _ in stimuli]
    for metric in dict.fromkeys(metric for _, metrics in stimuli for metric in metrics):
        spec = METRICS[metric]
        asking = tuple(place for place, (_, metrics) in enumerate(stimuli) if metric in metrics)
        fields = shared.setdefault(asking, Fields(reference, [stimuli[place][0] for place in asking]))
        try:
            results = [_as_score(result, spec, pooling) for result in spec.load()(fields)]
        except UndefinedError as error:
            results = [Score(None, None, f"{metric} {error}")] * len(asking)
        for place, result in zip(asking, results, strict=True):
            scores[place][metric] = result
    return scores


def _per_view(reference: Views, stimuli: Sequence[tuple[Views, Sequence[str]]]) -> list[dict[str, NDArray[np.float64]]]:
    geometry = reference.geometry
    functions: dict[str, Callable[[ViewPair], float]] = {
        metric: METRICS[metric].load() for _, metrics in stimuli for metric in metrics
    }
    with_chroma = any(METRICS[metric].input == "YCbCr" for metric in functions)
    values = [{metric: np.empty(geometry.shape[:2]) for metric in metrics} for _, metrics in stimuli]

    def prepared(source: Views, index: Index) -> View:
        return View(source.view(*index), source.geometry.bit_depth, with_chroma=with_chroma)

    def score_view(index: Index) -> None:
        shared = prepared(reference, index)
        for (distorted, _), grids in zip(stimuli, values, strict=True):
            if grids:
                pair = ViewPair(shared, prepared(distorted, index))
                for metric, grid in grids.items():
                    grid[index] = functions[metric](pair)

    if functions:
        _keep_planes_in_the_heap()
        thread_map_views(score_view, geometry.indices(), geometry.height * geometry.width * len(stimuli))
    return values


def _keep_planes_in_the_heap() -> None:
    """Have glibc reuse one view's temporary planes for the next, instead of mapping and faulting them in afresh.

    It keeps blocks up to the size of the largest that it has seen freed, to at most 32 MiB. This one is never touched.
    """
    np.empty(31 * 2**20, np.uint8)
