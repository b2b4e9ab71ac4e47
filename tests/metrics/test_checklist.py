"""What every registered metric must do, through `lfbench.score`."""

import numpy as np
import pytest

import lfbench
from lfbench import InputError, LightField
from lfbench.lightfield.colour import change_depth
from lfbench.lightfield.generated import generate_scene
from lfbench.metrics.registry import METRICS
from lfbench.metrics.ssim import ssim
from lfbench.threads import limit_threads
from patterns import exact_planes

every_metric = pytest.mark.parametrize("metric", METRICS)


@pytest.fixture(scope="module")
def scene():
    return generate_scene(3, grid=(2, 3), size=(163, 181))


def noisy(field, strength):
    noise = np.random.default_rng(0).integers(-strength, strength + 1, field.views.shape)
    return LightField(np.clip(field.views + noise, 0, 255), 8)


def value(reference, distorted, metric):
    return lfbench.score(reference, distorted, [metric])[metric].value


@every_metric
def test_identity_is_finite_and_best_and_more_distortion_is_worse(scene, metric):
    values = [value(scene, noisy(scene, strength), metric) for strength in (0, 2, 8, 32)]
    assert np.isfinite(values).all()
    assert (np.diff(values) * (1 if METRICS[metric].higher_is_better else -1) < 0).all()
    if METRICS[metric].scale == "similarity":
        assert values[0] == 1


@every_metric
def test_even_a_negative_lies_within_the_stated_range(scene, metric):
    lowest, highest = METRICS[metric].range
    found = value(scene, LightField(255 - scene.views), metric)
    assert lowest is None or found >= lowest
    assert highest is None or found <= highest


@every_metric
def test_the_two_sides_may_differ_in_depth(scene, metric):
    distorted = noisy(scene, 12)
    deeper = LightField(change_depth(distorted.views, 8, 16), 16)
    assert value(scene, deeper, metric) == pytest.approx(value(scene, distorted, metric), rel=1e-5)


@every_metric
def test_flat_views_give_finite_values(scene, metric):
    flat = LightField(np.full_like(scene.views, 90))
    assert np.isfinite([value(flat, other, metric) for other in (flat, noisy(flat, 60))]).all()


@every_metric
def test_the_smallest_stated_size_works(scene, metric):
    side = METRICS[metric].min_side
    small = LightField(scene.views[:1, :2, :side, :side])
    assert np.isfinite(value(small, noisy(small, 9), metric))


@every_metric
def test_a_value_depends_neither_on_threads_nor_on_the_other_metrics(scene, metric):
    distorted = noisy(scene, 5)
    with limit_threads(1):
        alone = lfbench.score(scene, distorted, [metric])[metric]
    with limit_threads(3):
        together = lfbench.score(scene, distorted, list(METRICS))[metric]
    assert alone.value == together.value
    assert np.array_equal(alone.per_view, together.per_view)


def test_views_too_small_for_one_metric_leave_the_others(scene):
    small = LightField(scene.views[:, :, :160, :160])
    scores = lfbench.score(small, noisy(small, 5), ["ms-ssim", "ssim"])
    assert (scores["ms-ssim"].value, scores["ms-ssim"].per_view) == (None, None)
    assert "161 pixels" in scores["ms-ssim"].reason
    assert 0 < scores["ssim"].value < 1


def test_each_view_is_scored_in_its_place_on_the_defined_planes(scene):
    distorted = noisy(scene, 7)
    first, second = (exact_planes(field.views, 255) for field in (scene, distorted))
    decibels = 10 * np.log10(1023**2 / ((first.astype(float) - second) ** 2).mean(axis=(-2, -1)))
    scores = lfbench.score(scene, distorted)
    assert scores["psnr-y"].per_view == pytest.approx(decibels[0])
    assert scores["psnr-y"].value == pytest.approx(decibels[0].mean())
    assert scores["psnr-yuv"].per_view == pytest.approx((6 * decibels[0] + decibels[1] + decibels[2]) / 8)
    assert scores["ssim"].per_view[1, 2] == ssim(first[0, 1, 2], second[0, 1, 2])


def test_a_transposed_grid_is_refused(scene):
    with pytest.raises(InputError, match=r"2x3 views .* 3x2 views"):
        lfbench.score(scene, LightField(scene.views.swapaxes(0, 1)))


def test_an_unknown_metric_gets_a_suggestion(scene):
    with pytest.raises(InputError, match="did you mean 'ms-ssim'"):
        lfbench.score(scene, scene, ["msssim"])
