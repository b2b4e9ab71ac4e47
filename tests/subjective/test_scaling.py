import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import norm

from command import csv_rows
from lfbench.errors import InputError
from lfbench.subjective.fitting import fit_scene
from lfbench.subjective.options import ScaleOptions
from lfbench.subjective.reading import read_votes
from lfbench.subjective.scaling import scale_votes
from lfbench.subjective.simulation import random_truth, simulate_full_comparison, simulate_votes
from lfbench.subjective.votes import PairVote, Rating, Votes

EVERY_WAY = [{}, {"prior": "none"}, {"model": "joint"}]
MPI = {
    "columns": {"a": "dist_type1+dist_level1", "b": "dist_type2+dist_level2", "winner": "selected"},
    "winner_codes": (1, 2),
    "reference": "Reference_0",
}


def duel(a, b, wins, losses, ties=0):
    shares = [1.0] * wins + [0.0] * losses + [0.5] * ties
    return [PairVote(f"o{n % 25}", "s", a, b, share) for n, share in enumerate(shares)]


def scale(votes, **options):
    return scale_votes(votes, ScaleOptions(**{"resamples": 100} | options))


def scores(votes, **options):
    return {row.stimulus: row for row in scale(votes, **options).scores}


def jod(preference):
    return 1.4826 * norm.ppf(preference)


@pytest.mark.parametrize("counts", [(75, 25), (1500, 500), (50, 0, 50)])
@pytest.mark.parametrize(("prior", "tolerance"), [("none", 1e-5), ("weak", 0.004)])
def test_three_quarters_of_the_votes_are_one_jod(counts, prior, tolerance):
    found = scores(Votes(pairs=duel("reference", "x", *counts)), prior=prior)
    assert (found["reference"].score, found["reference"].ci_low, found["reference"].ci_high) == (0, 0, 0)
    assert found["x"].score == pytest.approx(-1, abs=tolerance)


@pytest.mark.parametrize("options", EVERY_WAY)
@pytest.mark.parametrize("tolerance", [1e-7, 1e-12])
def test_unanimous_votes_are_finite_flagged_and_independent_of_the_tolerance(options, tolerance, monkeypatch):
    monkeypatch.setattr("lfbench.subjective.newton._TOLERANCE", tolerance)
    found = scores(Votes(pairs=duel("reference", "x", 10, 0)), **options)["x"]
    assert found.score == pytest.approx(-jod(10.125 / 10.25), abs=1e-5)
    assert "unanimous" in found.note
    assert found.ci_low + 0.5 < found.score < found.ci_high - 0.5


def test_without_a_prior_a_unanimous_stimulus_moves_no_other():
    found = scores(Votes(pairs=duel("reference", "x", 15, 5) + duel("x", "y", 10, 0)), prior="none")
    assert (found["x"].score, found["x"].note) == (pytest.approx(-1, abs=1e-5), "")
    assert "unanimous" in found["y"].note


@pytest.mark.parametrize("options", EVERY_WAY)
def test_groups_that_never_met_are_listed(options):
    with pytest.raises(InputError, match=r"scene 's': 2 groups.*\[a, b\] and \[c, d\]"):
        scale(Votes(pairs=duel("a", "b", 3, 2) + duel("c", "d", 3, 2)), **options)


@pytest.mark.parametrize("prior", ["weak", "none"])
def test_resamples_that_lose_a_link_widen_the_interval(prior):
    link = [PairVote("o0", "s", "x", "y", share) for share in (1, 0) * 20]
    found = scores(Votes(pairs=duel("reference", "x", 55, 45) + link + duel("y", "z", 45, 55)), prior=prior)
    assert found["z"].score == pytest.approx(0, abs=1e-5)
    assert found["z"].ci_high - found["z"].ci_low > 3 * (found["x"].ci_high - found["x"].ci_low)


def test_without_a_reference_scores_are_centred_and_say_so():
    result = scale(Votes(pairs=duel("a", "b", 75, 25)), prior="none")
    assert [row.score for row in result.scores] == pytest.approx([0.5, -0.5], abs=1e-5)
    assert all("centred" in text for text in (result.notes[0], result.scores[0].note))


def test_one_observer_gives_no_interval():
    found = scores(Votes(pairs=[PairVote("o", "s", "reference", "x", share) for share in (1, 1, 1, 0)]))["x"]
    assert (found.ci_low, found.ci_high, found.note) == (None, None, "no interval from one observer")


