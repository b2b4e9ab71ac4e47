import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, optimize, special, stats

from lfbench.analysis.evaluation.accuracy import accuracy
from lfbench.analysis.evaluation.logistic import fit_logistic, refits
from lfbench.analysis.evaluation.panel import Panel
from lfbench.analysis.evaluation.ranks import Ranking, krcc, srcc
from lfbench.analysis.evaluation.resampling import Draws, Estimate, obstacle
from lfbench.analysis.evaluation.resolving import Pairs, krasula
from lfbench.analysis.evaluation.significance import Comparison, Contender, compare, compare_all, corrected

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def panel_of(quality, half=None, scenes=None, resamples=200, seed=0):
    quality = np.asarray(quality, float)
    bounds = None if half is None else np.array([quality - half, quality + half])
    scenes = np.zeros(quality.size, int) if scenes is None else np.asarray(scenes)
    return Panel(quality, bounds, scenes, Draws.of(np.arange(quality.size), resamples, seed))


def logistic(x, offset, gain, centre, slope):
    return offset + gain * special.expit(slope * (x - centre))


def noisy_logistic(seed, size=60):
    random = np.random.default_rng(seed)
    values = random.uniform(25, 45, size)
    return values, logistic(values, 1, 4, 35, 0.4) + random.normal(0, 0.3, size)


