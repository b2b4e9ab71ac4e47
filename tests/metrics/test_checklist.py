"""What every registered metric must do, through `lfbench.score`."""

import numpy as np
import pytest

import lfbench
from authors import seeded_alexnet
from lfbench import InputError, LightField
from lfbench.lightfield.colour import change_depth
from lfbench.lightfield.generated import generate_scene
from lfbench.metrics.registry import METRICS
from lfbench.metrics.ssim import ssim
from lfbench.threads import limit_threads
from patterns import exact_planes

every_metric = pytest.mark.parametrize("metric", METRICS)


@pytest.fixture(scope="module", autouse=True)
def _alexnet(tmp_path_factory):
    with seeded_alexnet(tmp_path_factory.mktemp("weights")):
        yield


@pytest.fixture(scope="module")
def scene():
    return generate_scene(3, grid=(2, 3), size=(163, 181))


@pytest.fixture
def sized(scene, metric):
    """The scene, of which the metrics on torch get only a corner, as they cost far more."""
    return LightField(scene.views[:1, :2, :33, :35]) if METRICS[metric].learned else scene


def noisy(field, strength):
    noise = np.random.default_rng(0).integers(-strength, strength + 1, field.views.shape)
    return LightField(np.clip(field.views + noise, 0, 255), 8)


def value(reference, distorted, metric):
    return lfbench.score(reference, distorted, [metric])[metric].value


@every_metric
def test_identity_is_finite_and_best_and_more_distortion_is_worse(sized, metric):
    values = [value(sized, noisy(sized, strength), metric) for strength in (0, 2, 8, 32)]
    assert np.isfinite(values).all()
    assert (np.diff(values) * (1 if METRICS[metric].higher_is_better else -1) < 0).all()
    if metric.startswith("vmaf"):
        assert values[0] > 90  # By design, its model gives identical views less than 100 unless they move fast
    elif METRICS[metric].scale != "decibel":
        assert values[0] == {"similarity": 1, "distance": 0, "jod": 10}[METRICS[metric].scale]


@every_metric
def test_even_a_negative_lies_within_the_stated_range(sized, metric):
    lowest, highest = METRICS[metric].range
    found = value(sized, LightField(255 - sized.views), metric)
    assert lowest is None or found >= lowest
    assert highest is None or found <= highest


@every_metric
def test_the_two_sides_may_differ_in_depth(sized, metric):
    distorted = noisy(sized, 12)
    expected = value(sized, distorted, metric)
    # Ten bits cannot hold 8-bit levels exactly, and sixteen can.
    for depth, tolerance in ((10, 2e-2), (16, 1e-5)):
        deeper = LightField(change_depth(distorted.views, 8, depth), depth)
        assert value(sized, deeper, metric) == pytest.approx(expected, rel=tolerance)


@every_metric
@pytest.mark.parametrize("level", [0, 90])
def test_flat_views_give_finite_values(sized, metric, level):
    flat = LightField(np.full_like(sized.views, level))
    assert np.isfinite([value(flat, other, metric) for other in (flat, noisy(flat, 60))]).all()


@every_metric
def test_the_smallest_stated_size_works(sized, metric):
    side = METRICS[metric].min_side
    small = LightField(sized.views[:1, :2, :side, :side])
    assert np.isfinite(value(small, noisy(small, 9), metric))


@every_metric
def test_one_pixel_less_gives_a_reason(sized, metric):
    side = METRICS[metric].min_side
    small = LightField(sized.views[:1, :2, : max(side - 1, 1)])
    found = lfbench.score(small, small, [metric])[metric]
    assert (found.value is None) == (f"{side} pixels" in str(found.reason)) == (side > 1)


@every_metric
def test_a_single_view_gives_a_value_or_a_reason(sized, metric):
    single = LightField(sized.views[:1, :1])
    found = lfbench.score(single, noisy(single, 9), [metric])[metric]
    assert "two views" in found.reason if metric in ("lfe", "plfe") else np.isfinite(found.value)


@every_metric
def test_a_transposed_grid_is_refused(sized, metric):
    rows, columns = sized.geometry.shape[:2]
    with pytest.raises(InputError, match=f"{rows}x{columns} views .* {columns}x{rows} views"):
        lfbench.score(sized, LightField(sized.views.swapaxes(0, 1)), [metric])


@pytest.mark.parametrize("learned", [False, True])
def test_a_value_depends_neither_on_threads_nor_on_the_other_metrics(scene, learned):
    metrics = [metric for metric in METRICS if bool(METRICS[metric].learned) == learned]
    reference = LightField(scene.views[:1, :, :33, :35]) if learned else scene
    distorted = noisy(reference, 5)
    with limit_threads(3):
        together = lfbench.score(reference, distorted, metrics)
    for metric in metrics:
        with limit_threads(1):
            alone = lfbench.score(reference, distorted, [metric])[metric]
        # On one sweep, torch's own threads share the sums.
        assert alone.value == pytest.approx(together[metric].value, rel=1e-6 if metric == "cvvdp" else 0, abs=0), metric
        assert np.array_equal(alone.per_view, together[metric].per_view), metric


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


def test_an_unknown_metric_gets_a_suggestion(scene):
    with pytest.raises(InputError, match="did you mean 'ms-ssim'"):
        lfbench.score(scene, scene, ["msssim"])