def test_intervals_come_from_observers_and_not_from_votes():
    pairs = duel("reference", "x", 15, 10)
    once, often = (scores(Votes(pairs=pairs * n), prior="none", resamples=2000)["x"] for n in (1, 40))
    assert (often.ci_low, often.ci_high) == pytest.approx((once.ci_low, once.ci_high), abs=1e-4)
    assert once.ci_high - once.ci_low == pytest.approx(jod(0.787) - jod(0.403), rel=0.2)  # Jeffreys, for 15 of 25


def test_differences_are_tested_in_pairs():
    pairs = duel("reference", "x", 13, 12) + [PairVote(f"o{n % 25}", "s", "x", "y", n % 9 < 5) for n in range(900)]
    significant = {(row.a, row.b): row.significant for row in scale(Votes(pairs=pairs)).differences}
    assert significant == {("reference", "x"): False, ("reference", "y"): False, ("x", "y"): True}


def test_the_counting_rule():
    """x wins by category, by two pair votes, by half, and loses by category whatever the pair vote says."""
    given = {"o1": (3, 2), "o2": (3, 3), "o3": (2, 2), "o4": (1, 2)}
    ratings = [Rating(name, "s", *vote) for name, values in given.items() for vote in zip("xy", values, strict=True)]
    pairs = [PairVote("o2", "s", "x", "y", 1), PairVote("o2", "s", "y", "x", 0), PairVote("o4", "s", "x", "y", 1)]
    result = scale(Votes(ratings, pairs), prior="none")
    assert result.scores[0].score - result.scores[1].score == pytest.approx(jod(3.5 / 5), abs=1e-5)
    assert any("counting uses the ratings" in note for note in result.notes)


def test_hidden_references_replace_the_assumption_that_everyone_rated_same():
    ratings = [Rating(f"o{n}", "s", "x", value) for n, value in enumerate([4, 4, 3, 3])]
    hidden = [Rating(f"o{n}", "s", "Reference", value) for n, value in enumerate([3, 4, 4, 4])]
    assert scores(Votes(ratings, same=4), prior="none")["x"].score == pytest.approx(-jod(3 / 4), abs=1e-5)
    assert scores(Votes(ratings + hidden, same=4), prior="none")["x"].score == pytest.approx(-jod(2.5 / 4), abs=1e-5)


def test_the_joint_model_is_anchored_only_by_votes_on_the_reference():
    votes = simulate_votes(random_truth(1, 6, 0), 8, 0, hidden_reference=False)
    found = scores(votes, model="joint")
    assert "reference" not in found
    assert sum(row.score for row in found.values()) == pytest.approx(0, abs=1e-5)


def test_the_joint_fit_is_the_maximum_that_a_general_optimiser_finds():
    votes = simulate_votes(random_truth(1, 5, 1), 6, 1)
    fit = fit_scene(votes, ScaleOptions(model="joint"))
    scene = fit.scene
    met = np.array(sorted({(min(pair), max(pair)) for pair in zip(scene.a, scene.b, strict=True)})).T
    imagined = np.minimum((0.25 / np.bincount(met.ravel())[met]).sum(0), 0.125)

    def loss(x):
        quality, bias, gain = np.r_[x[:5], 0], x[5:12], np.exp(x[12])
        cuts = np.r_[-np.inf, x[13] + np.cumsum([0, *np.exp(x[14:])]), np.inf]
        chances = np.log(np.diff(norm.cdf(cuts - quality[:, None, None] - bias[:, None])) + 1e-300)
        z, between = gain * (quality[scene.a] - quality[scene.b]), gain * (quality[met[0]] - quality[met[1]])
        total = chances[scene.rated, scene.rater, scene.rating.astype(int) - 1].sum() + chances[:, -1].sum() / 8
        total += norm.logcdf((2 * scene.share - 1) * z).sum() + imagined @ (norm.logcdf(between) + norm.logsf(between))
        return -total + (bias @ bias + np.log(gain * math.sqrt(2)) ** 2) / 2

    x = minimize(loss, np.zeros(16)).x
    assert fit.scores == pytest.approx(1.4826 * np.exp(x[12]) * (np.r_[x[:5], 0] - x[0]), abs=1e-3)


def joint_errors(seed, hidden_reference):
    truth = random_truth(1, 18, seed)
    votes = simulate_votes(truth, 20, 1000 + seed, hidden_reference=hidden_reference)
    found = scores(votes, model="joint", resamples=100 * hidden_reference)
    return [(found[name], score) for name, score in truth["scene-1"].items()]


def test_the_joint_model_recovers_simulated_scores():
    errors = [np.std([row.score - truth for row, truth in joint_errors(seed, False)]) for seed in range(100)]
    assert np.mean(errors) <= 0.24


def test_the_joint_models_intervals_cover_simulated_scores():
    covered = [row.ci_low <= truth <= row.ci_high for seed in range(40) for row, truth in joint_errors(seed, True)]
    assert 0.90 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("options", EVERY_WAY)
