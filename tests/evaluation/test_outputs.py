import json

import numpy as np
import pytest

from command import csv_rows, lfbench_command
from lfbench.report.evaluation_outputs import FILE_NAMES
from lfbench.report.sheets import latex_text, markdown_text

NOTICE = "votes are simulated and prove nothing about the metrics"
METRIC = r"=1 </script><b>x</b> | \input{y}_%"
FAMILY = '<a href="x">007</a>'


@pytest.fixture
def run(study, write, write_views, tmp_path):
    """A run's folder, with a researcher's column added, and simulated scores."""
    views = 40 + study.quality[:, None] + study.random.normal(size=(72, 1)) + study.random.normal(size=(72, 10))
    family = np.where(study.family == "3dgs", FAMILY, study.family)
    settings = {"condition": family, "family": family, "bpp": np.exp(study.quality), "odd_setting": range(72)}
    own = {"note": [""] * 72, "psnr-y": views.mean(axis=1), METRIC: -study.quality, "depth-error": np.ones(72)}
    write("results.csv", study.keys, settings, own)
    write_views("per_view.csv", **{"psnr-y": views})
    interval = {"ci_low": study.quality - 0.3, "ci_high": study.quality + 0.3}
    write("scores.csv", study.keys, {"score": study.quality}, interval, {"votes": ["simulated"] * 72})
    return tmp_path


def test_the_command_finds_a_runs_views_and_marks_every_output(run):
    done = lfbench_command("evaluate", run, run / "scores.csv", "--out", run / "out", "--poolings", "mean,worst:50")
    assert NOTICE in done.stdout
    assert f"{METRIC} leads" in done.stdout
    assert {path.name for path in (run / "out").iterdir()} == set(FILE_NAMES)
    assert all(NOTICE in (run / "out" / name).read_text(encoding="utf-8") for name in FILE_NAMES)
    rows = csv_rows(run / "out" / "evaluation.csv")
    assert [(row["metric"], row["pooling"]) for row in rows if row["subset"] == "all"] == [
        ("psnr-y", "mean"),
        ("psnr-y", "worst:50"),
        ("'" + METRIC, "none"),
        ("depth-error", "none"),
    ]
    again = lfbench_command("evaluate", run / "results.csv", run / "scores.csv", "--out", run / "out", "--json")
    printed = json.loads(again.stdout)
    assert (printed["format_version"], printed["simulated"]) == (1, True)
    assert printed["evaluation"][0]["srcc_low"] == float(rows[0]["srcc_low"])


def test_the_command_keeps_a_runs_report_and_names_a_bad_option(run):
    (run / "report.html").write_text("the run's")
    assert "would be overwritten" in lfbench_command("evaluate", run, run / "scores.csv", "--out", run, status=2).stderr
    assert (run / "report.html").read_text() == "the run's"
    assert "resamples" in lfbench_command("evaluate", run, run / "scores.csv", "--resamples", 1, status=2).stderr


def test_the_library_reads_only_what_it_is_given(run, evaluated):
    assert evaluated(run / "results.csv", run / "scores.csv").metric("psnr-y")["pooling"] == "none"


def test_real_votes_are_not_called_simulated(study, write, run, evaluated):
    files = evaluated(run / "results.csv", write("mos.csv", study.keys, {"mos": study.quality})).files
    assert not any(NOTICE in text for text in files.values())


def test_names_stay_text_in_markdown_and_latex(run, evaluated):
    files = evaluated(run / "results.csv", run / "scores.csv").files
    assert r"=1 \</script\>\<b\>x\</b\> \| \\input{y}\_%" in files["evaluation.md"]
    assert r"\textbar{} \textbackslash{}input\{y\}\_\%" in files["evaluation.tex"]
    assert r"\input" not in files["evaluation.tex"]
    assert markdown_text("[a](http://b)\n# c") == r"\[a\](http\://b) \# c"
    assert latex_text("[1] a--b ^^5c\n\n~") == r"{[}1] a-{}-b \textasciicircum{}\textasciicircum{}5c \textasciitilde{}"


@pytest.mark.browser
@pytest.mark.parametrize("bare", [False, True])
def test_the_report_draws_offline_with_names_as_text(browser, study, write, run, evaluated, bare):
    if bare:
        tables = write("m.csv", {name: values[:3] for name, values in study.keys.items()}, {METRIC: [1, 2, 3]})
    else:
        tables = [run / "results.csv", run / "per_view.csv"]
    (run / "page.html").write_text(evaluated(tables, run / "scores.csv").files["report.html"], encoding="utf-8")
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto((run / "page.html").as_uri())
    page.wait_for_selector("body[data-drawn]")
    first = page.locator("#scatter .charts > div").first
    assert METRIC in first.locator(".gtitle").text_content()
    assert NOTICE in first.text_content()
    if bare:
        assert "too few stimuli" in page.inner_text("#answer")
    else:
        assert f"{METRIC} leads" in page.inner_text("#answer")
        assert FAMILY in first.locator(".legendtext").all_text_contents()
        assert page.locator("svg a").count() == 0
        points, curve = first.evaluate("chart => [chart.data[0], chart.data[3]]")
        assert points["y"] == pytest.approx(study.quality[study.family == "coding"])
        assert curve["y"] == pytest.approx(-np.array(curve["x"]), abs=1e-6)
        page.select_option("#scatter-pooling", "worst:10")
        page.select_option("#matrix-pooling", "worst:10")
        assert "psnr-y, worst:10" in page.locator("#scatter .xtitle").all_text_contents()
        assert page.locator("#matrix").evaluate("chart => chart.data[0].z[0]") == [None, 1, None]
        assert page.locator("#pooling .charts > div").count() == 1
    page.close()
    assert faults == []


@pytest.mark.parametrize("sign", [1, -1])
def test_bd_rate_on_scores(write, tmp_path, sign):
    keys = {"scene": ["a"] * 9, "stimulus": [f"s{n}" for n in range(9)]}
    rates = [0.1, 0.2, 0.4, 0.8, 0.09, 0.18, 0.36, 0.72, 5]
    table = write("points.csv", keys, {"condition": ["x265"] * 4 + ["new"] * 5, "bpp": rates})
    rated = {name: values[:8] for name, values in keys.items()}
    scores = write("s.csv", rated, {"score": sign * np.array([-4, -2.5, -1, -0.5] * 2), "votes": ["simulated"] * 8})
    done = lfbench_command("bd", table, "--anchor", "x265", "--scores", scores, "--json", "--out", tmp_path / "bd.csv")
    printed = json.loads(done.stdout)
    for row in (*printed["rows"], *printed["averages"], *csv_rows(tmp_path / "bd.csv")):
        assert (row["metric"], float(row["bd_rate"])) == ("score", pytest.approx(-10))
        assert NOTICE in row["note"]
    assert "leaves out points with no score" in printed["rows"][0]["note"]
    assert "No score for a / s8" in done.stderr
