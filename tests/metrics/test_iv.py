"""IV-PSNR and IV-SSIM against the values of MPEG's QMIV 3.0."""

import numpy as np
import pytest

import lfbench
from lfbench import InputError
from lfbench.metrics import iv
from lfbench.metrics.iv_search import search


def pictures(case, width, height, depth):
    peak = 2**depth - 1
    c, y, x = np.mgrid[:3, :height, :width]
    first = (x * (7 + 2 * c) + y * (13 - 3 * c) + x * y % (17 + c)) * 2 ** (depth - 8) % 2**depth
    halved = first // 2 + 8
    pair = {
        "same": (first, first),
        "noise": (first, first + (x**2 + 3 * y + 5 * c) % 11 - 3),
        "shift": (first, np.roll(first, (1, 3), (1, 2)) + np.array([20, -20, 1])[c]),
        "half": (halved, halved + np.array([1, -1, 5])[c] * ((x + y) % 2)),
        "bright": (255 - (x**2 + 3 * y + c * x * y) % 13 * ((x + y + c) % 3), 255 - (x * y + 2 * x + 5 * c * y) % 7),
    }[case]
    return [np.clip(picture, 0, peak).astype(np.uint16) for picture in pair]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("case", "width", "height", "depth", "expected"),
    [
        ("same", 32, 24, 8, (76.984416, 1, 1)),
        ("noise", 32, 24, 8, (38.804098, 0.99756590, 0.99504588)),
        ("shift", 35, 29, 8, (19.253284, 0.89661254, 0.93187729)),
        ("half", 32, 24, 8, (49.300052, 0.99847390, 0.99716497)),
        ("noise", 35, 29, 10, (50.243021, 0.99983025, 0.99960602)),
        ("shift", 32, 24, 10, (18.646157, 0.90470898, 0.94401640)),
        ("bright", 32, 24, 8, (34.066929, 0.77783588, 0.78672449)),
    ],
)
def test_values_are_qmivs_either_way_round(case, width, height, depth, expected, order):
    peak = 2**depth - 1
    matches = search(*pictures(case, width, height, depth)[::order], peak)
    found = iv.iv_psnr(matches, peak), iv.iv_ssim(matches, peak), iv.iv_ssim(matches, peak, gaussian=True)
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_real_scene_gives_qmivs_values(real_data):
    field = lfbench.open_field(real_data / "lightfields/antinous")
    views = np.array([[field.view(row, column) for column in range(3)] for row in range(3)])
    scores = lfbench.score(views, np.roll(views, (1, 3), (2, 3)) // 8 * 8 + 5, "iv-psnr,iv-ssim")
    assert [score.value for score in scores.values()] == pytest.approx([41.619054, 0.97438316], abs=1e-5)


def test_the_three_metrics_share_one_search(monkeypatch):
    searches = []
    monkeypatch.setattr(iv, "search", lambda *planes: searches.append(planes) or search(*planes))
    view = np.zeros((1, 1, 16, 16, 3), np.uint8)
    lfbench.score(view, view, "iv-psnr,iv-ssim,iv-ssim-gaussian")
    assert len(searches) == 1


@pytest.mark.parametrize(("shape", "peak"), [((3, 8, 9), 255), ((2, 8, 8), 255), ((3, 8, 8), 4095)])
def test_pictures_that_the_search_cannot_take_are_refused(shape, peak):
    with pytest.raises(InputError):
        search(np.zeros((3, 8, 8), np.uint16), np.zeros(shape, np.uint16), peak)
