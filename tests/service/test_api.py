"""The API over HTTP, on a gateway that needs no other server, with each database."""

import io
import json
import re
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
import numpy as np
import psutil
import pytest
from sqlalchemy import select, update

import lfbench
from deployment import Deployment, ended, job_processes, scores, submit
from lfbench.api.client import Client, RefusedError
from lfbench.lightfield.generated import generate_scene
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.tables import BatchRow, SubmissionRow
from servers import wait_until

ANCHOR = {"codec": "x265", "qp": [22, 27, 32, 37]}
SPARSE = {**ANCHOR, "step": 2}
FRESH = count(30)
LIMITS = {
    "LFBENCH_MAX_UPLOAD_BYTES": "3000000",
    "LFBENCH_MAX_UNPACKED_BYTES": "5000000",
    "LFBENCH_MAX_UPLOAD_FILES": "100",
    "LFBENCH_MAX_STIMULI": "60",
}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def lab(request, scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    settings = dict(LIMITS)
    if request.param == "postgresql":
        settings["LFBENCH_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    lfbench.write(generate_scene(2, grid=(1, 5), size=(64, 80), bit_depth=10), folder / "unseen.npy")
    with Deployment(folder, settings) as lab:
        lab.lab.upload_scene("a", scene)
        lab.lab.upload_scene("secret", folder / "unseen.npy", hidden=True)
        lab.define(name="open", scenes=["a"], anchors={"anchor": ANCHOR})
        lab.define(
            name="blind", scenes=["a", "secret"], bpp=[0.4], tolerance=0.05, anchors={"anchor": {"codec": "x265"}}
        )
        yield lab


@pytest.fixture(scope="module")
def first(lab):
    client = lab.proponent("first")
    submission = submit(client, "open", sparse=SPARSE)
    assert client.wait(submission).state == "finished"
    return client, submission


@pytest.fixture
def stalled(lab, first):
    """While this lasts, no job ends."""
    wait_until(lambda: all(submission.state != "running" for submission in lab.lab.submissions()))
    ended(lab.lab, submit(lab.lab, "open", warm={"codec": "x265", "crf": [next(FRESH), next(FRESH)]}))
    processes = job_processes(lab.gateway)
    for process in processes:
        process.suspend()
    yield
    for process in processes:
        with suppress(psutil.Error):
            process.resume()


def refusal(call):
    with pytest.raises(RefusedError) as caught:
        call()
    return caught.value.problem


def problem_of(response, status):
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json"), (
        response.text
    )
    assert response.json()["status"] == status
    return response.json()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def test_a_submission_scores_as_a_local_run_does(first, local_scores, tmp_path):
    client, submission = first
    assert scores(client.results(submission)) == local_scores({"anchor": ANCHOR, "sparse": SPARSE})
    assert {name: stage.finished for name, stage in client.status(submission).stages.items()} == {
        "encode": 8,
        "decode": 8,
        "interpolate": 4,
        "score": 8,
    }
    client.download_result(submission, "report.html", tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().count('alt="Error map') == 8


def test_every_v1_route_needs_a_key(lab):
    document = httpx.get(f"{lab.url}/openapi.json").json()
    routes = [(method, path) for path, methods in document["paths"].items() for method in methods if "/v1/" in path]
    assert len(routes) > 20
    for method, path in routes:
        for headers in ({}, {"Authorization": "Bearer lfb_wrong"}):
            response = httpx.request(method, lab.url + re.sub(r"\{\w+\}", "1", path), headers=headers)
            problem_of(response, 401)
    assert all(httpx.get(lab.url + path).is_success for path in ("/healthz", "/readyz", "/metrics"))


def test_keys_are_kept_as_hashes_and_stop_working_when_revoked(lab):
    secret = lab.new_key("brief")
    client = Client(lab.url, secret)
    assert list(client.submissions()) == []
    lab.lab.revoke_key(next(key.id for key in list(lab.lab.keys()) if key.name == "brief"))
    assert refusal(lambda: list(client.submissions())).status == 401
    assert not any(secret.encode() in path.read_bytes() for path in lab.folder.rglob("gateway*") if path.is_file())
    assert refusal(lambda: lab.lab.revoke_key(1)).status == 409


def test_a_proponent_cannot_do_the_lab_s_work(lab):
    http = lab.http(lab.new_key())
    for route in (
        "POST keys",
        "GET keys",
        "DELETE keys/1",
        "POST scenes",
        "DELETE scenes/a",
        "POST protocols",
        "DELETE protocols/open",
    ):
        method, path = route.split()
        problem_of(http.request(method, f"/v1/{path}"), 403)


def test_another_s_submission_does_not_exist(lab, first):
    owner, submission = first
    http, job = lab.http(lab.new_key("rival")), next(owner.jobs(submission)).key
    routes = ("GET ", "GET /jobs", f"GET /jobs/{job}/log", "GET /results", "GET /results/bd.csv")
    for route in (*routes, "POST /cancel", "POST /retry", "PUT /publication", "DELETE /publication", "DELETE "):
        method, path = route.split(" ")
        problem_of(http.request(method, f"/v1/submissions/{submission}{path}"), 404)
    assert http.get("/v1/submissions").json()["total"] == 0
    assert lab.lab.status(submission).owner == "first"


def test_a_hidden_scene_gives_numbers_and_no_pixels(lab, scene, tmp_path):
    key = lab.new_key()
    client = Client(lab.url, key)
    submission = submit(client, "blind", spiral={"codec": "x265", "scan": "spiral"})
    ended(client, submission)
    rows = [row for row in client.results(submission).stimuli if row.scene == "secret"]
    assert [row.bpp for row in rows] == pytest.approx([0.4, 0.4], rel=0.05)
    mine, whole = (lab.http(who).get(f"/v1/submissions/{submission}/results/report.html").text for who in (key, None))
    images = [set(re.findall(r'<img [^>]*src="([^"]+)"', page)) for page in (mine, whole)]
    assert [len(found) for found in images] == [6, 12]
    assert "secret, view at" not in mine
    shown, true = (next(job for job in who.jobs(submission) if job.scene == "secret") for who in (client, lab.lab))
    assert shown.key != true.key
    assert "started" in lab.lab.job_log(submission, true.key)
    assert "started" not in client.job_log(submission, shown.key)
    assert {(row.digest, row.encoding.sha256, row.scores["ssim"].per_view) for row in rows} == {(None, "", None)}
    assert refusal(lambda: client.download_scene("secret", tmp_path / "secret.zip")).status == 403
    client.download_scene("a", tmp_path / "a.zip")
    assert np.array_equal(lfbench.read(tmp_path / "a.zip").views, lfbench.read(scene).views)


def test_a_retried_request_is_one_submission(lab):
    http = lab.http(lab.new_key())
    body, headers = {"protocol": "open", "conditions": {"same": ANCHOR}}, {"Idempotency-Key": "once"}
    with ThreadPoolExecutor(4) as pool:
        responses = list(pool.map(lambda _: http.post("/v1/submissions", json=body, headers=headers), range(4)))
    assert {response.status_code for response in responses} == {202}
    (location,) = {response.headers["Location"] for response in responses}
    assert http.get(location).json()["id"] == responses[0].json()["id"]
    assert http.get("/v1/submissions").json()["total"] == 1
    other = http.post("/v1/submissions", json=body | {"name": "another"}, headers=headers)
    assert problem_of(other, 422)["errors"][0]["field"] == "Idempotency-Key"


@pytest.mark.parametrize(
    ("path", "message"),
    [("submissions/3f2a", "'3f2a' is not an id"), ("studies/Pilot", "not an id"), ("scenes/a b", "not a name")],
)
def test_a_mistyped_id_or_name_is_told_in_words(lab, path, message):
    assert message in problem_of(lab.http().get(f"/v1/{path}"), 422)["detail"]


def test_status_has_an_etag_and_a_long_poll_ends_at_a_change(lab, stalled):
    http = lab.http()
    submission = submit(lab.lab, "open", slow={"codec": "x265", "qp": 11})
    wait_until(lambda: lab.lab.status(submission).stages["encode"].running_jobs)
    path = f"/v1/submissions/{submission}"
    headers = {"If-None-Match": http.get(path).headers["ETag"]}
    assert http.get(path, headers=headers, params={"wait": 0.3}).status_code == 304
    assert next(lab.lab.watch(submission)).state == "running"
    partial = lab.lab.results(submission)
    assert [bool(row.scores) for row in partial.stimuli] == [True] * 4 + [False]
    assert "1 of 5 stimuli are not finished" in partial.notes[0]
    with ThreadPoolExecutor(1) as pool:
        poll = pool.submit(http.get, path, headers=headers, params={"wait": 60})
        lab.lab.cancel(submission)
        assert poll.result(timeout=20).json()["state"] == "cancelled"


def test_the_quota_counts_running_submissions(lab, stalled):
    client = lab.proponent(max_open=1)
    submission = submit(client, "open", slow={"codec": "x265", "qp": 12})
    assert refusal(lambda: submit(client, "open", more=ANCHOR)).status == 429
    client.cancel(submission)
    other = submit(client, "open", slow={"codec": "x265", "qp": 13})
    assert refusal(lambda: client.retry(submission)).status == 429
    client.delete(other)


def test_delete_frees_what_nothing_else_uses(lab, first):
    client, kept = first
    wait_until(lambda: all(submission.state != "running" for submission in lab.lab.submissions()))
    own = {"codec": "x265", "qp": 44, "step": 2}
    one, two = (submit(client, "open", own=own) for _ in range(2))
    results = scores(ended(client, one) and ended(client, two) and client.results(two))
    made = {f"records/{job.key}" for submission in (one, two) for job in client.jobs(submission)}
    made.add(f"fields/{client.results(one).stimuli[-1].digest}")
    client.delete(one)
    wait_until(lambda: f"results/{one}" not in lab.stored())
    assert made <= lab.stored()
    assert scores(client.results(two)) == results
    client.delete(two)
    wait_until(lambda: not made & lab.stored())
    assert refusal(lambda: client.status(two)).status == 404
    assert {f"fields/{row.digest}" for row in client.results(kept).stimuli} <= lab.stored()


def test_scenes_and_protocols_are_frozen_while_used(lab, scene, first):
    assert refusal(lambda: lab.lab.upload_scene("a", scene)).status == 409
    assert refusal(lambda: lab.define(name="open", scenes=["a"], anchors={"anchor": ANCHOR})).status == 409
    assert refusal(lambda: lab.lab.delete_scene("a")).status == 409
    assert refusal(lambda: lab.lab.delete_protocol("open")).status == 409
    part = lab.lab.upload_scene("part", scene, views="1x3", window="20x10")
    assert part.geometry.shape == (1, 3, 10, 20)
    lab.lab.delete_scene("part")
    wait_until(lambda: f"fields/{part.digest}" not in lab.stored())


def test_lists_come_in_pages(lab):
    page = lab.http().get("/v1/scenes", params={"limit": 1}).json()
    assert ([scene["name"] for scene in page["items"]], page["total"], page["next_offset"]) == (["a"], 2, 1)
    assert lab.http().get("/v1/scenes", params={"offset": 1}).json()["next_offset"] is None


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"protocol": "absent"}, "protocol"),
        ({"conditions": {}}, "conditions"),
        ({"conditions": {"c": {"codec": "x266"}}}, "conditions.c"),
        ({"conditions": {"c": {"codec": "x265", "qp": 99}}}, "conditions.c"),
        ({"conditions": {"c": {"codec": "x265"}}}, "conditions.c"),
        ({"conditions": {"c": {**ANCHOR, "step": 0}}}, "conditions.c.step"),
        ({"conditions": {"c": {**ANCHOR, "scenes": ["secret"]}}}, "conditions.c"),
        ({"conditions": {"c": {**ANCHOR, "tolerance": 0.5}}}, "conditions.c"),
        ({"conditions": {"c": {"package": "/etc", "bpp": 1}}}, "conditions.c.package"),
        ({"conditions": {"anchor": ANCHOR}}, "conditions.anchor"),
        ({"conditions": {name: {"codec": "x265", "qp": list(range(40))} for name in "ab"}}, "conditions"),
        ({"name": "a\0b"}, "name"),
        ({"\ud800": 1}, None),
    ],
)
def test_a_bad_submission_names_its_field(lab, change, field):
    body = json.dumps({"protocol": "open", "conditions": {"c": ANCHOR}} | change)
    response = lab.http().post("/v1/submissions", content=body, headers={"Content-Type": "application/json"})
    assert field in (None, problem_of(response, 422)["errors"][0]["field"])


