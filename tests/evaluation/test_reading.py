import numpy as np
import pytest
from pydantic import ValidationError
from scipy import stats

from lfbench.analysis.evaluation.options import EvaluationOptions
from lfbench.analysis.evaluation.scores import read_score_table, scores_of
from lfbench.errors import InputError


@pytest.fixture
def scores(study, write):
    return write("s.csv", study.keys, {"mos": study.quality})


def test_what_does_not_join_and_missing_values_are_listed(study, write, evaluated):
    values, quality = study.quality.astype(object), study.quality.astype(object)
    values[[1, 2]], quality[3] = ["", "inf"], "n/a"
    metrics = write("m.csv", study.keys | {"stimulus": ["S00", *study.keys["stimulus"][1:]]}, {"psnr": values})
    result = evaluated(metrics, write("s.csv", study.keys, {"mos": quality}))
    assert {(row["stimulus"], row["metric"], row["reason"]) for row in result["left_out"]} == {
        ("S00", None, "not in the scores"),
        ("s00", None, "not in the metrics"),
        ("s03", None, "its score is missing"),
        ("s01", "psnr", "a value is missing or infinite"),
        ("s02", "psnr", "a value is missing or infinite"),
    }
    assert result.row("psnr")["stimuli"] == 68
    assert "scene0 / S00" in result.files["report.html"]


def test_the_order_of_rows_changes_nothing(study, write, evaluated, scores):
    columns = study.keys | {"family": study.family, "mine": study.quality + study.random.normal(size=72)}
    backwards = {name: values[::-1] for name, values in columns.items()}
    assert evaluated(write("m.csv", columns), scores) == evaluated(write("m.csv", backwards), scores)


def test_spellings_of_a_family_are_one(study, write, evaluated, scores):
    metrics = write("m.csv", study.keys, {"family": ["Coding", "coding.", "3dgs", ""] * 18, "mine": study.quality})
    result = evaluated(metrics, scores)
    assert result["stimuli"] == {"all": 72, "Coding": 36, "3dgs": 18}
    assert result["notes"] == ["Stimuli with no family, which count only under all: 18."]
    assert result.row("mine", "3dgs", "residuals")["bias"] == pytest.approx(0)


def test_one_table_may_hold_both_and_needs_no_scene(study, write, evaluated):
    subjective = {"score": study.quality, "ci": np.full(72, 0.2), "qp": np.arange(72)}
    table = write("both.csv", {"Name": range(72)}, subjective, {"Mine": np.exp(study.quality)})
    result = evaluated(table, table)
    assert [metric["name"] for metric in result["metrics"]] == ["Mine"]
    assert result["unused_columns"] == {"both.csv": ["score", "ci", "qp"]}


def test_a_table_without_scenes_joins_by_unique_names(study, write, evaluated, scores):
    unique = {"stimulus": range(72)}
    metrics = write("m.csv", study.keys | unique, {"mine": study.quality})
    result = evaluated(metrics, write("flat.csv", unique, {"mos": study.quality}))
    assert (result.row("mine")["srcc"], sum(row["pairs"] for row in result["resolving"])) == (1, 6 * 66)
    with pytest.raises(InputError, match="several scenes have a stimulus 's00'"):
        evaluated(write("flat.csv", {"stimulus": ["s00"], "mine": [1]}), scores)


@pytest.mark.parametrize(
    ("columns", "half"),
    [
        ({"ci_low": [2.5], "ci_high": [3.5]}, 0.5),
        ({"CI 95": [0.5]}, 0.5),
        ({"dmos_ci": [9], "mos_ci": [0.5]}, 0.5),
        ({"se": [1]}, stats.norm.ppf(0.975)),
        ({"std": [2], "n": [16]}, stats.t.ppf(0.975, 15) / 2),
    ],
)
def test_intervals_in_their_usual_forms(write, columns, half):
    table = read_score_table(write("s.csv", {"stimulus": ["a"], "MOS": [3]}, columns), EvaluationOptions())
    assert [*scores_of(table, EvaluationOptions()).bounds.values()] == [pytest.approx((3 - half, 3 + half))]


def test_intervals_of_another_column_are_refused(study, write, evaluated):
    ends = {"ci_low": study.quality - 0.2, "ci_high": study.quality + 0.2}
    table = write("t.csv", study.keys, {"jod": study.quality, "dmos": -study.quality, "mine": study.quality}, ends)
    with pytest.raises(InputError, match="most of 'dmos' lies outside 'ci_low' to 'ci_high'"):
        evaluated(table, table, score_column="dmos")


def test_a_score_may_name_its_unit_and_its_statistics_are_no_metrics(study, write, evaluated):
    spread = dict.fromkeys(["CI (95%)", "standard_error", "ratings", "DMOS (0-100)"], np.linspace(0.1, 0.3, 72))
    table = write("t.csv", study.keys, {"MOS (1-5)": study.quality, "mine": study.quality}, spread)
    result = evaluated(table, table)
    assert [metric["name"] for metric in result["metrics"]] == ["mine"]
    assert (result["scores"]["column"], result["scores"]["basis"]) == ("MOS (1-5)", "from the column's name")


