import math
from itertools import accumulate

import bjontegaard as peer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfbench.analysis.bjontegaard import delta

RATES = [0.1, 0.2, 0.4, 0.8]
QUALITIES = [30, 35, 40, 45]


def curve(qualities=QUALITIES, rates=RATES):
    return list(zip(rates, qualities, strict=True))


@st.composite
def curves(draw, count):
    """Rising curves with uneven steps, any two of which overlap."""
    steps = st.lists(st.floats(1, 1.6), min_size=count - 1, max_size=count - 1)
    log_rates, qualities = (list(accumulate(draw(steps), initial=draw(st.floats(0, 0.8)))) for _ in range(2))
    return curve([30 + 2 * quality for quality in qualities], [0.01 * 2**rate for rate in log_rates])


@pytest.mark.parametrize("counts", [(2, 2), (2, 5), (3, 3), (4, 3), (4, 4), (5, 8)])
@given(data=st.data())
def test_agrees_with_the_bjontegaard_package(counts, data):
    anchor, test = (data.draw(curves(count)) for count in counts)
    columns = (*zip(*anchor, strict=True), *zip(*test, strict=True))
    options = {"method": "akima", "require_matching_points": False, "min_overlap": 0}
    found = delta(data.draw(st.permutations(anchor)), data.draw(st.permutations(test + test[:1])))
    assert found.rate == pytest.approx(peer.bd_rate(*columns, **options), abs=1e-6)
    assert found.quality == pytest.approx(peer.bd_psnr(*columns, **options), abs=1e-6)


def test_ssim_that_flattens_towards_one_has_the_peers_value():
    anchor, test = [0.93, 0.985, 0.997, 0.9993], [0.94, 0.988, 0.9975, 0.9994]
    assert delta(curve(anchor), curve(test)).rate == pytest.approx(peer.bd_rate(RATES, anchor, RATES, test, "akima"))


@pytest.mark.parametrize("sign", [1, -1], ids=["higher is better", "lower is better"])
def test_closed_forms(sign):
    qualities = [sign * quality for quality in QUALITIES]
    cheaper = delta(curve(qualities), curve(qualities, [0.9 * rate for rate in RATES]))
    assert (cheaper.rate, cheaper.quality) == pytest.approx((-10, -sign * 5 * math.log2(0.9)))
    better = delta(curve(qualities), curve([quality + sign for quality in qualities]))
    assert (better.rate, better.quality) == pytest.approx((-12.9449, sign), abs=5e-5)
    assert cheaper.note == better.note == ""


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        (curve([90, 98, 100, 100]), "saturated at 100"),
        (curve([30, 36, 35, 40]), "not monotonic"),
        (curve([45, 40, 35, 30]), "disagree in direction"),
        (curve([30, None, 40, 45]), "missing"),
        (curve([30, math.nan, 40, 45]), "missing"),
        (curve([30, 35, 40, math.inf]), "infinite"),
        (curve(rates=[0, 0.2, 0.4, 0.8]), "positive"),
        (curve(rates=[0.1, 0.2, 0.2, 0.8]), "two different values at rate 0.2"),
        ([(0.1, 30), (0.1, 30)], "too few points"),
        ([], "too few points"),
        (curve(rates=[1e6 * rate for rate in RATES]), "units"),
    ],
)
def test_unsound_curves_have_no_value_and_a_reason(points, reason):
    for found in (delta(curve(), points), delta(points, curve())):
        assert (found.rate, found.quality) == (None, None)
        assert reason in found.note


def test_a_nearly_saturated_curve_gives_no_wild_number():
    found = delta(curve([90, 94, 97, 99]), curve([90, 99.99, 99.999, 100]))
    assert found.rate is None
    assert "nearly saturated" in found.note


@pytest.mark.parametrize("lowest", [35, 36])
def test_quality_is_given_where_only_the_rates_overlap(lowest):
    found = delta([(0.1, 30), (0.8, 35)], [(0.1, lowest), (0.8, 40)])
    assert found.rate is None
    assert found.quality == pytest.approx((lowest + 40) / 2 - 32.5)
    assert "no overlap in quality" in found.note


def test_rate_is_given_where_only_the_qualities_overlap():
    found = delta(curve(), curve(rates=[rate / 10 for rate in RATES]))
    assert (found.rate, found.quality) == (pytest.approx(-90), None)
    assert "no overlap in rate" in found.note


@pytest.mark.parametrize(
    ("test", "rate", "flag"),
    [
        (curve([40, 45, 50, 55]), -75, "small overlap in quality (20 %)"),
        ([(0.1, 30), (0.8, 45)], 0, "only 2 points"),
        ([*curve(), (math.nan, None)], 0, "leaves out 1 of 5 points"),
    ],
)
def test_weak_comparisons_have_a_value_and_a_flag(test, rate, flag):
    found = delta(curve(), test)
    assert found.rate == pytest.approx(rate, abs=1e-9)
    assert flag in found.note


@given(*[st.lists(st.tuples(st.floats(min_value=0), st.floats()), min_size=2, max_size=3)] * 2)
def test_any_numbers_give_finite_values_or_a_reason(anchor, test):
    found = delta(anchor, test)
    for value in (found.rate, found.quality):
        assert found.note if value is None else math.isfinite(value)
