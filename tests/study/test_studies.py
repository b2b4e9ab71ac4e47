import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import httpx
import numpy as np
import pytest

from command import csv_rows, lfbench_command
from deployment import Deployment
from lfbench import InputError
from lfbench.api.analyses import AnalysisOptions
from lfbench.api.client import RefusedError
from lfbench.api.studies import RunStudyRequest, StudyDesign
from lfbench.api.study_client import StudyClient
from lfbench.subjective.options import ScaleOptions
from lfbench.subjective.reading import read_votes
from lfbench_gateway.studies.plan import plan_study
from servers import Postgres, wait_until
from study.scripted import MARKUP, ORDER, HttpObserver, exported, links


def planned(run, results=None, **design):
    return plan_study(StudyDesign.model_validate(design), results or run.results)[0]


def resized(run, **geometry):
    scenes = [s.model_copy(update={"geometry": replace(s.geometry.as_dense(), **geometry)}) for s in run.results.scenes]
    return run.results.model_copy(update={"scenes": scenes})


def test_the_outline_counts_trials_and_minutes(run):
    """Two scenes of four stimuli and a reference; three training trials and three repeats; 10 s a trial."""
    assert planned(run, method="dscs").outline.trials == 16
    assert planned(run, method="pairs").outline.trials == 2 * 10 + 6
    assert planned(run, method="pairs", max_pairs=12).outline.minutes == 3
    assert planned(run, method="dscs", training_scene="hills").outline.trials == 11


def test_what_a_browser_cannot_hold_is_refused_with_a_crop_that_it_can(run):
    grid = {"rows": 13, "columns": 13, "row_positions": (), "column_positions": ()}
    assert planned(run, resized(run, **grid, width=625, height=434)).outline.trial_bytes == 2 * 169 * 625 * 434 * 3
    large = resized(run, **grid, width=1920, height=1080)
    with pytest.raises(InputError, match=r"2,005 MiB.*--crop 970x545 fits"):
        planned(run, large)
    assert planned(run, large, crop="970x545").outline.trial_bytes <= 2**29


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"scenes": ["hils"]}, "did you mean 'hills'"),
        ({"conditions": "y"}, "unknown condition 'y'"),
        ({"scenes": {"hills": {"stimuli": ["x-qp1"]}}}, "unknown stimulus"),
        ({"crop": "60x40"}, "design.crop: .* reaches outside views of 50x40"),
        ({"views": "3x3"}, "design.views: hills"),
        ({"scenes": ["hills"], "training_scene": "hills"}, "no finished stimulus is left"),
        (
            {"method": "pairs", "hidden_references": False, "scenes": {"hills": {"stimuli": "x-qp12"}}},
            "nothing to pair",
        ),
    ],
)
def test_a_design_that_cannot_run_is_refused(lab, run, design, message):
    with pytest.raises(RefusedError, match=message):
        run.study(lab.lab, **design)


def test_the_sweep_and_the_crop_are_those_asked_for_and_deeper_views_are_rounded(lab, run):
    design = {"scenes": {MARKUP: {"crop": "20x10+5+7"}}, "views": "3x2", "scan": "raster", "training": 1}
    observer = HttpObserver(links(lab.lab, run.study(lab.lab, **design))[0])
    frames = observer.frames(observer.sitting()["trials"][0])
    views = [(row, column) for row in range(3) for column in range(2)]
    expected = [[run.views[MARKUP, name, *view][7:17, 5:25] for name in ("reference", "x-qp30")] for view in views]
    np.testing.assert_array_equal(frames, expected)


def test_stage_two_comes_from_each_observers_own_ratings(lab, run):
    study = run.study(lab.lab, scenes=["hills"], pair_categories=["much WORSE"], training=0, repeats=2)
    disliked = [ORDER[1:4], ORDER[3:], []]
    for link, names in zip(links(lab.lab, study, 3), disliked, strict=True):
        HttpObserver(link).finish(run, lambda task, _, right, names=names: 3 * (task == "rating" and right in names))
    votes = exported(lab, study)
    for progress, names in zip(lab.lab.observers(study), disliked, strict=True):
        pairs = [sorted([v["a"], v["b"]]) for v in votes if v["observer"] == progress.observer and v["winner"]]
        assert sorted(pairs) == sorted(map(sorted, combinations(names, 2)))
        assert (progress.state, progress.references_passed.count, progress.repeats_agreed.count) == ("finished", 1, 2)
    orders = {str([v["stimulus"] for v in votes if v["observer"] == o.observer][:7]) for o in lab.lab.observers(study)}
    assert len(orders) == 3


@pytest.mark.parametrize(
    ("design", "ratings", "pairs"),
    [
        ({"method": "dscs"}, 10, 0),
        ({"method": "dsis"}, 10, 0),
        ({"method": "pairs", "max_pairs": 8}, 0, 8 + 3),
        ({"max_pairs": 3}, 10, 3),
    ],
)
def test_every_method_exports_what_the_scale_reads(lab, run, tmp_path, design, ratings, pairs):
    study = run.study(lab.lab, **design)
    HttpObserver(links(lab.lab, study, lab="@cohort")[0]).finish(run)
    lab.lab.download_votes(study, tmp_path / "votes.csv")
    votes = read_votes([tmp_path / "votes.csv"], ScaleOptions())
    assert (len(votes.ratings), len(votes.pairs)) == (ratings, pairs)
    assert {vote.scene for vote in [*votes.ratings, *votes.pairs]} == {"hills", MARKUP}
    assert {row["lab"] for row in csv_rows(tmp_path / "votes.csv")} == {"'@cohort"}


