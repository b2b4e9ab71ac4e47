import numpy as np
import pytest

from lfbench import InputError
from lfbench.metrics.fsim import fsim
from lfbench.metrics.iw_ssim import iw_ssim
from lfbench.metrics.ms_ssim import ms_ssim
from lfbench.metrics.psnr import psnr
from lfbench.metrics.ssim import ssim
from lfbench.metrics.vif import vif
from patterns import plane_pair

# From piq 0.8.0 in float64 on `plane_pair`, with data_range=1023 and, for SSIM, downsample=False.
PIQ = [
    (161, 161, 30, 0.9302999, 0.9936377),
    (192, 256, 5, 0.9978020, 0.9998053),
    (192, 256, 150, 0.5025560, 0.9038539),
    (434, 625, 40, 0.8892433, 0.9890656),
    (171, 322, 80, 0.7086963, 0.9646762),
    (322, 171, 300, 0.2821666, 0.7750804),
]

# Likewise from vif_p, information_weighted_ssim, fsim (chromatic=False), which take the reference second.
PIQ_DEFAULTS = [
    (vif, 41, 41, 30, 0.6500853),
    (vif, 161, 161, 30, 0.6776688),
    (vif, 192, 256, 5, 0.9680799),
    (vif, 192, 256, 150, 0.2744149),
    (vif, 434, 625, 40, 0.6091202),
    (vif, 171, 322, 80, 0.4245321),
    (vif, 322, 171, 300, 0.1454229),
    (vif, 641, 643, 60, 0.5034869),
    (iw_ssim, 161, 161, 30, 0.9945477),
    (iw_ssim, 192, 256, 5, 0.9998485),
    (iw_ssim, 192, 256, 150, 0.9175420),
    (iw_ssim, 434, 625, 40, 0.9904426),
    (iw_ssim, 171, 322, 80, 0.9680007),
    (iw_ssim, 322, 171, 300, 0.7866540),
    (iw_ssim, 641, 643, 60, 0.9800616),
    (fsim, 2, 3, 90, 0.6116148),
    (fsim, 161, 161, 30, 0.9578996),
    (fsim, 192, 256, 5, 0.9984953),
    (fsim, 192, 256, 150, 0.6764026),
    (fsim, 434, 625, 40, 0.9830600),
    (fsim, 171, 322, 80, 0.8236204),
    (fsim, 322, 171, 300, 0.4961160),
    (fsim, 641, 643, 60, 0.9861894),
]


def flat(value, side=200):
    return np.full((side, side), value, np.uint16)


@pytest.mark.parametrize(("height", "width", "strength", "expected_ssim", "expected_ms_ssim"), PIQ)
def test_agreement_with_piq(height, width, strength, expected_ssim, expected_ms_ssim):
    planes = plane_pair(height, width, strength)
    assert ssim(*planes) == pytest.approx(expected_ssim, abs=1e-5)
    assert ms_ssim(*planes) == pytest.approx(expected_ms_ssim, abs=1e-5)


