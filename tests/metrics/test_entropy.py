"""Light field entropy against its closed forms, and against its definition integrated densely."""

import json
import tracemalloc

import numpy as np
import pytest
from scipy.special import ndtri

import lfbench
from command import csv_rows, lfbench_command
from lfbench import LightField
from lfbench.lightfield.generated import generate_scene
from lfbench.metrics.pooling import Pooling
from lfbench.metrics.scoring import score_stimuli
from lfbench.threads import limit_threads
from patterns import exact_planes


def random_views(grid, size=(3, 4), seed=0):
    return np.random.default_rng(seed).integers(0, 256, (*grid, *size, 3), np.uint8)


def values(reference, distorted, confidence=None):
    scores = lfbench.score(LightField(reference, 8, confidence), distorted, "lfe,plfe,psnr-y")
    return {metric: score.value for metric, score in scores.items()}


def mixes(count):
    """For each interval of one axis: its views, their shares at the nodes, and the nodes' weights."""
    if count == 1:
        return [(slice(0, 1), np.ones((1, 1)), np.ones(1))]
    halving = 0.5 ** np.arange(24, 0, -1)
    edges = np.concatenate([[0], halving, 1 - halving[-2::-1], [1]])
    nodes, weights = np.polynomial.legendre.leggauss(5)
    x = (edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2).ravel()
    return [
        (slice(i, i + 2), np.stack([1 - x, x]), np.outer(np.diff(edges), weights / 2).ravel()) for i in range(count - 1)
    ]


def dense_lfe(reference, distorted, confidence):
    errors = (exact_planes(distorted, 255)[0].astype(float) - exact_planes(reference, 255)[0]) * 255 / 1023
    with np.errstate(divide="ignore"):
        variances = np.maximum(1 / 6, 0.5 / ndtri((1 + confidence.astype(float)) / 2)) ** 2
    total = 0
    for rows, down, dy in mixes(len(errors)):
        for columns, across, dx in mixes(errors.shape[1]):
            error = np.einsum("iy,jx,ijhw->yxhw", down, across, errors[rows, columns])
            variance = np.einsum("iy,jx,ijhw->yxhw", down**2, across**2, variances[rows, columns])
            total += np.einsum("y,x,yxhw->", dy, dx, error**2 / (2 * variance))
    return total


def decibels_apart(first, second):
    return abs(10 * np.log10(first / second))


@pytest.mark.parametrize(("grid", "axes"), [((3, 4), 2), ((1, 5), 1), ((4, 1), 1)])
@pytest.mark.parametrize(("confidence", "gain"), [(None, 0), (1, 0), (0.5, 12.963)])
def test_the_same_error_in_every_view_gives_the_closed_form(grid, axes, confidence, gain):
    reference, distorted = (np.tile(random_views((1, 1), seed=seed), (*grid, 1, 1, 1)) for seed in (0, 1))
    found = values(reference, distorted, confidence and np.full(reference.shape[:4], confidence))
    assert found["plfe"] == pytest.approx(found["psnr-y"] - axes * 10 * np.log10(np.pi / 2) + gain, abs=0.003)


def test_independent_errors_tend_to_psnr():
    found = values(*(random_views((4, 4), (128, 128), seed) for seed in (0, 1)))
    assert found["plfe"] == pytest.approx(found["psnr-y"], abs=0.02)


def test_identical_fields_lose_nothing_and_reach_the_ceiling_of_psnr():
    found = values(random_views((2, 3)), random_views((2, 3)))
    assert (found["lfe"], found["plfe"]) == (0, pytest.approx(10 * np.log10(1023**2 * 12)))


