import gc
import tempfile

import numpy as np
import pytest

import lfbench
from lfbench import LightField
from lfbench.lightfield.generated import generate_scene
from lfbench.threads import limit_threads
from libvmaf import libvmaf, write_y4m
from patterns import exact_planes

SWEEP = ([0, 0, 0, 1, 1, 1], [0, 1, 2, 2, 1, 0])


@pytest.fixture(scope="module")
def fields():
    scene = generate_scene(4, grid=(2, 3), size=(97, 131), parallax=3)
    steps = np.array([[4, 8, 16], [24, 32, 48]], np.uint8)[..., None, None, None]
    return scene, LightField(scene.views // steps * steps)


@pytest.mark.parametrize(("metric", "model"), [("vmaf", "vmaf_v0.6.1"), ("vmaf-neg", "vmaf_v0.6.1neg")])
def test_each_view_has_libvmafs_value_for_its_frame_of_the_sweep(fields, metric, model, tmp_path):
    paths = tmp_path / "reference.y4m", tmp_path / "distorted.y4m"
    for path, field in zip(paths, fields, strict=True):
        write_y4m(path, exact_planes(field.views[SWEEP], 255).swapaxes(0, 1))
    expected = libvmaf(*paths, model)
    score = lfbench.score(*fields, [metric])[metric]
    assert len(set(expected)) == 6
    assert score.per_view[SWEEP] == pytest.approx(expected, abs=1e-6)
    assert score.value == pytest.approx(expected.mean())


def test_an_identical_first_frame_has_the_published_value():
    noise = np.random.default_rng(0).integers(0, 256, (1, 2, 144, 176, 3), np.uint8)
    assert lfbench.score(noise, noise, "vmaf")["vmaf"].per_view[0, 0] == pytest.approx(97.4, abs=0.05)


def test_minkowski_pooling_measures_from_100(fields):
    score = lfbench.score(*fields, "vmaf", "minkowski:2")["vmaf"]
    assert score.value == pytest.approx(100 - np.sqrt(np.mean((100 - score.per_view) ** 2)))


def test_neither_the_temporary_folders_name_nor_the_collector_matters(fields, tmp_path, monkeypatch):
    expected = lfbench.score(*fields, "vmaf")["vmaf"].value
    (folder := tmp_path / "a:b,c='d' [é]").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    gc.disable()
    try:
        assert lfbench.score(*fields, "vmaf")["vmaf"].value == expected
    finally:
        gc.enable()


@pytest.mark.parametrize("width", [33, 36, 37, 64, 65, 68, 69])
def test_narrow_views_give_the_same_value_on_any_threads_or_a_reason(width):
    reference, noise = np.random.default_rng(0).integers(0, 256, (2, 1, 5, 41, width, 3), np.uint8)
    scores = []
    for threads in (1, 3):
        with limit_threads(threads):
            scores.append(lfbench.score(reference, reference // 2 + noise // 2, "vmaf")["vmaf"])
    assert scores[0].value == scores[1].value
    assert (scores[0].reason is None) == (width in (37, 64, 69))
