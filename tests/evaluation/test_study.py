import numpy as np
import pytest
from scipy import stats

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def noisy(study, deviation=0.2):
    return study.quality + study.random.normal(0, deviation, 72)


@pytest.mark.parametrize(("column", "sign"), [("score", 1), ("dmos", -1)])
def test_a_planted_family_bias_is_recovered(study, write, evaluated, column, sign):
    missed = np.select([study.family == "3dgs", study.family == "interpolation"], [0.8, -0.5], 0)
    coding = study.family == "coding"
    study.quality[coding] = np.linspace(-5.6, 0.8, 24)
    metrics = write("m.csv", study.keys, {"family": study.family, "psnr-y": 45 + 3 * (noisy(study, 0.1) + missed)})
    result = evaluated(metrics, write("s.csv", study.keys, {column: sign * study.quality}))
    for family, planted in (("3dgs", 0.8), ("interpolation", -0.5)):
        row = result.row("psnr-y", family, "residuals")
        assert row["bias"] == pytest.approx(planted, abs=0.09)  # Three standard errors of the planted noise.
        assert row["bias_low"] < row["bias"] < row["bias_high"] < row["bias_low"] + 0.2
    assert "under-predicted by 1 of 1" in result["findings"]["3dgs"][-1]
    assert "over-predicted by 1 of 1" in result["findings"]["interpolation"][-1]


@pytest.mark.parametrize(
    ("name", "planted", "as_metric"),
    [
        ("mine", "worst:20", lambda damage: damage),
        ("mine", "worst:20", lambda damage: 100 - damage),
        ("mine", "minkowski:4", lambda damage: damage),
        ("ssim", "minkowski:4", lambda damage: 1 - damage / 100),
        ("psnr-y", "minkowski:2", lambda damage: -10 * np.log10(damage)),
    ],
)
def test_a_planted_pooling_is_recovered(study, write, write_views, evaluated, name, planted, as_metric):
    damage = np.exp(study.random.normal(size=(72, 25)) * study.random.uniform(0.1, 1, (72, 1)))
    damage *= study.random.uniform(1, 1.3, (72, 1)) / damage.mean(axis=1, keepdims=True)
    method, parameter = planted.split(":")
    felt = np.sort(damage)[:, -5:].mean(axis=1) if method == "worst" else stats.pmean(damage, int(parameter), axis=1)
    scores = write("s.csv", study.keys, {"mos": 5 - np.log(felt)})
    result = evaluated([], scores, [write_views("v.csv", **{name: as_metric(damage)})])
    choice = result.row(name, table="pooling")
    assert (choice["best"], choice["chosen"], choice["significant"]) == (planted, f"{planted} x6", True)
    assert choice["held_out_srcc"] == pytest.approx(1)
    assert abs(choice["baseline_srcc"]) == pytest.approx(abs(stats.spearmanr(as_metric(damage).mean(axis=1), felt)[0]))
    assert f"{name} with {planted}" in result["findings"]["all"][-1]


def test_a_pooling_chosen_on_noise_gains_nothing_when_held_out(study, write, write_views, evaluated):
    views = {f"m{n}": 50 + study.quality[:, None] / 5 + study.random.normal(0, 2, (72, 10)) for n in range(8)}
    rows = evaluated(write_views("v.csv", **views), write("s.csv", study.keys, {"mos": study.quality}))["pooling"]
    assert np.mean([row["best_srcc"] - row["held_out_srcc"] for row in rows]) > 0.01
    assert not any(row["significant"] for row in rows)


@pytest.mark.parametrize(
    ("column", "sign", "basis"),
    [
        ("MOS", 1, "from the column's name"),
        ("DMOS", -1, "from the metrics of known direction"),
        ("DMOS", 1, "from the metrics of known direction"),
        ("score", -1, "from the metrics of known direction"),
    ],
)
def test_directions_come_out_right(study, write, evaluated, column, sign, basis):
    values = {"PSNR_Y": noisy(study), "lfe": -noisy(study), "up": noisy(study), "down": -noisy(study)}
    metrics = write("m.csv", study.keys, values)
    result = evaluated(metrics, write("s.csv", study.keys, {column: sign * study.quality}))
    assert (result["scores"]["higher_is_better"], result["scores"]["basis"]) == (sign > 0, basis)
    assert [(each["higher_is_better"], each["basis"]) for each in result["metrics"]] == [
        (True, "a known metric"),
        (False, "a known metric"),
        (True, "from the data"),
        (False, "from the data"),
    ]
    for name, column_values in values.items():
        row, curve = (result.row(name, table=table) for table in ("evaluation", "curves"))
        assert row["srcc"] == pytest.approx(abs(stats.spearmanr(column_values, study.quality).statistic))
        assert min(row["plcc"], row["krcc"]) > 0.85
        predicted = curve["offset"] + curve["gain"] / (1 + np.exp(-curve["slope"] * (column_values - curve["centre"])))
        assert np.std(predicted - sign * study.quality) == pytest.approx(row["rmse"])


