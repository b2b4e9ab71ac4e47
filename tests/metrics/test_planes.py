import numpy as np
import pytest

from lfbench import InputError
from lfbench.metrics.ms_ssim import ms_ssim
from lfbench.metrics.psnr import psnr
from lfbench.metrics.ssim import ssim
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


def flat(value, side=200):
    return np.full((side, side), value, np.uint16)


@pytest.mark.parametrize(("height", "width", "strength", "expected_ssim", "expected_ms_ssim"), PIQ)
def test_agreement_with_piq(height, width, strength, expected_ssim, expected_ms_ssim):
    planes = plane_pair(height, width, strength)
    assert ssim(*planes) == pytest.approx(expected_ssim, abs=1e-5)
    assert ms_ssim(*planes) == pytest.approx(expected_ms_ssim, abs=1e-5)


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


@pytest.mark.parametrize("metric", [psnr, ssim, ms_ssim])
def test_unlike_or_fractional_planes_never_reach_a_kernel(metric):
    with pytest.raises(InputError, match="one size"):
        metric(flat(0), flat(0, 199))
    with pytest.raises(InputError, match="uint16"):
        metric(flat(0) / 2, flat(0) / 2)