def test_a_hidden_reference_is_sent_like_any_stimulus(lab, run):
    observer = HttpObserver(links(lab.lab, run.study(lab.lab, scenes=["hills"], method="dscs", training=0))[0])
    looks = set()
    while trials := observer.sitting()["trials"]:
        number = trials[0].pop("number")
        response = observer.http.get(f"sitting/trials/{number}/frames")
        looks.add(str([trials[0] | {"position": 0}, dict(response.headers) | {"date": ""}, len(response.content)]))
        observer.vote(number, 0)
    assert len(looks) == 1
    assert "no-store" in looks.pop()


def test_a_link_opens_its_own_trials_and_nothing_else(lab, run):
    study = run.study(lab.lab)
    [link] = links(lab.lab, study)
    observer, proponent = HttpObserver(link), lab.http(lab.new_key())
    observer.sitting()
    view = f"fields/{run.results.scenes[0].digest}/views/0/0"
    for path in ("studies", f"studies/{study}/votes.csv", f"studies/{study}/results", view):
        assert (observer.http.get(path).status_code, proponent.get(f"/v1/{path}").status_code) == (401, 403)
    assert lab.http().post("/v1/sitting").status_code == 401
    assert [observer.http.get(f"sitting/trials/{n}/frames").status_code for n in (1, 2, 3)] == [200, 200, 409]
    assert [observer.vote(2, 0).status_code, observer.vote(1, 4).status_code] == [409, 422]
    secret = link.partition("#")[2].encode()
    assert not any(secret in path.read_bytes() for path in lab.folder.rglob("gateway*") if path.is_file())

    observer.vote(1, 0)
    again = HttpObserver(lab.lab.address(lab.lab.reissue_link(study, next(lab.lab.observers(study)).observer)))
    assert observer.http.post("sitting").status_code == 401
    assert again.sitting()["trials"][0]["number"] == 2
    assert "script-src 'self'" in httpx.get(link).headers["Content-Security-Policy"]


def test_a_closed_study_takes_no_votes_until_it_is_opened_again(lab, run):
    study = run.study(lab.lab, training=0)
    observer = HttpObserver(links(lab.lab, study)[0])
    observer.sitting()
    with pytest.raises(RefusedError, match="nobody has voted"):
        lab.lab.close_study(study, AnalysisOptions())
    observer.vote(1, 0)
    with pytest.raises(RefusedError, match="close it and export"):
        lab.lab.delete_study(study)
    lab.lab.close_study(study, AnalysisOptions(scale={"resamples": 0}))
    assert (observer.sitting()["state"], observer.vote(2, 0).status_code) == ("closed", 409)
    lab.lab.reopen_study(study)
    assert observer.vote(2, 0).json()["trials"][0]["number"] == 3


def assert_racing_votes_count_once(lab, run):
    study = run.study(lab.lab, scenes=["hills"], training=0, repeats=0)
    observer = HttpObserver(links(lab.lab, study)[0])
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(lambda _: str(observer.sitting()), range(4)))) == 1
        for number in range(1, 6):
            assert len({r.raise_for_status().text for r in threads.map(observer.vote, [number] * 4, [1] * 4)}) == 1
    observer.vote(1, 3)
    assert [vote["rating"] for vote in exported(lab, study)] == ["Slightly worse"] * 5
    assert next(lab.lab.observers(study)).trials == 5 + 10


def test_racing_votes_count_once(lab, run):
    assert_racing_votes_count_once(lab, run)


@pytest.fixture(scope="module")
def empty_lab(tmp_path_factory):
    postgres = Postgres().start().ready()
    try:
        with Deployment(tmp_path_factory.mktemp("empty"), {"LFBENCH_DATABASE_URL": postgres.new_database()}) as lab:
            lab.lab = StudyClient(lab.url, lab.key)
            yield lab
    finally:
        postgres.remove()


def test_a_run_is_uploaded_checked_resumed_and_freed_on_postgresql(empty_lab, run, tmp_path):
    lab = empty_lab
    environment = os.environ | {"LFBENCH_URL": lab.url, "LFBENCH_API_KEY": lab.key}
    waiting = lab.lab.create_study(RunStudyRequest(results=run.results))
    first, second, *_ = waiting.missing
    for file, message in (("store/fields/" + second, "not those that the results name"), ("bd.csv", "not a whole")):
        with pytest.raises(RefusedError, match=message):
            lab.lab.upload_field(waiting.id, first, run.folder / file)
    assert not any(name.startswith("fields/") for name in lab.stored())

    shutil.copy(run.folder / "results.json", tmp_path)
    assert "give --store" in lfbench_command("studies", "create", tmp_path, status=2, env=environment).stderr
    made = lfbench_command("studies", "create", tmp_path, "--store", run.folder / "store", env=environment)
    assert made.stdout.strip() == waiting.id
    issued = lfbench_command("studies", "links", waiting.id, "--lab", "a", "--count", 2, "--json", env=environment)
    for link in json.loads(issued.stdout):
        HttpObserver(link["url"]).finish(run)
    assert lfbench_command("studies", "status", waiting.id, env=environment).stdout.count("finished") == 2
    lfbench_command("studies", "close", waiting.id, "--out", tmp_path, env=environment)
    assert {row["metric"] for row in csv_rows(tmp_path / "evaluation/evaluation.csv")} == {"psnr-y", "ssim"}
    assert len(csv_rows(tmp_path / "votes.csv")) == 2 * (3 + 10 + 3 + 1 + 4)

    lab.lab.delete_study(waiting.id)
    wait_until(lambda: not any(name.startswith(("fields/", "results/")) for name in lab.stored()))
    assert_racing_votes_count_once(lab, run)
