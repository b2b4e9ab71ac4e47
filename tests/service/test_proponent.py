"""A lab and a proponent at work, by the command, with packages run in the sandbox of real workers."""

import json
import os
import shutil
import socket

import psutil
import pytest

from command import csv_rows, lfbench_command
from deployment import Deployment, ended, lab_settings, scores, submit
from lfbench.api.client import Client, RefusedError
from lfbench.report.outputs import OUTPUTS
from lfbench_encoder.sandbox import sandbox_problem
from servers import Redis, free_port, wait_until

LADDER = [0.1, 0.2, 0.4, 0.8]
PROTOCOL = f"""\
name: call
scenes: [a]
bpp: {LADDER}
anchors:
  x265: {{codec: x265}}
metrics: [psnr-y, ssim]
"""


@pytest.fixture(scope="module")
def lab(minio, postgres, scene, tmp_path_factory):
    if problem := sandbox_problem():
        pytest.skip(problem)
    folder = tmp_path_factory.mktemp("lab")
    redis = Redis(folder).start().ready()
    with Deployment(folder, lab_settings(redis, minio, postgres)) as lab:
        for service in ("encoder", "interpolator", "scorer"):
            lab.start_worker(service)
        (folder / "protocol.yaml").write_text(PROTOCOL)
        command(lab, lab.key, "scenes", "upload", "a", scene)
        command(lab, lab.key, "scenes", "upload", "secret", scene, "--hidden", "--window", "64x48")
        command(lab, lab.key, "protocols", "create", folder / "protocol.yaml")
        lab.define(name="blind", scenes=["secret"], bpp=[0.5], anchors={"x265": {"codec": "x265"}})
        lab.define(name="quick", scenes=["a"], bpp=[0.4], anchors={"x265": {"codec": "x265"}})
        yield lab
    redis.stop()


@pytest.fixture(scope="module")
def entered(lab, pytestconfig):
    """The example codec, submitted by a proponent."""
    key = command(lab, lab.key, "keys", "create", "Acme").stdout.strip()
    shutil.copytree(pytestconfig.rootpath / "examples/codec", lab.folder / "my-codec")
    (lab.folder / "entry.yaml").write_text("protocol: call\nconditions:\n  mine: {package: my-codec}\n")
    done = command(lab, key, "submit", lab.folder / "entry.yaml", "--out", lab.folder / "out", "--json")
    return key, json.loads(done.stdout)["id"]


def command(lab, key, *arguments, status=0):
    environment = os.environ | {"LFBENCH_URL": lab.url, "LFBENCH_API_KEY": key}
    return lfbench_command(*arguments, status=status, env=environment)


def package(folder, encoder):
    """One whose encoder is the given Python, and whose decoder is never reached."""
    (folder / "code.py").write_text(encoder)
    manifest = {
        "name": "test",
        "encode": "python {package}/code.py {input} {bitstream} {quality}",
        "decode": "python {package}/code.py {bitstream} {output}",
        "quality": {"finest": 1, "coarsest": 9},
    }
    (folder / "codec.yaml").write_text(json.dumps(manifest))
    return folder


def board(lab, key, protocol="call"):
    return json.loads(command(lab, key, "leaderboard", protocol, "--json").stdout)["entries"]


def test_a_package_scores_as_it_does_at_home(lab, entered, local_scores):
    key, submission = entered
    assert {path.name for path in (lab.folder / "out").iterdir()} == set(OUTPUTS)
    local = local_scores({"mine": {"package": str(lab.folder / "my-codec"), "bpp": LADDER}})
    for place, (bpp, values) in local.items():
        assert scores(lab.lab.results(submission))[place] == (bpp, {name: values[name] for name in ("psnr-y", "ssim")})
    assert "mine-bpp0.4" in command(lab, key, "results", submission).stdout
    assert "finished" in command(lab, key, "status", submission).stdout
    (job, *_) = json.loads(command(lab, key, "status", submission, "--jobs", "--json").stdout)
    assert "started on encoder@" in command(lab, key, "status", submission, "--log", job["key"]).stdout


def test_results_are_private_until_their_owner_publishes_them(lab, entered):
    key, submission = entered
    rival = lab.new_key("rival")
    assert board(lab, rival) == []
    assert "only its owner" in command(lab, lab.key, "publish", submission, status=2).stderr
    command(lab, key, "publish", submission)
    (entry,) = board(lab, rival)
    assert (entry["rank"], entry["owner"], entry["verified"]) == (1, "Acme", True)
    assert [row["bd_rate"] for row in entry["by_scene"]] == [
        float(row["bd_rate"]) for row in csv_rows(lab.folder / "out/bd.csv")
    ]
    assert min(entry["encode_seconds"], entry["decode_seconds"]) > 0
    assert "no such submission" in command(lab, rival, "results", submission, status=2).stderr
    command(lab, key, "publish", submission, "--withdraw")
    assert board(lab, rival) == []
    assert "private" in command(lab, key, "leaderboard", "call", "--by-scene").stdout


