"""The metrics on torch, beside their authors' packages."""

import weakref

import numpy as np
import piq
import pycvvdp
import pytest
import torch

import authors
import lfbench
from lfbench import InputError, LightField
from lfbench.jobs.execution import execute
from lfbench.jobs.messages import Missing, ScoreJob
from lfbench.jobs.records import Outcome, Record, StoredField, record_name
from lfbench.jobs.store import FolderStore, load
from lfbench.lightfield.generated import generate_scene
from lfbench.metrics.learned import lpips
from lfbench.metrics.learned.running import side_by_side
from lfbench.metrics.learned.specs import DISPLAYS
from lfbench.metrics.pooling import Pooling
from lfbench.metrics.registry import METRICS
from lfbench.metrics.scoring import score_stimuli
from lfbench.networks.runtime import device
from lfbench.threads import limit_threads


@pytest.fixture(scope="module", autouse=True)
def _alexnet(tmp_path_factory):
    with authors.seeded_alexnet(tmp_path_factory.mktemp("weights")), torch.no_grad(), limit_threads(1):
        yield


@pytest.fixture(scope="module")
def scene():
    return generate_scene(5, grid=(2, 3), size=(47, 54))


def ten_bit(field, strength):
    noise = np.random.default_rng(strength).integers(-strength, strength + 1, field.views.shape)
    return LightField(np.clip(4 * field.views.astype(int) + noise, 0, 1023), 10)


def images(field):
    return authors.as_tensor(field.views, field.geometry.peak).flatten(0, 1).to(device())


def scores(reference, stimuli, metric):
    return [
        found[metric] for found in score_stimuli(reference, [(s, [metric]) for s in stimuli], Pooling.parse("mean"))
    ]


@pytest.mark.parametrize("metric", authors.NETWORKS)
def test_a_network_matches_its_authors_on_each_view_of_each_stimulus(scene, metric):
    views = scene.views[:1].copy()
    views[0, 2] = 0
    reference = LightField(views)
    # The last pair is black against white, which shows whether the input has the right range.
    stimuli = [ten_bit(reference, 60), LightField(255 - views)]
    network = authors.network(metric)
    for distorted, found in zip(stimuli, scores(reference, stimuli, metric), strict=True):
        expected = network(images(reference), images(distorted)).reshape(1, 3)
        assert found.per_view == pytest.approx(expected.cpu().numpy(), abs=1e-5)


def test_dists_does_not_shrink_large_views():
    reference = generate_scene(1, grid=(1, 1), size=(261, 270))
    distorted = ten_bit(reference, 90)
    expected = float(authors.network("dists")(images(reference), images(distorted)))
    assert scores(reference, [distorted], "dists")[0].value == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("metric", ["gmsd", "haarpsi", "mdsi", "vsi", "fsimc"])
def test_piq_gets_each_view_in_its_place_and_the_reference_second(scene, metric):
    distorted = ten_bit(scene, 80)
    expected = getattr(piq, metric.removesuffix("c"))(images(distorted), images(scene), reduction="none")
    assert scores(scene, [distorted], metric)[0].per_view == pytest.approx(
        expected.reshape(2, 3).cpu().numpy(), abs=1e-5
    )


@pytest.mark.parametrize(
    ("metric", "display", "rate"),
    [("cvvdp", "standard_4k", 30), *((f"cvvdp:{display}:12", display, 12) for display in DISPLAYS[1:])],
)
def test_cvvdp_matches_the_package_on_the_serpentine_sweep(scene, metric, display, rate):
    stimuli, serpentine = [ten_bit(scene, 40), ten_bit(scene, 200)], [0, 1, 2, 5, 4, 3]
    model = pycvvdp.cvvdp(display, quiet=True, device=device())
    expected = [
        float(model.predict(images(s)[serpentine], images(scene)[serpentine], "FCHW", rate)[0]) for s in stimuli
    ]
    assert [found.value for found in scores(scene, stimuli, metric)] == pytest.approx(expected, abs=1e-4)
    assert METRICS[metric].variant == f"cvvdp/1 {display} {rate}fps"


def test_cvvdp_takes_a_single_view_as_a_still_image(scene):
    single = LightField(scene.views[:1, :1])
    distorted = ten_bit(single, 200)
    expected, _ = pycvvdp.cvvdp(device=device()).predict(images(distorted), images(single), "BCHW")
    assert scores(single, [distorted], "cvvdp")[0].value == pytest.approx(float(expected), abs=1e-4)


def test_cvvdp_ignores_settings_that_its_variant_would_not_show(scene, tmp_path, monkeypatch):
    expected = scores(scene, [ten_bit(scene, 40)], "cvvdp")
    for name in ("cvvdp_parameters", "display_models", "color_spaces", "csf_lut_weber_fixed_size"):
        (tmp_path / f"{name}.json").write_text("{}")
    monkeypatch.setenv("CVVDP_PATH", str(tmp_path))
    assert scores(scene, [ten_bit(scene, 40)], "cvvdp") == expected


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("cvvdp:standard_4", "did you mean 'standard_4k'"),
        ("cvvdp:standard_4k:0", "from 1 to 120"),
        ("cvvdp:standard_4k:", "from 1 to 120"),
        ("ssim:11", "takes no settings"),
    ],
)
def test_bad_settings_in_an_id_are_refused(scene, metric, message):
    with pytest.raises(InputError, match=message):
        lfbench.score(scene, scene, metric)


def test_the_reference_goes_through_a_network_once_and_no_features_are_kept(scene, monkeypatch):
    real, passes, alive = lpips._unit, [], []

    def watched(vectors):
        unit = real(vectors)
        passes.append(weakref.ref(unit))
        alive.append(sum(earlier() is not None for earlier in passes))
        return unit

    monkeypatch.setattr(lpips, "_unit", watched)
    scores(scene, [ten_bit(scene, strength) for strength in (9, 20, 40)], "lpips-alex")
    stages = 5
    assert len(passes) == stages * scene.geometry.view_count * (1 + 3)
    assert max(alive) <= 2 * stages


@pytest.mark.parametrize(("items", "pixels", "threads"), [(8, 512**2, 1), (2, 512**2, 2), (8, 1920 * 1080, 4)])
def test_torch_gets_the_cores_that_the_views_leave_and_no_tf32(items, pixels, threads):
    def settings(_=None):
        return torch.get_num_threads(), torch.backends.cudnn.allow_tf32

    before = settings()
    with limit_threads(4):
        assert side_by_side(settings, range(items), pixels) == [(threads, False)] * items
    assert settings() == before


@pytest.mark.parametrize("metric", ["gmsd", "ssim"])
def test_a_record_names_torch_and_the_device_only_if_they_made_a_score(scene, metric, tmp_path):
    field, store = StoredField(digest="0" * 64, geometry=scene.geometry), FolderStore(tmp_path / "store")
    stimulus = Missing(field=field, metrics={metric: METRICS[metric].variant})
    job = ScoreJob(reference=field, stimuli=(stimulus,), pictured_view=(0, 0))
    assert execute(job, store, {"score": lambda *_: Outcome()}) is None
    versions = load(store, record_name(job.key), Record).versions
    assert ("torch" in versions, "device" in versions) == (metric == "gmsd",) * 2
