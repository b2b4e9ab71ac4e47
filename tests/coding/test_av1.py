import numpy as np
import pytest

from lfbench import InputError, LightField
from lfbench.codecs.coding import encode
from lfbench.codecs.rate_search import search
from lfbench.codecs.recipe import Recipe
from lfbench.codecs.registry import CODECS


def test_a_target_between_two_quarters_tries_each_once_and_nothing_between():
    sizes = search(lambda crf: 1e6 * (round(4 * crf) / 4) ** -2, 1e6 * 3.125**-2, CODECS["av1"].rate_control)
    assert {3, 3.25} <= set(sizes)
    assert all(crf % 0.25 == 0 for crf in sizes)


def test_a_crf_that_the_encoder_would_round_is_refused():
    with pytest.raises(InputError, match=r"a multiple of 0\.25 from 1 to 70"):
        Recipe.checked("av1", {}, "crf", 30.1)


@pytest.mark.parametrize("size", [(8, 16385), (8705, 8)])
def test_views_past_the_encoders_limit_are_refused(size, tmp_path):
    field = LightField(np.zeros((1, 1, *size, 3), np.uint8))
    with pytest.raises(InputError, match="at most 16384x8704"):
        encode(field, Recipe.checked("av1", {}, "crf", 30), tmp_path / "x.obu")
