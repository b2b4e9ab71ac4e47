from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from lfbench.subjective.categories import DSCS
from lfbench.subjective.design import PAIRED, Design, expected_minutes, pairs_to_show
from lfbench.subjective.options import ScaleOptions
from lfbench.subjective.planning import PlanOptions, plan_study
from lfbench.subjective.scaling import scale_votes
from lfbench.subjective.simulation import random_truth, simulate_full_comparison, simulate_votes


@given(
    st.dictionaries(st.tuples(st.sampled_from("st"), st.sampled_from("abcdefgh")), st.sampled_from(DSCS)),
    st.none() | st.integers(0, 12),
    st.integers(0, 9),
)
def test_pairs_stay_within_a_scene_a_paired_category_and_the_cap(ratings, cap, seed):
    allowed = {
        (x[0], frozenset((x[1], y[1])))
        for x, y in combinations(ratings, 2)
        if x[0] == y[0] and ratings[x] == ratings[y] and ratings[x] in PAIRED
    }
    pairs = pairs_to_show(ratings, PAIRED, cap, seed)
    distinct = {(scene, frozenset(names)) for scene, *names in pairs}
    assert distinct <= allowed
    assert len(pairs) == len(distinct) == min(len(allowed), 999 if cap is None else cap)
    assert pairs == pairs_to_show(dict(reversed(ratings.items())), PAIRED, cap, seed)


def test_a_cap_is_spread_over_all_stimuli_and_observers_get_other_pairs():
    ratings = {(scene, name): "worse" for scene in "st" for name in "abcdef"}
    sessions = [pairs_to_show(ratings, PAIRED, 6, seed) for seed in range(60)]
    for pairs in sessions:
        assert Counter((scene, name) for scene, *names in pairs for name in names) == dict.fromkeys(ratings, 1)
    assert len({pair for pairs in sessions for pair in pairs}) > 55  # Of 60, counting both sides.


def test_minutes():
    design = {"stimuli": [9, 9], "extra_ratings": 6, "rating_seconds": 10, "pair_seconds": 20}
    assert expected_minutes(Design(**design)) == 4 + 72 / 8 / 3
    assert expected_minutes(Design(**design, cap=6)) == expected_minutes(Design(**design), pairs=6) == 6


def test_simulated_observers_follow_their_model():
    truth = {"s": {"x": -1.0}}
    rated = [vote.value for vote in simulate_votes(truth, 2000, 0, hidden_reference=False).ratings]
    assert np.mean(np.equal(rated, 4)) == pytest.approx(norm.cdf(-0.3 / np.hypot(0.5, 1.05)), abs=0.03)
    assert np.mean([vote.share for vote in simulate_full_comparison(truth, 2000, 0).pairs]) == pytest.approx(
        0.75, abs=0.03
    )


def test_a_study_of_the_planned_size_has_the_wanted_width():
    truth = random_truth(6, 8, 0)
    hybrid, _, full = plan_study(truth, PlanOptions(width=0.9))
    assert (full.pairs_each, full.minutes) == (6 * 36, pytest.approx(full.observers * 6 * 36 / 4))
    for votes in (simulate_votes(truth, hybrid.observers, 99), simulate_full_comparison(truth, full.observers, 99)):
        rows = [row for row in scale_votes(votes, ScaleOptions()).scores if row.stimulus != "reference"]
        assert np.mean([row.ci_high - row.ci_low for row in rows]) == pytest.approx(0.9, rel=0.12)
