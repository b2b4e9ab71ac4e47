"""The one rate search, on the knobs that a manifest can declare."""

from hypothesis import given
from hypothesis import strategies as st

from lfbench.codecs.external.manifest import Quality
from lfbench.codecs.rate_search import search


@given(exponent=st.floats(-5, 0))
def test_a_log_scale_reaches_any_decade(exponent):
    def size(value):
        return round(1e7 * value**0.6)

    sizes = search(size, size(10**exponent), Quality(finest=1, coarsest=1e-5, scale="log").rate_control)
    assert min(abs(found / size(10**exponent) - 1) for found in sizes.values()) <= 0.02
    assert len(sizes) <= 5


@given(answer=st.integers(0, 7), ratio=st.floats(1.05, 3))
def test_every_whole_number_can_be_reached(answer, ratio):
    control = Quality(finest=0, coarsest=7, integer=True).rate_control
    assert answer in search(lambda value: round(1e7 / ratio**value), 1e7 / ratio**answer, control)
