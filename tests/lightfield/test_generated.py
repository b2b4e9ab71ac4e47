import cv2
import numpy as np
import pytest

from lfbench.errors import InputError
from lfbench.lightfield.generated import generate_scene


def test_defaults():
    scene = generate_scene()
    assert scene.views.shape == (9, 9, 192, 256, 3)
    assert scene.bit_depth == 8


def test_a_seed_gives_one_scene_and_another_seed_another():
    first, again, other = (generate_scene(seed, grid=(2, 2), size=(48, 64)).views for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert np.abs(first.astype(int) - other).mean() > 10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("grid", "size"), [((1, 1), (1, 1)), ((1, 7), (8, 8)), ((5, 1), (1, 33)), ((2, 3), (17, 1)), ((4, 2), (31, 45))]
)
def test_any_grid_and_size(grid, size):
    assert generate_scene(grid=grid, size=size).views.shape == (*grid, *size, 3)


@pytest.mark.parametrize("bit_depth", [10, 16])
def test_a_greater_depth_is_the_same_scene_in_finer_steps(bit_depth):
    coarse, fine = (generate_scene(grid=(1, 2), size=(48, 64), bit_depth=depth).views for depth in (8, bit_depth))
    assert np.abs(fine * (255 / (2**bit_depth - 1)) - coarse).max() < 0.63
    assert len(np.unique(fine)) > 256


@pytest.mark.parametrize("parallax", [1, 2])
def test_the_sky_moves_with_the_camera_by_the_parallax(parallax):
    views = generate_scene(grid=(3, 3), parallax=parallax).views
    sky = views[1, 1, 2:12, 2:-2]
    assert np.array_equal(np.roll(views[1, 2], -parallax, axis=1)[2:12, 2:-2], sky)
    assert np.array_equal(np.roll(views[2, 1], -parallax, axis=0)[2:12, 2:-2], sky)


def test_near_layers_move_against_the_sky_by_parts_of_a_pixel():
    left, right = (cv2.cvtColor(view, cv2.COLOR_RGB2GRAY) for view in generate_scene(grid=(1, 2)).views[0])
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    search.setFinestScale(0)
    flow = search.calc(left, right, None)[..., 0]
    assert np.percentile(flow, [3, 90]) == pytest.approx([-1.15, 1], abs=0.15)


def test_without_parallax_only_the_highlight_moves():
    views = generate_scene(grid=(1, 5), parallax=0).views[0].astype(int)
    change = np.abs(views[0] - views[-1]).max(axis=-1)
    assert change.max() > 30
    assert (change > 0).mean() < 0.05


def test_the_spectrum_falls_like_a_photograph_s():
    grey = generate_scene(grid=(1, 1), size=(256, 256)).views[0, 0].mean(axis=-1)
    amplitude = np.abs(np.fft.fft2((grey - grey.mean()) * np.outer(np.hanning(256), np.hanning(256))))
    frequency = np.hypot.outer(np.fft.fftfreq(256), np.fft.fftfreq(256))
    band = (frequency > 0.02) & (frequency < 0.3)
    assert -1.8 < np.polyfit(np.log(frequency[band]), np.log(amplitude[band]), 1)[0] < -0.8


@pytest.mark.parametrize(
    "options", [{"seed": -1}, {"parallax": float("nan")}, {"grid": (0, 3)}, {"size": (4, 0)}, {"bit_depth": 7}]
)
def test_impossible_scenes_are_refused(options):
    with pytest.raises(InputError):
        generate_scene(**options)