def test_another_s_package_cannot_be_used_by_its_digest(lab, entered):
    (digest,) = (item["digest"] for item in json.loads(command(lab, entered[0], "packages", "list", "--json").stdout))
    with pytest.raises(RefusedError, match="you have no package"):
        submit(lab.proponent(), "call", theirs={"package": digest})


def test_views_that_come_ready_are_unverified_everywhere_and_barred_from_hidden_scenes(lab, scene, tmp_path):
    client, before = lab.proponent(), lab.stored()
    shutil.copytree(scene, tmp_path / "views")
    (tmp_path / "a.bin").write_bytes(bytes(9216))
    entry = {"scene": "a", "bpp": 0.4, "file": "a.bin", "views": "views"}
    (tmp_path / "codec.yaml").write_text(json.dumps({"name": "claimed", "bitstreams": [entry]}))
    digest = client.upload_package(tmp_path).digest
    its_objects = lab.stored() - before
    with pytest.raises(RefusedError, match=r"conditions\.c: the scene secret is hidden"):
        submit(client, "blind", c={"package": digest})
    with pytest.raises(RefusedError, match=r"conditions\.c: the package has no bitstream"):
        submit(client, "call", c={"package": digest})
    submission = submit(client, "quick", c={"package": digest})
    client.delete_package(digest)
    assert ended(client, submission).state == "finished"
    row = client.results(submission).stimuli[-1]
    assert (row.verified, row.bpp) == (False, 8 * 9216 / (15 * 96 * 128))
    assert [(entry.verified, entry.rank) for entry in client.leaderboard("quick").entries] == [(False, None)]
    client.delete(submission)
    wait_until(lambda: not its_objects & lab.stored())


def test_what_a_codec_prints_on_a_hidden_scene_reaches_the_lab_alone(lab, tmp_path):
    key = lab.new_key()
    package(tmp_path, "print('glimpse' + 'd'); raise SystemExit(77)")
    (tmp_path / "entry.yaml").write_text("protocol: blind\nconditions:\n  c: {package: .}\n")
    done = command(lab, key, "submit", tmp_path / "entry.yaml", "--wait", "--json", status=1)
    submission = json.loads(done.stdout)["id"]
    (job,) = (job for job in lab.lab.jobs(submission) if job.state == "failed")
    assert "glimpsed" in lab.lab.job_log(submission, job.key)
    (job,) = (job for job in Client(lab.url, key).jobs(submission) if job.state == "failed")
    for path in ("", "/jobs", f"/jobs/{job.key}/log", "/results", *(f"/results/{name}" for name in OUTPUTS)):
        response = lab.http(key).get(f"/v1/submissions/{submission}{path}")
        assert response.is_success
        assert "glimpsed" not in response.text


def test_a_worker_confines_uploaded_code(lab, tmp_path):
    client = lab.proponent()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        probe = f"""\
import os, socket
print("settings:", [name for name in os.environ if name.startswith("LFBENCH")])
print("home:", os.path.exists({str(lab.folder)!r}))
print("connected:", socket.socket().connect_ex({listener.getsockname()!r}) == 0)
raise SystemExit(1)
"""
        submission = submit(client, "quick", c={"package": client.upload_package(package(tmp_path, probe)).digest})
        assert ended(client, submission).state == "failed"
    assert "settings: []\nhome: False\nconnected: False" in client.results(submission).stimuli[-1].failure.log


def test_cancel_stops_the_codec_s_own_process(lab, tmp_path):
    client = lab.proponent()
    digest = client.upload_package(package(tmp_path, "import time; time.sleep(100)")).digest
    submission = submit(client, "quick", c={"package": digest})
    worker = psutil.Process(lab.workers[0].process.pid)
    codecs = wait_until(
        lambda: [child for child in worker.children(recursive=True) if "/package/code.py" in child.cmdline()[:2]],
        tolerated=psutil.Error,
    )
    client.cancel(submission)
    assert all(codec.status() == psutil.STATUS_ZOMBIE for codec in psutil.wait_procs(codecs, timeout=20)[1])


def test_a_faulty_package_is_refused_with_the_cause(lab, tmp_path):
    (tmp_path / "notes.txt").write_text("no manifest")
    with pytest.raises(RefusedError, match=r"there is no codec\.yaml"):
        lab.proponent().upload_package(tmp_path)


def test_a_wrong_key_or_address_gets_one_message(lab):
    assert "unknown or revoked" in command(lab, "lfb_wrong", "status", status=2).stderr
    assert "LFBENCH_API_KEY" in command(lab, "", "status", status=2).stderr
    unserved = f"http://127.0.0.1:{free_port()}"
    assert "no answer" in command(lab, lab.key, "status", "--url", unserved, status=1).stderr