@pytest.mark.parametrize("seed", range(40))
def test_one_pixel_of_any_confidences_matches_dense_integration(seed):
    reference, distorted = random_views((2, 2), (1, 1), seed), random_views((2, 2), (1, 1), seed + 100)
    confidence = np.random.default_rng(seed).choice(np.float32([1, 0.997, 0.9, 0.5, 0.1, 0.01, 2e-5]), (2, 2, 1, 1))
    expected = dense_lfe(reference, distorted, confidence)
    assert decibels_apart(values(reference, distorted, confidence)["lfe"], expected) < 0.01


@pytest.mark.parametrize("grid", [(4, 5), (1, 6), (5, 1)])
def test_confidence_that_falls_to_nothing_at_the_corners_matches_dense_integration(grid):
    reference, distorted = random_views(grid, (2, 19)), random_views(grid, (2, 19), 1)
    radius = np.hypot(*np.meshgrid(*(np.linspace(-1, 1, count) for count in grid), indexing="ij"))
    vignette = (1 - radius / radius.max())[..., None, None]
    confidence = np.float32(np.minimum(3 * vignette * np.random.default_rng(2).random(reference.shape[:4]), 1))
    expected = dense_lfe(reference, distorted, confidence)
    assert decibels_apart(values(reference, distorted, confidence)["lfe"], expected) < 0.01


@pytest.mark.parametrize(("grid", "confidence", "reason"), [((1, 1), 1, "two views"), ((2, 3), 0, "confidence")])
def test_one_view_or_no_confidence_is_null_with_a_reason(grid, confidence, reason):
    reference = LightField(random_views(grid), 8, np.full((*grid, 3, 4), confidence))
    for metric, score in lfbench.score(reference, random_views(grid, seed=1), "lfe,plfe").items():
        assert (score.value, score.per_view) == (None, None)
        assert score.reason.startswith(metric)
        assert reason in score.reason


def test_stimuli_scored_together_get_their_own_values_and_are_not_pooled():
    reference = LightField(random_views((2, 3)), 8, np.random.default_rng(0).random((2, 3, 3, 4)))
    asked = [["lfe"], ["psnr-y"], ["plfe", "lfe"]]
    stimuli = [(LightField(random_views((2, 3), seed=seed)), metrics) for seed, metrics in enumerate(asked, 1)]
    together = score_stimuli(reference, stimuli, Pooling.parse("worst:1"))
    assert [list(scores) for scores in together] == asked
    assert together[::2] == [lfbench.score(reference, *stimulus) for stimulus in stimuli[::2]]


@pytest.mark.parametrize(("short", "long"), [((6, 4), (24, 4)), ((4, 6), (4, 24)), ((1, 20), (1, 101))])
def test_memory_does_not_grow_along_the_grid(short, long):
    def peak(grid):
        views = random_views(grid, (128, 128))
        reference = LightField(views, 8, np.ones(views.shape[:4]))
        tracemalloc.start()
        lfbench.score(reference, views, "plfe")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    with limit_threads(1):
        _, few, many = map(peak, ((2, 2), short, long))
    assert many < 1.3 * few


def test_a_benchmark_uses_the_scenes_confidence_and_lists_no_views(tmp_path):
    scene = generate_scene(1, grid=(2, 2), size=(64, 64))
    lfbench.write(scene, tmp_path / "plain")
    lfbench.write(LightField(scene.views, 8, np.full(scene.geometry.shape, 0.5)), tmp_path / "unsure")
    benchmark = {
        "scenes": {"plain": "plain", "unsure": "unsure"},
        "conditions": {"x265": {"codec": "x265", "qp": [37]}},
        "metrics": ["plfe", "psnr-y"],
    }
    (tmp_path / "bench.yaml").write_text(json.dumps(benchmark))
    lfbench_command("run", tmp_path / "bench.yaml", "--out", tmp_path / "out")
    plain, unsure = (float(row["plfe"]) for row in csv_rows(tmp_path / "out/results.csv"))
    assert unsure - plain == pytest.approx(12.963, abs=0.01)
    assert "plfe" not in csv_rows(tmp_path / "out/per_view.csv")[0]