def test_the_seed_alone_decides_the_intervals(options):
    votes = simulate_votes(random_truth(1, 5, 0), 5, 0)
    turned = Votes(votes.ratings[::-1], [PairVote(*v[:2], v.b, v.a, 1 - v.share) for v in votes.pairs[::-1]], same=4)
    first, again, other = (
        [row.ci_low for row in scale(part, seed=seed, **options).scores]
        for part, seed in ((votes, 0), (turned, 0), (votes, 1))
    )
    assert first == pytest.approx(again, abs=1e-4)
    assert first != pytest.approx(other, abs=1e-2)


@given(
    st.dictionaries(st.tuples(st.sampled_from("opq"), st.sampled_from("abcd")), st.integers(1, 20), min_size=1),
    st.lists(st.tuples(st.sampled_from("opr"), st.permutations("abcd"), st.sampled_from([0, 0.5, 1])), max_size=12),
    st.sampled_from(EVERY_WAY),
)
def test_any_small_design_gives_finite_scores_or_names_its_groups(ratings, pairs, options):
    votes = Votes(
        [Rating(observer, "s", stimulus, value) for (observer, stimulus), value in ratings.items()],
        [PairVote(observer, "s", *order[:2], share) for observer, order, share in pairs],
    )
    try:
        rows, error = scale(votes, **options).scores, "never compared"
    except InputError as refusal:
        rows, error = [], str(refusal)
    assert "never compared" in error
    assert all(row.ci_low < row.ci_high if row.ci_low is not None else "no interval" in row.note for row in rows)


def test_labs_are_compared_on_their_own_scales():
    pairs, labs = [], {}
    for lab, wins in (("north", (60, 75, 90)), ("south", (75, 60, 90))):
        for name, count in zip("xyz", wins, strict=True):
            pairs += [
                vote._replace(observer=lab + vote.observer) for vote in duel("reference", name, count, 100 - count)
            ]
        labs |= {f"{lab}o{n}": lab for n in range(25)}
    [row] = scale(Votes(pairs=pairs, labs=labs), prior="none", resamples=0).agreement
    assert (row.stimuli, row.srcc) == (3, pytest.approx(0.5))
    assert row.rmse == pytest.approx((1 - jod(0.6)) * math.sqrt(2 / 3), abs=1e-4)


def test_the_hybrid_gain_by_hand():
    """Ratings alone give even odds; the other five give 3 in 5 to a majority vote, and 1 in 5 to the rest."""
    ratings = [Rating(f"o{n}", "s", name, 2) for n in range(6) for name in "xy"]
    gain = scale(Votes(ratings, duel("x", "y", 4, 2)), prior="none").hybrid_gain
    assert gain.ratings_alone == pytest.approx(6 * math.log(0.5))
    assert gain.hybrid == pytest.approx(4 * math.log(3 / 5) + 2 * math.log(1 / 5))


def test_a_contrary_voter_is_listed_and_removed_only_on_request():
    votes = simulate_full_comparison(random_truth(1, 10, 0), 12, 0)
    contrary = [vote._replace(observer="odd", share=1 - vote.share) for vote in votes.pairs[:55]]
    both = Votes(pairs=votes.pairs + contrary)
    assert [(row.excluded, row.outlier[:10]) for row in scale(both).observers[:1]] == [(False, "pair votes")]
    assert "odd" in [row.observer for row in scale(both, exclude_outliers=True, resamples=0).observers if row.excluded]
    removed = scale(both, exclude=["odd"])
    assert removed.scores == scale(votes).scores != scale(both).scores
    assert "Excluded: odd." in removed.notes


@pytest.fixture(scope="module")
def mpi(real_data):
    return read_votes([real_data / "votes/mpi-pairs.csv"], ScaleOptions(**MPI))


def test_scores_equal_those_of_pwcmp(mpi, real_data):
    rows = csv_rows(real_data / "votes/mpi-pairs-expected.csv")
    expected = {(row["scene"], row["stimulus"]): float(row["jod_no_prior"]) for row in rows}
    found = {(row.scene, row.stimulus): row.score for row in scale(mpi, **MPI, prior="none", resamples=0).scores}
    assert len(found) == 350
    assert found == pytest.approx(expected, abs=0.001)


def test_the_prior_predicts_held_out_observers_no_worse_than_none(mpi):
    weak, none = (
        sum(fit_scene(scene, ScaleOptions(**MPI, prior=prior)).held_out.sum() for scene in mpi.by_scene().values())
        for prior in ("weak", "none")
    )
    assert weak >= none
