"""Scaling and evaluation on a real scaler."""

import json
import os

import pytest

from command import csv_rows, lfbench_command
from deployment import Deployment, lab_settings
from lfbench.api.analyses import AnalysisRequest
from lfbench.api.client import RefusedError
from lfbench.subjective.simulation import random_truth, simulate_votes, simulated_tables
from servers import Redis, wait_until

PAIRS = b"observer,scene,a,b,winner\n" + b"".join(
    b"%d,s,reference,x,%s\n" % (number, b"reference" if number % 4 else b"x") for number in range(100)
)


@pytest.fixture(scope="module")
def lab(minio, postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    redis = Redis(folder).start().ready()
    with Deployment(folder, lab_settings(redis, minio, postgres)) as lab:
        lab.start_worker("scaler")
        yield lab
    redis.stop()


def analysed(client, *tables, **options):
    tables = [dict(zip(("role", "name", "content"), table, strict=True)) for table in tables]
    analysis = client.analyse(AnalysisRequest.model_validate({"tables": tables, **options}))
    return list(client.watch_analysis(analysis.id))[-1]


def test_three_votes_to_one_are_one_jod_by_plain_http(lab):
    with lab.http() as http:
        sent = http.post("/v1/analyses", files={"votes": ("v.csv", PAIRS)}, data={"scale": '{"prior": "none"}'})
        assert sent.status_code == 202
        wait_until(lambda: http.get(sent.headers["Location"]).json()["state"] == "finished")
        scale = http.get(f"{sent.headers['Location']}/files/scale/scale.json").json()
        assert http.get(f"{sent.headers['Location']}/files/scale/other.json").status_code == 404
    assert {row["stimulus"]: row["score"] for row in scale["scores"]} == pytest.approx(
        {"reference": 0, "x": -1}, abs=1e-4
    )


def test_the_service_gives_what_the_two_commands_give(lab, tmp_path):
    truth = random_truth(3, 8, 0)
    votes = simulated_tables(simulate_votes(truth, 8, 0))
    rows = (f"{scene},{name},{30 + score}\n" for scene, scores in truth.items() for name, score in scores.items())
    options = {"scale": {"resamples": 100}, "evaluation": {"resamples": 100}}
    files = {**votes, "metrics.csv": "scene,stimulus,psnr-y\n" + "".join(rows), "options.yaml": json.dumps(options)}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    lfbench_command("scale", *votes, "--resamples", 100, "--out", "scores.csv", cwd=tmp_path)
    lfbench_command("evaluate", "metrics.csv", "scores.csv", "--resamples", 100, "--out", "local", cwd=tmp_path)
    arguments = [*(f"--votes={name}" for name in votes), "--metrics=metrics.csv", "--options=options.yaml", "--out=lab"]
    environment = os.environ | {"LFBENCH_URL": lab.url, "LFBENCH_API_KEY": lab.new_key()}
    lfbench_command("analyses", "run", *arguments, cwd=tmp_path, env=environment)
    assert csv_rows(tmp_path / "lab/scale/scores.csv") == csv_rows(tmp_path / "scores.csv")
    assert csv_rows(tmp_path / "lab/evaluation/evaluation.csv") == csv_rows(tmp_path / "local/evaluation.csv")


def test_a_faulty_table_fails_by_its_senders_name_and_row(lab):
    analysis = analysed(lab.lab, ("votes", "Lab Ü.csv", b"observer,scene,stimulus,rating\n1,s,x,Same\n1,s,y,Grand\n"))
    assert analysis.state == "failed"
    assert analysis.cause.startswith("votes-1/Lab Ü.csv: line 3")


def test_the_scale_is_kept_when_the_metrics_do_not_join_it(lab):
    analysis = analysed(lab.lab, ("votes", "v.csv", PAIRS), ("metrics", "m.csv", b"scene,stimulus,ssim\nt,y,0.9\n"))
    assert analysis.state == "finished"
    assert "scale/scores.csv" in analysis.files
    assert "no stimulus with a score has metrics" in analysis.cause


@pytest.mark.parametrize(
    ("files", "data", "message"),
    [
        ({"metrics": ("m.csv", b"x")}, {}, "send either votes"),
        ({"votes": ("../v.csv", b"x")}, {}, "not the name of a file"),
        ({"votes": ("v.csv", b"x")}, {"scale": '{"resamples": 1000000}'}, "scale.resamples"),
        ({"votes": ("v.csv", b"x")}, {"scale": "prior=none"}, "JSON object"),
    ],
)
def test_an_incomplete_request_is_refused(lab, files, data, message):
    with lab.http() as http:
        answer = http.post("/v1/analyses", files=files, data=data)
    assert answer.status_code == 422
    assert message in answer.json()["detail"]


def test_only_its_sender_and_the_lab_see_it_and_deleting_frees_all_of_it(lab):
    before, sender, other = lab.stored(), lab.proponent(), lab.proponent()
    analysis = analysed(sender, ("votes", "own.csv", PAIRS + b"\n"))
    assert analysis.id in {row.id for row in lab.lab.analyses()}
    assert not list(other.analyses())
    with pytest.raises(RefusedError, match="no such analysis"):
        other.delete_analysis(analysis.id)
    assert len(lab.stored() - before) == 3
    sender.delete_analysis(analysis.id)
    wait_until(lambda: lab.stored() == before)
