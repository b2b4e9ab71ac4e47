"""RIFE and SepConv++ beside their authors' code, and the checkpoints that they take."""

import shutil

import numpy as np
import pytest
import torch

from lfbench import InputError, LightField, synthesize
from lfbench.synthesis.registry import SYNTHESISERS
from lfbench.synthesis.sepconv.convolution import TAPS, convolve
from seeded_networks import view_pair

PLACES = [0, 60, 127, 128, 134], [0, 20, 7, 30, 44]
AUTHORS_PIXELS = {
    # IFNet_HDv3.py of the HD models, padded as inference_img.py pads.
    "rife-hdv3": [
        [6712, 8279, 30182],
        [34124, 34803, 28257],
        [46360, 46696, 28706],
        [30909, 31412, 52242],
        [12765, 14384, 14334],
    ],
    # IFNet_HDv3.py of 4.25 and 4.26 at the time 1/3, padded as Practical-RIFE's inference_video.py pads.
    "rife": [
        [6835, 8396, 30497],
        [29904, 21955, 32031],
        [46527, 41734, 28986],
        [30592, 44423, 52251],
        [4664, 4164, 2632],
    ],
    # `estimate` of revisiting-sepconv 8b237c8 on BGR, with its CUDA kernel's formula summed in float64.
    "sepconv": [
        [13028, 16860, 27227],
        [29330, 30381, 32093],
        [36968, 35539, 38960],
        [35913, 36582, 32091],
        [32912, 33536, 25914],
    ],
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty weights folder, on a machine that cannot reach the hub."""
    monkeypatch.setenv("LFBENCH_WEIGHTS", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path


def run(name, step=2):
    return synthesize(LightField(view_pair(135, 45)[None], 16), step, name).views[0, 1]


@pytest.mark.parametrize(("method", "step"), [("rife", 3), ("rife-hdv3", 2), ("sepconv", 2)])
def test_seeded_weights_give_what_the_authors_code_gives(method, step):
    np.testing.assert_allclose(run(method, step)[PLACES].astype(int), AUTHORS_PIXELS[method], atol=2, rtol=0)


@pytest.mark.parametrize(("height", "width"), [(1, 1), (3, 14), (5, 31)])
def test_the_separable_convolution_follows_its_formula(height, width):
    random = np.random.default_rng(0)
    image = random.random((3, height + TAPS - 1, width + TAPS - 1), np.float32)
    vertical, horizontal = random.standard_normal((2, height, width, TAPS), np.float32)
    patches = np.lib.stride_tricks.sliding_window_view(image.astype(float), (TAPS, TAPS), axis=(1, 2))
    expected = np.einsum("cyxij,yxi,yxj->cyx", patches, vertical, horizontal)
    np.testing.assert_allclose(convolve(*map(torch.from_numpy, (image, vertical, horizontal))), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("rife", r"put RIFEv4.26_0921.zip in .*huggingface.co/hzwer/RIFE"),
        ("rife-hdv3", r"put flownet.pkl in .*github.com/hzwer/ECCV2022-RIFE"),
        ("sepconv", r"put network-paper.pytorch in .*content.sniklaus.com.*noncommercial"),
    ],
)
def test_missing_weights_say_where_to_get_them(folder, name, message):
    with pytest.raises(InputError, match=message):
        run(name)


@pytest.mark.parametrize(("name", "message"), [("rife", "put RIFEv4.26_0921.zip"), ("rife-hdv3", "its SHA-256 is")])
def test_another_generation_of_rife_is_not_taken(folder, seeded_checkpoint, name, message):
    shutil.copy(seeded_checkpoint("rife-hdv3"), folder / "flownet.pkl")
    with pytest.raises(InputError, match=message):
        run(name)


@pytest.mark.parametrize("fault", ["empty", "web page", "cut short", "another network"])
def test_a_wrong_file_in_place_of_unpinned_weights_is_refused(folder, seeded_checkpoint, fault):
    other = seeded_checkpoint("rife-hdv3").read_bytes()
    content = {"empty": b"", "web page": b"<html>404</html>", "cut short": other[:9999], "another network": other}
    (folder / "network-paper.pytorch").write_bytes(content[fault])
    with pytest.raises(InputError, match=r"network-paper\.pytorch: this is not a checkpoint of sepconv"):
        run("sepconv")


def test_a_changed_checkpoint_never_answers_for_an_earlier_one(folder):
    spec = SYNTHESISERS["sepconv"]
    earlier = [spec.variant]
    for content in (b"one", b"another"):
        (folder / "network-paper.pytorch").write_bytes(content)
        for planned in earlier:
            with pytest.raises(InputError, match="install the same versions and weights"):
                spec.require_variant(planned)
        earlier.append(spec.variant)


def test_pinned_weights_are_quoted_without_their_file(folder):
    assert SYNTHESISERS["rife"].variant == "rife/1 rife-4.26/1fa9b9cda3d9b8c3"