def test_the_reference_is_named_as_for_a_scale(study, write, evaluated):
    names = [f"{scene}_Ref.yuv" if name == "s00" else name for scene, name in zip(*study.keys.values(), strict=True)]
    table = write("t.csv", study.keys | {"stimulus": names}, {"mos": study.quality, "mine": study.quality})
    assert evaluated(table, table, reference="*_ref.yuv")["stimuli"] == {"all": 66}


def test_a_scales_anchor_is_no_stimulus_whatever_its_name(study, write, evaluated):
    shown = np.arange(72) % 12 > 0
    ends = {"score": 0, "ci_low": -0.2, "ci_high": 0.2}
    scores = {name: shown * (study.quality + shift) for name, shift in ends.items()} | {"note": [""] * 72}
    result = evaluated(write("m.csv", study.keys, {"mine": study.quality}), write("s.csv", study.keys, scores))
    assert (result["stimuli"], result.row("mine")["srcc"], result["left_out"]) == ({"all": 66}, 1, [])


def test_a_part_of_a_centred_scale_is_still_centred(study, write, evaluated):
    scores = {"score": study.quality + study.scene, "note": ["centred: the scene has no reference"] * 72}
    result = evaluated(write("m.csv", study.keys, {"mine": study.quality}), write("s.csv", study.keys, scores))
    assert result.row("mine")["srcc"] == 1


def test_a_stimulus_with_a_missing_view_is_not_pooled_from_the_rest(study, write_views, evaluated, scores):
    views = np.repeat(study.quality[:, None], 10, axis=1)
    views[:, 0] = views[7, 3] = np.nan
    result = evaluated(write_views("v.csv", mine=views), scores, poolings=["mean", "worst"])
    assert [(row["scene"], row["stimulus"]) for row in result["left_out"]] == [("scene0", "s07")]
    assert result.row("mine", pooling="worst:10")["stimuli"] == 71


def test_values_that_the_views_do_not_give_are_kept(study, write, write_views, evaluated, scores):
    views = study.quality[:, None] + study.random.normal(size=(72, 10))
    metrics = write("m.csv", study.keys, {"same": views.mean(axis=1).round(3), "edited": study.quality})
    result = evaluated(metrics, scores, [write_views("v.csv", same=views, edited=views)], poolings=["mean"])
    assert [(row["metric"], row["pooling"]) for row in result["evaluation"]] == [
        ("same", "mean"),
        ("edited", "none"),
        ("edited", "mean"),
    ]
    assert result["findings"]["all"][0].startswith("edited leads, with an SRCC of 1.000")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"stimulus": ["x"] * 72}, {}, "no stimulus with a score has metrics"),
        ({"scene": ["scene0"] * 72}, {}, "lines 2 and 14 are both about 'scene0 / s00'"),
        ({"mine": ["1 dB"] + [1] * 71}, {}, "line 2, column 'mine'"),
        ({"other": ["1,234.5"] * 72}, {}, "'1,234.5' is not a number"),
        ({"family": ["All"] * 72}, {}, "a family is named 'all'"),
        ({"family": range(72)}, {}, "72 families are more than the limit"),
        ({}, {"metrics": ["mien"]}, "did you mean 'mine'"),
        ({}, {"lower_is_better": ["other"]}, "unknown metric 'other'"),
        ({}, {"score_column": "votes"}, "unknown column 'votes'"),
        ({}, {"reference": "s0"}, "unknown reference 's0'"),
        ({}, {"family_column": "kind"}, "no table has a column 'kind'"),
        ({"family": ["jpeg"] * 72}, {"fit_family": "coding"}, "unknown family 'coding'"),
    ],
)
def test_bad_input_names_its_cause(study, write, evaluated, scores, change, options, message):
    with pytest.raises(InputError, match=message):
        evaluated(write("m.csv", study.keys, {"mine": study.quality}, change), scores, **options)


def test_two_tables_may_not_disagree(study, write, evaluated, scores):
    tables = [write(f"{n}.csv", study.keys, {"mine": study.quality + n}) for n in range(2)]
    with pytest.raises(InputError, match="an earlier table gives 'scene0 / s00' another 'mine'"):
        evaluated(tables, scores)


@pytest.mark.parametrize(("count", "resamples"), [(3001, 100), (500, 10_000)])
def test_too_much_is_refused(write, evaluated, count, resamples):
    table = write("t.csv", dict.fromkeys(["stimulus", "mos", "mine"], range(count)))
    with pytest.raises(InputError, match="the limit of"):
        evaluated(table, table, resamples=resamples)


@pytest.mark.parametrize(
    "options",
    [
        {"resamples": 10**6},
        {"alpha": float("nan")},
        {"poolings": ["median"]},
        {"poolings": []},
        {"bins": [2, 1]},
        {"reference": "x" * 1000},
        {"higher_is_better": ["a b"], "lower_is_better": ["A_B"]},
        {"out": "/"},
    ],
)
def test_options_are_bounded(options):
    with pytest.raises(ValidationError):
        EvaluationOptions(**options)