@pytest.mark.parametrize(("metric", "height", "width", "strength", "expected"), PIQ_DEFAULTS)
def test_agreement_with_piq_defaults(metric, height, width, strength, expected):
    assert metric(*plane_pair(height, width, strength)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("metric", [vif, iw_ssim, fsim])
def test_planes_are_scaled_by_their_peak(metric):
    reference, distorted = ((plane >> 2).astype(np.uint8) for plane in plane_pair(171, 200, 80))
    deep = metric(reference * np.uint16(257), distorted * np.uint16(257), peak=65535)
    assert metric(reference, distorted, peak=255) == pytest.approx(deep, abs=1e-5)


def test_the_peak_is_that_of_the_depth_and_not_of_the_image():
    assert psnr(flat(100), flat(101)) == pytest.approx(60.198, abs=5e-4)


def test_identical_planes_count_one_squared_error():
    assert psnr(flat(100), flat(100)) == pytest.approx(10 * np.log10(1023**2 * 200 * 200))


def test_the_largest_error_does_not_overflow():
    assert psnr(flat(0, 2048), flat(65535, 2048), peak=65535) == pytest.approx(0)


def test_ssim_does_not_downsample():
    checkerboard = (118 + 20 * (np.indices((512, 512)).sum(axis=0) % 2)).astype(np.uint8)
    assert ssim(np.full((512, 512), 128, np.uint8), checkerboard, peak=255) == pytest.approx(0.369175, abs=1e-5)


@pytest.mark.parametrize(("first", "second"), [(0, 5), (64, 70), (100, 900), (940, 930), (1023, 1000)])
def test_ssim_of_flat_planes_is_the_luminance_term(first, second):
    c1 = (0.01 * 1023) ** 2
    expected = (2 * first * second + c1) / (first**2 + second**2 + c1)
    assert ssim(flat(first), flat(second)) == pytest.approx(expected, abs=5e-5)


def test_ms_ssim_of_noise_against_its_negative_is_zero():
    noise = np.random.default_rng(0).integers(0, 1024, (190, 190), np.uint16)
    assert ms_ssim(noise, 1023 - noise) == 0


def test_a_flat_reference_has_no_information_to_lose_and_a_flat_copy_keeps_none():
    textured, _ = plane_pair(200, 200, 0)
    assert vif(flat(100), flat(900)) == vif(flat(100), textured) == 1
    assert vif(textured, flat(100)) == pytest.approx(0, abs=1e-6)


def test_rounding_in_large_flat_areas_is_not_information():
    reference = np.tile(np.where(np.arange(200) < 90, 64, 940).astype(np.uint16), (200, 1))
    # No window that holds the edge reaches these columns of noise, at any scale.
    distorted = reference.copy()
    distorted[:, 150:] = plane_pair(200, 50, 300)[1]
    assert vif(reference, distorted) == pytest.approx(1, abs=1e-5)


def test_vif_ignores_brightness_and_rewards_contrast():
    dim = plane_pair(200, 200, 0)[0] // 2
    assert vif(dim, dim + 300) == pytest.approx(1, abs=1e-6)
    assert vif(dim, 2 * dim) > 1


@pytest.mark.parametrize(("first", "second"), [(0, 5), (100, 900), (940, 930)])
def test_iw_ssim_of_flat_planes_is_the_luminance_term_of_the_last_scale(first, second):
    c1 = (0.01 * 1023 / 16) ** 2  # Each of the pyramid's four steps doubles the brightness.
    luminance = (2 * first * second + c1) / (first**2 + second**2 + c1)
    assert iw_ssim(flat(first), flat(second)) == pytest.approx(luminance ** (0.1333 / 1.0001), abs=1e-6)


def test_iw_ssim_of_stripes_survives_their_singular_covariance():
    stripes, distorted = (np.tile(plane, (200, 1)) for plane in plane_pair(1, 200, 80))
    assert iw_ssim(stripes, stripes) == 1
    assert 0 < iw_ssim(stripes, distorted) < 1
    assert iw_ssim(stripes.T, distorted.T) == pytest.approx(iw_ssim(stripes, distorted), abs=1e-4)


def test_fsim_of_flat_planes_differs_from_one_only_at_the_edges():
    def similarity(gradient_of_unit_plane):
        first, second = gradient_of_unit_plane * np.array([100, 900]) * 255 / 1023
        return (2 * first * second + 160) / (first**2 + second**2 + 160)

    expected = (198**2 + 4 * 198 * similarity(1) + 4 * similarity(13 / 16 * np.sqrt(2))) / 200**2
    assert fsim(flat(100), flat(900)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("metric", [psnr, ssim, ms_ssim, vif, iw_ssim, fsim])
def test_unlike_or_fractional_planes_never_reach_a_kernel(metric):
    with pytest.raises(InputError, match="one size"):
        metric(flat(0), flat(0, 199))
    with pytest.raises(InputError, match="uint16"):
        metric(flat(0) / 2, flat(0) / 2)


@pytest.mark.parametrize(("metric", "side"), [(vif, 40), (iw_ssim, 160), (fsim, 1)])
def test_planes_that_are_too_small_never_reach_a_kernel(metric, side):
    with pytest.raises(InputError, match="too small"):
        metric(flat(0, side), flat(0, side))
