import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfbench.lightfield.colour import COLOURS, change_depth, to_luma, to_planes, to_rgb
from patterns import exact_planes


@pytest.mark.parametrize("depth", [8, 10, 16])
def test_red_and_white_have_their_bt709_limited_codes(depth):
    peak = 2**depth - 1
    rgb = np.array([[[peak, 0, 0], [peak, peak, peak]]], np.uint8 if depth == 8 else np.uint16)
    assert to_planes(rgb, depth)[:, 0].T.tolist() == [[250, 409, 960], [940, 512, 512]]


def test_red_in_full_range_bt601():
    # 0.299 x 1023, and 512 - 1023 x 0.299 / 1.772; Cr clips.
    assert to_planes(np.array([[[255, 0, 0]]], np.uint8), 8, "bt601-full").ravel().tolist() == [306, 339, 1023]


@given(depth=st.integers(8, 16), seed=st.integers(0, 999), height=st.integers(1, 40), width=st.integers(1, 70))
def test_planes_follow_the_definition(depth, seed, height, width):
    rgb = np.random.default_rng(seed).integers(0, 2**depth, (height, width, 3), np.uint8 if depth == 8 else np.uint16)
    expected = exact_planes(rgb, 2**depth - 1)
    assert np.array_equal(to_planes(rgb, depth), expected)
    assert np.array_equal(to_luma(rgb, depth), expected[0])


@pytest.mark.parametrize("colour", COLOURS)
def test_every_8_bit_colour_survives_lossless_planes(colour):
    rgb = np.moveaxis(np.indices((256, 256, 256), np.uint8), 0, -1).reshape(4096, 4096, 3)
    decoded = to_rgb(to_planes(rgb, 8, colour), 10, colour)
    assert np.array_equal(change_depth(decoded, 10, 8), rgb)


def test_planes_outside_the_gamut_are_clipped_and_do_not_wrap():
    planes = np.array([[[0, 1023]], [[512, 512]], [[512, 512]]], np.uint16)
    assert to_rgb(planes, 10).tolist() == [[[0, 0, 0], [1023, 1023, 1023]]]
