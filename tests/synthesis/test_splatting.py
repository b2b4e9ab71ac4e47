"""The `3dgs` method on scenes whose every view is known."""

import numpy as np
import pytest
from scipy.interpolate import make_interp_spline

torch = pytest.importorskip("torch")

import lfbench  # noqa: E402
from lfbench import InputError, LightField, synthesize  # noqa: E402
from lfbench.lightfield.geometry import Geometry, subsampled  # noqa: E402
from lfbench.lightfield.views import LazyViews  # noqa: E402
from lfbench.synthesis.splatting.density import adapt  # noqa: E402
from lfbench.synthesis.splatting.parameters import Parameters  # noqa: E402
from lfbench.synthesis.splatting.reconstruction import fit  # noqa: E402
from lfbench.threads import limit_threads  # noqa: E402
from synthesis.test_flow import planes, waves  # noqa: E402


def corner(grid, back, front, vertical=1.0):
    """The square's top left corner and the wall around it."""
    return LightField(planes(grid, back, front, vertical).views[:, :, 4:52, 16:72], 10)


def quality(reference, dense):
    """The mean psnr-y of the views that a step of 4 leaves out."""
    given = subsampled(reference.geometry, 4)
    decibels = lfbench.score(reference, dense, metrics=["psnr-y"])["psnr-y"].per_view
    decibels[np.ix_(given.row_positions, given.column_positions)] = np.nan
    return np.nanmean(decibels)


def assert_no_ghosting(reference):
    """The squared error is under a third of that of a linear blend, which is all ghosts."""
    sparse = reference.subsample(4)
    blend = sparse.views.astype(float)
    for axis, positions in enumerate((sparse.row_positions, sparse.column_positions)):
        if len(positions) > 1:
            blend = make_interp_spline(positions, blend, k=1, axis=axis)(range(positions[-1] + 1))
    linear = LightField(np.rint(blend).astype(int), 10)
    assert quality(reference, synthesize(sparse, method="3dgs")) > quality(reference, linear) + 5


@pytest.mark.parametrize(("back", "front"), [(-0.5, 0.5), (0.5, -0.5)])
def test_two_planes_are_rebuilt_whichever_sign_is_near(back, front):
    assert_no_ghosting(corner((9, 9), back, front))


@pytest.mark.parametrize("vertical", [-1, 0.4])
def test_vertical_parallax_may_have_another_sign_or_step(vertical):
    assert_no_ghosting(corner((9, 9), -0.5, 0.5, vertical))


@pytest.mark.parametrize("grid", [(1, 9), (5, 1), (6, 10), (1, 25)])
def test_lines_long_grids_and_grids_that_the_step_does_not_divide(grid):
    assert_no_ghosting(corner(grid, -0.5, 0.5))


def test_the_focal_plane_keeps_its_pixels():
    reference = corner((5, 5), 0, 1)
    wall = synthesize(reference.subsample(4), method="3dgs").views[:, :, :, :16].astype(int)
    assert np.abs(wall - reference.views[0, 0, :, :16]).mean() < 2


def test_the_gaussians_of_identical_views_show_that_view_unshifted():
    y, x = np.indices((27, 41))
    view = np.rint(waves(x, y)).astype(np.uint16)
    assert np.abs(fit(LightField([[view, view]], 10)).view(0, 1)[..., 0].astype(int) - view).mean() < 2


def test_colour_that_changes_with_the_viewpoint_is_followed():
    reference = corner((5, 5), -0.5, 0.5)
    assert_no_ghosting(LightField(reference.views + 12 * np.arange(5).reshape(5, 1, 1, 1), 10))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("grid", [(1, 2), (2, 2)])
@pytest.mark.parametrize("axis", [0, 1])
def test_flat_views_are_blended_linearly(grid, axis):
    views = np.broadcast_to(np.array([200, 208], np.uint8).reshape(1, 2, 1, 1, 1), (*grid, 20, 30, 3))
    dense = synthesize(views.swapaxes(0, axis), step=4, method="3dgs").views.swapaxes(0, axis)
    assert np.abs(dense - np.linspace(200, 208, 5).reshape(1, 5, 1, 1, 1)).mean() < 1


def test_the_bit_depth_only_scales_the_result():
    views = (corner((1, 5), -0.5, 0.5).views[:, ::4, 8:36, 8:40] // 4).astype(np.uint8)
    made = [synthesize(LightField(views, depth), step=4, method="3dgs").views.astype(int) for depth in (8, 10, 16)]
    assert np.abs(np.diff(made, axis=0)).max() <= 1


def test_the_seed_alone_decides_the_result():
    sparse = LightField(corner((5, 5), -0.5, 0.5).views[::4, ::4, 8:36, 8:40], 10)

    def made(seed, threads):
        with limit_threads(threads), torch.inference_mode(threads > 1):
            return synthesize(sparse, step=2, method="3dgs", seed=seed).views

    first = made(1, threads=1)
    assert np.array_equal(made(1, threads=3), first)
    assert not np.array_equal(made(2, threads=1), first)


def test_faint_gaussians_go_and_the_most_pulled_split_along_their_length():
    quarter_turn = torch.tensor([[1.0], [0], [0], [1]]).repeat(1, 3)
    scales, logits = torch.tensor([[5.0], [1], [9]]).repeat(1, 3), torch.tensor([0.0, -9, 0])
    rest = torch.zeros(3, 3), torch.zeros(2, 3, 3)
    start = Parameters(torch.zeros(2, 3), torch.ones(3), quarter_turn, scales.log(), logits, *rest)
    adapted, forebears = adapt(start, pull=torch.tensor([1.0, 3, 2]), count=3)
    assert forebears.tolist() == [0, 2, 2]
    np.testing.assert_allclose(adapted.pixels, [[0, 0, 0], [0, 3, -3]], atol=1e-5)
    assert (adapted.log_scales[:, 1] < start.log_scales[:, 2]).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("geometry", "seed", "message"),
    [
        (Geometry(1, 1, 8, 8, 8), 0, "one view shows no depth"),
        (Geometry(1, 2, 8, 8, 8), -1, "the seed is -1"),
        (Geometry(1, 2, 1, 2**15, 8), 0, "at most 32,766 pixels a side"),
        (Geometry(32, 32, 2**14, 2**14, 8), 0, "GiB of memory"),
    ],
)
def test_what_cannot_be_fitted_is_refused_before_a_view_is_read(geometry, seed, message):
    with pytest.raises(InputError, match=message):
        fit(LazyViews(geometry, None), seed)


def test_a_real_scene_beats_plain_optical_flow(real_data):
    """44.8 dB is what OpenCV's DIS flow reaches; benchmarks/synthesis.py runs it, and the larger scenes."""
    reference = LightField(lfbench.read(real_data / "lightfields" / "flowers").views[:9, :9])
    assert quality(reference, synthesize(reference.subsample(4), method="3dgs")) > 45
