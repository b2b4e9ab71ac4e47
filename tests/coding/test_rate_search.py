import math

from hypothesis import given
from hypothesis import strategies as st

from lfbench.codecs.rate_search import MAX_ENCODES, search
from lfbench.codecs.spec import Knob, RateControl

CONTROL = RateControl(Knob("crf", 0, 51), start=20, halving=4, tolerance=0.02)


@given(answer=st.floats(0, 51), halving=st.floats(3, 9), header=st.integers(0, 5000), ripple=st.floats(0, 0.01))
def test_a_reachable_target_is_found_in_a_few_encodes(answer, halving, header, ripple):
    def size(value):
        return round(header + 3000 * 2 ** ((51 - value) / halving) * (1 + ripple * math.sin(40 * value)))

    sizes = search(size, size(answer), CONTROL)
    assert min(abs(found / size(answer) - 1) for found in sizes.values()) <= 0.02
    assert len(sizes) <= 8


def test_a_knob_that_rises_with_the_rate_and_takes_whole_numbers():
    control = RateControl(Knob("quality", 100, 1, integer=True), start=50, halving=-10, tolerance=0.001)
    assert 83 in search(lambda value: int(value**3), 83**3, control)


def test_a_target_inside_a_jump_ends_the_search():
    sizes = search(lambda value: 2000 if value < 30 else 1000, 1500, CONTROL)
    assert len(sizes) <= MAX_ENCODES
    assert set(sizes.values()) == {1000, 2000}