@given(st.integers(0, 1000), st.sampled_from([3, 10, 10**6]))
def test_rank_correlations_of_every_resample_are_scipys(seed, levels):
    random = np.random.default_rng(seed)
    one, other = random.integers(levels, size=(2, 30)).astype(float)
    counts = Draws.of(np.arange(30), 3, seed).counts
    rankings = Ranking(one, counts), Ranking(other, counts)
    for sample, drawn in enumerate(counts.T.astype(int)):
        x, y = np.repeat(one, drawn), np.repeat(other, drawn)
        assert srcc(*rankings)[sample] == pytest.approx(stats.spearmanr(x, y).statistic, abs=1e-12)
        assert krcc(*rankings)[sample] == pytest.approx(stats.kendalltau(x, y).statistic, abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_figures_are_those_of_scipys_fit_and_of_p1401(seed):
    values, quality = noisy_logistic(seed)
    predicted = logistic(values, *optimize.curve_fit(logistic, values, quality, [1, 4, 35, 0.4])[0])
    errors = np.abs(predicted - quality)
    figures = accuracy(values, panel_of(quality, half=0.25)).figures
    assert figures["plcc"].value == pytest.approx(stats.pearsonr(predicted, quality).statistic, abs=1e-7)
    assert figures["rmse"].value == pytest.approx(np.sqrt(np.mean(errors**2)), abs=1e-6)
    assert figures["rmse_star"].value == pytest.approx(
        np.sqrt(np.sum(np.maximum(errors - 0.25, 0) ** 2) / 56), abs=1e-4
    )
    assert figures["outlier_ratio"].value == pytest.approx(np.mean(errors > 0.25))
    assert all(figure.low < figure.value < figure.high for figure in figures.values())


@pytest.mark.parametrize(("shape", "least"), [(lambda x: np.exp(x / 3), 0.9271), (lambda x: -np.log(x), 0.9517)])
def test_curves_on_which_a_plain_logistic_fit_does_not_converge(shape, least):
    values = np.arange(1.0, 11)
    predicted = fit_logistic(values, shape(values))(values)
    assert stats.pearsonr(predicted, shape(values)).statistic > max(least, 0.995)
    assert (np.diff(predicted) * np.diff(shape(values)) > 0).all()


@given(
    st.integers(0, 1000),
    st.sampled_from([lambda x: x, np.exp, np.round, lambda x: 1 - 1e-7 * np.exp(x), lambda x: np.exp(9 * x), np.sign]),
    st.sampled_from([lambda x: x, np.square, np.sin, np.sign, lambda x: -np.exp(x)]),
    st.sampled_from([0, 0.1, 5]),
)
def test_the_fit_is_monotonic_and_no_worse_than_a_line(seed, metric, people, noise):
    random = np.random.default_rng(seed)
    latent = random.normal(size=random.integers(6, 40))
    values, quality = metric(latent), people(latent) + noise * random.normal(size=latent.size)
    found = accuracy(values, panel_of(quality, half=0.1, resamples=20))
    if obstacle(values, quality):
        assert (found.curve, found.figures) == (None, {})
        return
    steps = np.diff(found.curve(np.linspace(values.min(), values.max(), 500)))
    assert (steps >= 0).all() or (steps <= 0).all()
    line = quality.std() * np.sqrt(max(0, 1 - stats.pearsonr(values, quality).statistic ** 2))
    assert found.figures["rmse"].value <= line + 1e-7
    assert all(np.isfinite(figure.value) for figure in found.figures.values())


def test_a_resamples_curve_is_nearly_that_of_a_full_fit():
    values, quality = noisy_logistic(1)
    counts = Draws.of(np.arange(60), 20, 0).counts
    predictions, _ = refits(fit_logistic(values, quality), values, quality, counts, values[:0])
    for sample, drawn in enumerate(counts.T.astype(int)):
        x, y, ours = (np.repeat(column, drawn) for column in (values, quality, predictions[:, sample]))
        best = logistic(x, *optimize.curve_fit(logistic, x, y, [1, 4, 35, 0.4])[0])
        assert np.linalg.norm(ours - y) == pytest.approx(np.linalg.norm(best - y), rel=0.02)


def test_intervals_of_fitted_figures_mostly_hold_the_truth():
    # The variance of the true curve, over values uniform in 25 to 45, against that of the noise.
    signal = np.var(logistic(np.linspace(25, 45, 10_001), 1, 4, 35, 0.4))
    truth = {"rmse": 0.3, "plcc": np.sqrt(signal / (signal + 0.09)), "outlier_ratio": 2 * stats.norm.sf(1)}
    found = [accuracy(x, panel_of(y, half=0.3)).figures for x, y in (noisy_logistic(seed, 48) for seed in range(150))]
    for name, value in truth.items():
        assert np.mean([each[name].low <= value <= each[name].high for each in found]) > 0.88


@pytest.mark.parametrize("size", [8, 12, 24])
def test_intervals_of_errors_hold_the_truth_on_few_stimuli(size):
    excess = stats.norm.expect(lambda z: 2 * (0.3 * z - 0.25) ** 2, lb=0.25 / 0.3)
    found = [accuracy(x, panel_of(y, 0.25)).figures for x, y in (noisy_logistic(seed, size) for seed in range(150))]
    for name, value in {"rmse": 0.3, "rmse_star": np.sqrt(excess)}.items():
        assert np.mean([each[name].low <= value <= each[name].high for each in found]) > 0.9


def test_a_flawless_few_prove_no_flawless_metric():
    values = np.arange(8.0)
    found = accuracy(values, panel_of(values + 0.3 * (values % 2), half=0.4)).figures
    assert (found["srcc"].value, found["srcc"].low) == (1, None)
    assert found["outlier_ratio"].value == found["rmse_star"].value == 0 < found["rmse_star"].high
    assert found["outlier_ratio"].high >= stats.beta.ppf(0.975, 0.5, 8.5) - 1e-9


def test_a_mean_over_few_scenes_has_about_students_interval():
    values = stats.norm.ppf(np.linspace(0.1, 0.9, 6))
    draws = Draws.of(np.arange(6), 5000, 0)
    found = Estimate.of(values @ draws.counts / 6, draws)
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 5, 0, stats.sem(values)), rel=0.06)


def test_the_interval_of_srcc_is_that_of_scipys_bootstrap():
    values, quality = noisy_logistic(2)
    peer = stats.bootstrap(
        (values, quality),
        lambda x, y, axis: stats.pearsonr(*stats.rankdata([x, y], axis=axis), axis=axis).statistic,
        paired=True,
        method="percentile",
        random_state=0,
    ).confidence_interval
    ours = accuracy(values, panel_of(quality, resamples=5000)).figures["srcc"]
    assert (ours.low, ours.high) == pytest.approx(peer, abs=0.005)