@pytest.mark.parametrize(
    ("query", "content", "status", "message"),
    [
        ({}, lambda: b"not a zip", 422, "upload.zip: is truncated"),
        ({}, lambda: bytes(3_000_001), 413, "limit of 3,000,000 bytes"),
        ({}, lambda: (bytes(100_000) for _ in range(31)), 413, "limit of 3,000,000 bytes"),
        ({}, lambda: zipped({"a.npy": bytes(5_000_001)}), 422, "bytes unpacked"),
        ({}, lambda: zipped({f"{number}.png": b"" for number in range(101)}), 422, "101 files"),
        ({"views": "nine"}, lambda: b"", 422, "ROWSxCOLUMNS"),
        ({"confidence": "/some/file.npy"}, lambda: b"", 422, "confidence"),
        ({"name": "../up"}, lambda: b"", 422, "name"),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(lab, query, content, status, message):
    response = lab.http().post("/v1/scenes", params={"name": "bad"} | query, content=content())
    assert message in problem_of(response, status)["detail"]
    assert str(lab.folder) not in response.text
    assert not list(lab.folder.glob("gateway/store/scratch/*/upload*"))


def test_a_huge_document_is_refused_without_a_key(lab):
    problem_of(httpx.post(f"{lab.url}/v1/submissions", json={"name": "x" * 2**20}), 413)


def test_results_and_running_work_outlast_a_restart(lab, first, local_scores, stalled):
    client, done = first
    before, late = client.results(done), {"codec": "x265", "qp": 15}
    submission = submit(client, "open", late=late)
    wait_until(lambda: client.status(submission).stages["encode"].running_jobs)
    lab.gateway.stop(signal.SIGTERM)
    lab.gateway.start().ready()
    assert ended(client, submission).state == "finished"
    assert scores(client.results(submission)) == local_scores({"anchor": ANCHOR, "late": late})
    assert client.results(done) == before


def test_only_entries_that_keep_to_the_protocol_s_rates_are_ranked(lab):
    lab.define(name="ranked", scenes=["a"], bpp=[0.2, 0.4, 0.8], tolerance=0.05, anchors={"anchor": {"codec": "x265"}})
    conditions = {"worse": {"preset": "ultrafast"}, "better": {"preset": "slow"}, "picked": {"bpp": [0.2, 0.4]}}
    ended(
        lab.lab, submit(lab.lab, "ranked", **{name: {"codec": "x265", **entry} for name, entry in conditions.items()})
    )
    entries = lab.lab.leaderboard("ranked").entries
    assert [(entry.condition, entry.rank) for entry in entries] == [("better", 1), ("worse", 2), ("picked", None)]


def test_a_submission_whose_codec_has_gone_fails_alone_and_can_be_deleted(lab, first):
    submission = submit(lab.lab, "open", gone={"codec": "x265", "qp": 50})
    ended(lab.lab, submission)
    url = lab.settings.get("LFBENCH_DATABASE_URL", f"sqlite:///{lab.folder}/gateway/gateway.db")
    with Database(url).writing() as session:
        session.execute(update(SubmissionRow).filter_by(public_id=submission).values(state="cancelled"))
        batch = session.scalars(select(BatchRow).join(SubmissionRow).filter_by(public_id=submission)).one()
        batch.batch = json.loads(json.dumps(batch.batch).replace('"x265"', '"removed"'))
    lab.lab.retry(submission)
    assert "unknown codec 'removed'" in ended(lab.lab, submission).fault
    assert refusal(lambda: lab.lab.results(submission)).status == 409
    assert ended(lab.lab, submit(lab.lab, "open", next={"codec": "x265", "qp": 51})).state == "finished"
    lab.lab.delete(submission)
    wait_until(lambda: f"results/{submission}" not in lab.stored())