def test_a_metric_that_runs_backwards_is_not_hidden(study, write, evaluated):
    backwards = np.where(study.family == "3dgs", -5 - noisy(study), noisy(study))
    metrics = write("m.csv", study.keys, {"family": study.family, "mine": -backwards, "ssim": -noisy(study)})
    scores = write("s.csv", study.keys, {"score": study.quality})
    with scores.open("a") as file:
        file.writelines(f"scene{n},reference,0\n" for n in range(6))
    result = evaluated(metrics, scores)
    assert (result["scores"]["basis"], result["left_out"]) == ("from the references' scores", [])
    assert result.row("mine", "coding")["srcc"] > 0.9
    for row in (result.row("mine", "3dgs"), result.row("ssim")):
        assert max(row["srcc"], row["krcc"], row["plcc"]) < -0.8
    assert "Against their own direction: ssim" in " ".join(result["findings"]["all"])
    forced = evaluated(metrics, scores, higher_is_better=["mine"], lower_is_better=["SSIM"])
    assert forced.row("mine", "coding")["srcc"] < -0.9 < 0.9 < forced.row("ssim")["srcc"]


@pytest.mark.parametrize("with_reference", [False, True])
def test_scores_centred_in_each_scene_do_not_punish_a_perfect_metric(study, write, evaluated, with_reference):
    quality = study.quality / 3 - study.scene
    means = np.bincount(study.scene, quality) / (12 + with_reference)
    scores = write("s.csv", study.keys, {"score": quality - means[study.scene]})
    with scores.open("a") as file:
        file.writelines(f"scene{n},reference,{-means[n] if with_reference else 0}\n" for n in range(6))
    metrics = write("m.csv", study.keys, {"psnr-y": 40 + 2 * quality, "flat": [0.1] * 72, "ssim": [""] * 72})
    result = evaluated(metrics, scores)
    assert result.row("psnr-y")["srcc"] == pytest.approx(1)
    assert result.row("flat")["srcc"] is result.row("ssim")["srcc"] is None
    assert ("its reference" if with_reference else "centred within") in result["notes"][0]
    assert evaluated(metrics, scores, centred=False).row("psnr-y")["srcc"] < 0.6


def test_resampling_scenes_widens_the_interval_of_a_metric_that_depends_on_the_scene(study, write, evaluated):
    metrics = write("m.csv", study.keys, {"mine": noisy(study) + np.array([0, 0, 0, 0, 0, 6])[study.scene]})
    scores = write("s.csv", study.keys, {"mos": study.quality})
    rows = [evaluated(metrics, scores, resample=unit).row("mine") for unit in ("stimuli", "scenes")]
    assert rows[0]["srcc"] == rows[1]["srcc"]
    assert rows[1]["srcc_high"] - rows[1]["srcc_low"] > 1.3 * (rows[0]["srcc_high"] - rows[0]["srcc_low"])


def test_a_metric_with_few_values_does_not_lead(study, write, evaluated):
    few = np.where(study.scene == 0, study.quality, np.nan)
    metrics = write("m.csv", study.keys, {"few": few, "whole": noisy(study), "flat": np.ones(72)})
    result = evaluated(metrics, write("s.csv", study.keys, {"mos": study.quality}))
    assert result["findings"]["all"][0].startswith("whole leads")
    assert (result.row("few")["stimuli"], result.row("few")["srcc"]) == (12, 1)
    assert (result.row("flat")["srcc"], result.row("flat")["plcc"]) == (None, None)
    assert "the metric is constant" in result.row("flat")["note"]