@pytest.mark.parametrize(
    ("values", "quality", "reason"),
    [
        ([1, 2, 3, 4, 5, np.nan], range(6), "too few stimuli: 5"),
        ([0.3] * 5 + [0.1 + 0.2], range(6), "the metric is constant"),
        (range(6), [2] * 6, "the scores are constant"),
    ],
)
def test_what_cannot_be_judged_has_a_reason(values, quality, reason):
    found = accuracy(np.array(values, float), panel_of(quality))
    assert found.figures == {}
    assert reason in found.note


def test_krasula_by_hand():
    found = krasula(np.array([3, 1, -0.5]), np.array([0.2, -0.8]))
    assert (found.auc_different, found.auc_better, found.c0) == pytest.approx((5 / 6, 8 / 9, 2 / 3))


def test_krasula_on_the_toyama_set(real_data):
    data = io.loadmat(real_data / "analysis" / "krasula-toyama.mat")
    labels = data["signif"].ravel()
    found = [krasula((row * labels)[labels != 0], row[labels == 0]) for row in data["objScoDif"]]
    means = np.mean([(each.auc_different, each.auc_better, each.c0) for each in found], axis=0)
    assert means == pytest.approx([0.697670, 0.944547, 0.881054], abs=1e-5)


def test_pairs_stay_within_a_scene_and_differ_by_their_intervals():
    # Gaps of 1, 1.25 and 0.25 in one scene and 2 in the other; intervals of 0.3 tell gaps above 0.424 apart.
    pairs = Pairs(panel_of([3, 2, 1.75, 5, 3], half=0.3, scenes=[0, 0, 0, 1, 1]))
    values = np.array([30.0, 28, 28, 10, 11])
    found = pairs.krasula(values)
    assert (found.different_pairs, found.similar_pairs, found.c0) == (3, 1, pytest.approx(2 / 3))
    assert pairs.agreement(values, [1, 2, 9]) == [(1, 0.5), (2, 1.0), (1, 0.0), (0, None)]
    assert Pairs(panel_of([3, 2, 1.75]), least_difference=1).krasula(values[:3]).different_pairs == 2


def test_holms_correction():
    found = corrected([Comparison(9, p=p) for p in (0.04, 0.01, None, 0.03, 0.005)], 0.05)
    assert [each.p_corrected for each in found] == pytest.approx([0.06, 0.03, None, 0.06, 0.02])
    assert [each.significant for each in found] == [False, True, None, False, True]


def test_a_real_difference_survives_190_comparisons_and_no_other_does():
    random = np.random.default_rng(0)
    quality = random.normal(size=144)
    metrics = {n: Contender(quality + random.normal(0, 0.7 if n else 0.3, 144)) for n in range(20)}
    found = compare_all(metrics, panel_of(quality, resamples=1000), 0.05)
    assert {pair for pair, each in found.items() if each.significant} == {(0, n) for n in range(1, 20)}


@pytest.mark.parametrize("size", [8, 48])
def test_equal_metrics_seldom_differ(size):
    random = np.random.default_rng(size)
    false = 0
    for seed in range(300):
        quality = random.normal(size=size)
        one, other = (Contender(quality + random.normal(0, 0.6, size)) for _ in range(2))
        false += compare(one, other, panel_of(quality, seed=seed)).p < 0.05
    assert false <= stats.binom.ppf(0.99, 300, 0.05)


def test_metrics_are_compared_on_the_stimuli_that_both_have():
    values, quality = noisy_logistic(3)
    panel = panel_of(quality)
    part = np.where(np.abs(values - 35) > 5, values, np.nan)
    found = compare(*(Contender(each, accuracy(each, panel).srcc_samples) for each in (values, part)), panel)
    assert (found.stimuli, found.difference.value, found.p) == (np.isfinite(part).sum(), 0, 1)
