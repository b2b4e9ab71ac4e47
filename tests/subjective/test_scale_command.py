import json

import pytest

from command import csv_rows, lfbench_command
from lfbench.analysis.tables import csv_text
from lfbench.report.scale_outputs import scale_files
from lfbench.subjective.options import ScaleOptions
from lfbench.subjective.results import Scale

SCENE = "=1+1 </script><b>bold</b> & co"
STIMULI = [
    {"scene": SCENE, "stimulus": f"{family}-{n}", "family": family, "bpp": 0.4 / 2**n, "score": -0.5 - n - worse}
    for family, worse in (("coding", 0), ("@<i>3dgs</i>", 0.5))
    for n in range(3)
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scale")
    (folder / "truth.csv").write_text(csv_text(list(STIMULI[0]), STIMULI))
    made = lfbench_command("plan-study", "--scores", "truth.csv", "--simulate", "votes", "--json", cwd=folder)
    votes = json.loads(made.stdout)["files"]
    printed = lfbench_command("scale", *votes, "--stimuli", "truth.csv", "--out", "out", cwd=folder).stdout
    (folder / "printed").write_text(printed)
    return folder


def test_the_command_writes_what_the_library_gives(folder):
    votes = [folder / "votes" / f"simulated-{kind}.csv" for kind in ("ratings", "pairs")]
    files = {path.name: path.read_bytes() for path in (folder / "out").iterdir()}
    assert files == scale_files(votes, ScaleOptions(), folder / "truth.csv")
    assert Scale.model_validate_json(files["scale.json"]).format_version == 1
    assert files["scores.csv"].startswith(b"scene,stimulus,score,ci_low,ci_high,")


def test_every_output_says_that_the_votes_are_simulated(folder):
    tables = list((folder / "out").glob("*.csv"))
    assert len(tables) == 5
    for row in (row for path in tables for row in csv_rows(path)):
        assert row["votes"] == "simulated"
        assert not any(cell.startswith(("=", "@")) for cell in row.values())
    for name in ("printed", "out/scale.json", "out/report.html"):
        assert "simulated and prove nothing about the metrics" in (folder / name).read_text()


def test_scores_alone_and_no_overwriting_of_other_files(tmp_path):
    text = "observer,scene,a,b,winner\n" + "".join(f"{n},s,reference,x,{'reference' if n else 'x'}\n" for n in range(4))
    (tmp_path / "votes.csv").write_text(text)
    (tmp_path / "report.html").write_text("a run's")
    done = lfbench_command("scale", "votes.csv", "--prior", "none", "--out", "scores.csv", "--json", cwd=tmp_path)
    row = csv_rows(tmp_path / "scores.csv")[1]
    assert float(row["score"]) == json.loads(done.stdout)["scores"][1]["score"] == pytest.approx(-1, abs=1e-5)
    assert "votes" not in row
    assert (
        "an input table" in lfbench_command("scale", "votes.csv", "--out", "votes.csv", status=2, cwd=tmp_path).stderr
    )
    assert "its own folder" in lfbench_command("scale", "votes.csv", "--out", ".", status=2, cwd=tmp_path).stderr
    assert [(tmp_path / name).read_text() for name in ("votes.csv", "report.html")] == [text, "a run's"]


def test_a_labs_own_table_is_not_deleted_as_stale(tmp_path):
    (tmp_path / "votes.csv").write_text("observer,a,b,winner\n1,x,y,x\n2,x,y,y\n")
    (tmp_path / "mos.csv").write_text("the lab's")
    assert "mos.csv: would be" in lfbench_command("scale", "votes.csv", "--out", ".", status=2, cwd=tmp_path).stderr


def test_planning_prints_three_designs():
    printed = lfbench_command("plan-study", "--scenes", 2, "--stimuli", 5, "--width", 2, "--cap", 4).stdout
    assert all(words in printed for words in ("hybrid", "ratings alone", "full pair comparison", "simulated"))


@pytest.mark.browser
def test_the_report_draws_the_scores_offline_and_keeps_names_as_text(browser, folder):
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto((folder / "out/report.html").as_uri())
    page.wait_for_selector("body[data-drawn]")
    scale, curves = (page.locator(f"#{name} > div").evaluate("chart => chart.data") for name in ("scales", "curves"))
    scores = {row["stimulus"]: float(row["score"]) for row in csv_rows(folder / "out/scores.csv")}
    assert sorted(x for trace in scale for x in trace["x"]) == sorted(scores.values())
    assert (curves[1]["x"], curves[1]["y"]) == ([0.1, 0.2, 0.4], [scores[f"coding-{n}"] for n in (2, 1, 0)])
    assert page.locator("#scales .gtitle").text_content() == f"{SCENE} (simulated votes)"
    assert SCENE in page.inner_text("#scores")
    assert page.locator("#diagnostics > div").count() == 2
    assert faults == []
