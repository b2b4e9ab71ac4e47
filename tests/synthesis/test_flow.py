import cv2
import numpy as np
import pytest

import lfbench
from lfbench import InputError, LightField, synthesize
from lfbench.lightfield.colour import to_luma
from lfbench.lightfield.generated import generate_scene
from lfbench.lightfield.views import select
from lfbench.threads import limit_threads


def quality(reference, sparse):
    """The mean psnr-y of the views that are made from `sparse`."""
    dense = synthesize(sparse)
    decibels = []
    for row, column in reference.geometry.indices():
        if row not in sparse.row_positions or column not in sparse.column_positions:
            true, made = (to_luma(field.views[row, column], field.bit_depth) for field in (reference, dense))
            error = true.astype(float) - made
            decibels.append(10 * np.log10(1023**2 / max(np.mean(error**2), 1e-9)))
    return np.mean(decibels)


def waves(x, y, seed=0):
    """A smooth 10-bit texture that is known between the pixels too."""
    random = np.random.default_rng(seed)
    return 512 + sum(25 * np.sin(a * x + b * y + 20 * phase) for a, b, phase in random.uniform(-0.7, 0.7, (20, 3)))


def planes(grid, back, front, vertical=1.0):
    """A textured square before a textured wall, which move by `front` and `back` pixels a view."""
    y, x = np.indices((96, 128))
    views = np.empty((*grid, 96, 128), np.uint16)
    for row, column in np.ndindex(grid):
        down, right = vertical * (row - grid[0] // 2), column - grid[1] // 2
        square_x, square_y = x - front * right, y - front * down
        cover = (24.5 - np.maximum(abs(square_x - 64), abs(square_y - 48))).clip(0, 1)
        wall = waves(x - back * right, y - back * down)
        views[row, column] = np.rint(wall + cover * (waves(square_x, square_y, seed=1) - wall))
    return LightField(views, 10)


@pytest.fixture(scope="module")
def scene():
    return generate_scene(3, size=(96, 128))


@pytest.mark.parametrize("grid", [(5, 5), (1, 9), (9, 1), (6, 10)])
@pytest.mark.parametrize("shift", [0.3, -1.5])
def test_a_known_shift_is_interpolated(grid, shift):
    reference = planes(grid, shift, shift)
    truth = reference.views[..., 8:-8, 8:-8, 0].astype(int)
    error = np.abs(synthesize(reference.subsample(4)).views[..., 8:-8, 8:-8, 0] - truth)
    assert np.median(error) <= 2


@pytest.mark.parametrize(("back", "front"), [(-0.5, 0.5), (0.5, -0.5), (0, 2), (0, -2)])
def test_two_planes_are_rebuilt_whichever_sign_is_near(back, front):
    reference = planes((9, 9), back, front)
    assert quality(reference, reference.subsample(4)) > 40


def test_the_focal_plane_keeps_its_pixels():
    reference = planes((5, 5), 0, 1)
    wall = synthesize(reference.subsample(4)).views[:, :, :, :24].astype(int)
    assert np.abs(wall - reference.views[0, 0, :, :24]).mean() < 1


@pytest.mark.parametrize("vertical", [-1, 0.5, -0.25])
def test_vertical_parallax_may_have_another_sign_or_step(vertical):
    usual, unusual = planes((9, 9), -0.5, 1), planes((9, 9), -0.5, 1, vertical)
    assert quality(unusual, unusual.subsample(4)) > quality(usual, usual.subsample(4)) - 1


@pytest.mark.parametrize("turn", [np.flipud, np.fliplr, lambda views: views.swapaxes(0, 1)])
def test_the_order_of_rows_and_columns_does_not_matter(scene, turn):
    turned = LightField(turn(scene.views))
    assert quality(turned, turned.subsample(4)) == pytest.approx(quality(scene, scene.subsample(4)), abs=0.5)


def test_smaller_uneven_cells_do_no_worse(scene):
    uneven = LightField.load(select(scene, [0, 3, 7, 8], [0, 1, 4, 6, 8]))
    assert quality(scene, uneven) > quality(scene, scene.subsample(4)) - 0.5


def test_new_views_are_as_good_as_heavily_compressed_given_ones(scene):
    def damaged(view):
        return cv2.imdecode(cv2.imencode(".jpg", view, [cv2.IMWRITE_JPEG_QUALITY, 10])[1], cv2.IMREAD_COLOR)

    given = scene.views[::4, ::4]
    coded = np.array([[damaged(view) for view in row] for row in given])
    true, made = (to_luma(views.reshape(-1, 128, 3), 8).astype(float) for views in (given, coded))
    sparse = LightField(coded, row_positions=(0, 4, 8), column_positions=(0, 4, 8))
    assert quality(scene, sparse) > 10 * np.log10(1023**2 / np.mean((true - made) ** 2))


def test_dark_16_bit_views_are_matched_as_well_as_bright_ones(scene):
    bright, dark = (LightField(scene.views.astype(np.uint16) * gain, 16) for gain in (257, 1))
    made = [synthesize(field.subsample(4)).views for field in (bright, dark)]
    assert np.abs(made[0] / 257 - made[1]).mean() < 0.3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("levels", [(0, 0), (255, 255), (40, 200)])
def test_flat_views_are_blended_linearly(levels):
    views = np.broadcast_to(np.array(levels, np.uint8).reshape(1, 2, 1, 1, 1), (2, 2, 20, 30, 3))
    assert (synthesize(LightField(views), step=4).views == np.linspace(*levels, 5).reshape(1, 5, 1, 1, 1)).all()


def test_the_thread_count_changes_nothing(scene):
    results = []
    for threads in (1, 3):
        with limit_threads(threads):
            cv2.setNumThreads(threads)
            results.append(synthesize(scene.subsample(4)).views)
    cv2.setNumThreads(-1)
    assert np.array_equal(*results)


def test_views_too_wide_to_resample_are_refused():
    with pytest.raises(InputError, match="at most 32,766 pixels a side"):
        synthesize(LightField(np.zeros((1, 2, 1, 2**15, 3), np.uint8)), step=2)


# What OpenCV's DIS flow at full resolution reaches with a cubic warp; benchmarks/synthesis.py runs it.
@pytest.mark.parametrize(("name", "first", "peer"), [("antinous", 0, 51.1), ("flowers", 0, 44.8), ("shop", 2, 36.0)])
def test_real_scenes_beat_plain_optical_flow(real_data, name, first, peer):
    views = lfbench.read(real_data / "lightfields" / name).views
    reference = LightField(views[first : first + 9, first : first + 9])
    assert quality(reference, reference.subsample(4)) > peer + 0.5
