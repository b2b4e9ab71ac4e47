import json

import numpy as np
import pytest
from scipy import stats

from lfbench.subjective.opinion import RatingMatrix
from lfbench.subjective.options import ScaleOptions
from lfbench.subjective.reading import read_votes
from lfbench.subjective.scaling import scale_votes
from lfbench.subjective.screening import screen
from lfbench.subjective.votes import Rating, Votes


def ratings(matrix):
    return [Rating(f"o{o:02}", "s", f"x{i:02}", value) for (i, o), value in np.ndenumerate(matrix)]


def honest(observers, seed):
    rng = np.random.default_rng(seed)
    return np.clip(np.round(rng.uniform(1, 5, (30, 1)) + rng.normal(0, 0.7, (30, observers))), 1, 5)


def test_mos_has_students_interval():
    values = [2, 3, 3, 5, 4]
    [row] = RatingMatrix(ratings(np.array([values]))).mean_scores()
    assert (row.score, row.ratings) == (pytest.approx(3.4), 5)
    assert (row.ci_low, row.ci_high) == pytest.approx(stats.t.interval(0.95, 4, 3.4, stats.sem(values)))


@pytest.mark.parametrize("value", [5, 0.1])
def test_a_unanimous_stimulus_changes_no_rejection(value):
    matrix = honest(15, 0)
    before, after = (screen(Votes(ratings(part)), {}) for part in (matrix, np.r_[matrix, [[value] * 15]]))
    assert [(row.far_above, row.far_below, bool(row.outlier)) for row in before] == [
        (row.far_above, row.far_below, bool(row.outlier)) for row in after
    ]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("extra", [[], [Rating("once", "s", "x00", 3)]])
def test_a_small_panel_does_not_collapse_onto_one_person(seed, extra):
    matrix = np.r_[honest(5, seed), [[5] * 5]]
    result = scale_votes(Votes(ratings(matrix) + extra), ScaleOptions(resamples=100))
    assert all(row.ci_high - row.ci_low > 0.2 for row in (*result.mos, *result.corrected_mos, *result.scores))
    weights = np.array([row.inconsistency for row in result.observers[:5]]) ** -2
    assert weights.max() < weights.sum() / 2


def test_bt500_rejects_the_published_two(real_data):
    votes = read_votes([real_data / "votes/netflix-ratings.csv"], ScaleOptions(better="higher"))
    assert [row.observer for row in screen(votes, {}) if row.outlier] == ["s27", "s30"]


def test_the_bias_model_gives_the_published_solution(real_data):
    options = ScaleOptions(better="higher", header=False, resamples=0)
    result = scale_votes(read_votes([real_data / "votes/bt500-sample.csv"], options), options)
    expected = json.loads((real_data / "votes/bt500-sample-expected.json").read_text())
    stimuli = sorted(result.corrected_mos, key=lambda row: int(row.stimulus))
    observers = sorted(result.observers, key=lambda row: int(row.observer))
    assert [row.score for row in stimuli] == pytest.approx(expected["mos_j"], abs=1e-6)
    assert [row.standard_error for row in stimuli] == pytest.approx(expected["sos_j"], abs=1e-6)
    assert [row.bias for row in observers] == pytest.approx(expected["bias_i"], abs=1e-6)
    assert [row.inconsistency for row in observers] == pytest.approx(expected["inconsistency_i"], abs=1e-6)


def test_biases_are_found_along_a_chain_of_playlists():
    rng = np.random.default_rng(0)
    quality, bias = rng.uniform(1, 5, 1000), rng.normal(0, 0.5, 100)
    votes = [
        Rating(f"{o:02}", "s", f"{i:03}", quality[i] + bias[o]) for o in range(100) for i in range(9 * o, 9 * o + 11)
    ]
    assert RatingMatrix(votes).bias_model().bias == pytest.approx(bias - bias.mean(), abs=1e-4)


def test_panels_that_share_no_stimulus_each_have_unbiased_scores():
    first, second = ratings(honest(6, 1))[::7] + ratings(honest(6, 1))[1::7], ratings(honest(5, 2))
    apart = [Rating(f"p{vote.observer}", "t", vote.stimulus, vote.value) for vote in second]
    bias = RatingMatrix(first + apart).bias_model().bias
    assert (bias[:6].sum(), bias[6:].sum()) == pytest.approx((0, 0), abs=1e-9)
