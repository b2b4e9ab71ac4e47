"""`lfbench weights`, and what happens without weights or without the extra."""

import hashlib
import json
import os
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
import torch
from typer.testing import CliRunner

import lfbench
from command import lfbench_command
from lfbench import InputError, registry
from lfbench.lightfield.views import LazyViews
from lfbench.metrics import registry as metric_registry
from lfbench.metrics.learned.checkpoints import DISTS
from lfbench.networks.runtime import state_dict
from lfbench.networks.weights import Weights, locate
from lfbench.synthesis import registry as synthesiser_registry
from lfbench_cli.main import app
from patterns import stamped


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LFBENCH_WEIGHTS", str(tmp_path / "weights"))
    return tmp_path / "weights"


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A server on loopback, and registries whose only weights are its own. Yields its folder."""
    served = tmp_path / "served"
    served.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    Thread(target=server.serve_forever, args=(0.01,)).start()

    def weights(name, **source):
        (served / name).write_text(name)
        return Weights(id=name, file=name, sha256=hashlib.sha256(name.encode()).hexdigest(), origin="us", **source)

    first, second = (weights(name, url=f"http://127.0.0.1:{server.server_port}/{name}") for name in ("one", "two"))
    ssim, flow = metric_registry.METRICS["ssim"], synthesiser_registry.SYNTHESISERS["flow"]
    monkeypatch.setattr(metric_registry, "METRICS", {"ssim": replace(ssim, weights=(first,))})
    monkeypatch.setattr(synthesiser_registry, "SYNTHESISERS", {"flow": replace(flow, weights=(second, weights("own")))})
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield served
    server.shutdown()
    server.server_close()


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_all_weights_that_have_a_source_are_fetched_once(publisher, folder):
    assert invoke("weights", "--list").exit_code == 0
    assert not folder.exists()
    listed = json.loads(invoke("weights", "--json").stdout)
    assert [(entry["used_by"], entry["path"]) for entry in listed] == [
        (["ssim"], str(folder / "one")),
        (["flow"], str(folder / "two")),
        (["flow"], None),
    ]
    (publisher / "one").unlink()
    assert invoke("weights").exit_code == 0
    assert contents(folder) == {"one": "one", "two": "two"}
    assert "the weights own are missing" in str(invoke("weights", "flow").exception)


@pytest.mark.parametrize(("served", "message"), [(None, "status 404"), ("another", "its SHA-256 is")])
def test_a_bad_download_leaves_nothing_and_the_others_go_on(publisher, folder, served, message):
    (publisher / "one").write_text(served) if served else (publisher / "one").unlink()
    error = invoke("weights").exception
    assert isinstance(error, InputError)
    assert message in str(error)
    assert contents(folder) == {"two": "two"}


def test_a_named_folder_serves_an_offline_machine(tmp_path, monkeypatch):
    lfbench_command("weights", "ST-LPIPS-Alex", "--folder", tmp_path / "stick")
    monkeypatch.setenv("LFBENCH_WEIGHTS", str(tmp_path / "stick"))
    (weights,) = metric_registry.METRICS["st-lpips-alex"].weights
    assert list((tmp_path / "stick").iterdir()) == [locate(weights)]


def test_an_unknown_name_gets_a_suggestion():
    assert "did you mean 'lpips-vgg'" in str(invoke("weights", "--list", "lpipsvgg").exception)


def test_a_file_with_another_hash_is_refused_and_kept(folder):
    folder.mkdir()
    (folder / DISTS.file).write_text("mine")
    with pytest.raises(InputError, match="its SHA-256 is"):
        locate(DISTS)
    assert "its SHA-256 is" in str(invoke("weights", "--list", "dists").exception)
    assert contents(folder) == {DISTS.file: "mine"}


def test_a_checkpoint_that_holds_more_than_tensors_is_not_loaded(folder):
    folder.mkdir()
    torch.save({"path": folder}, folder / "odd.pt")
    digest = hashlib.sha256((folder / "odd.pt").read_bytes()).hexdigest()
    with pytest.raises(Exception, match="Weights only load failed"):
        state_dict(Weights(id="odd", file="odd.pt", sha256=digest, origin="us"))


@pytest.mark.parametrize(
    ("metric", "installed", "message"),
    [("lpips-alex", True, "run `lfbench weights alexnet`"), ("gmsd", False, "gmsd needs the extra `learned`")],
)
def test_what_is_lacking_is_an_error_before_any_view_is_read(metric, installed, message, monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda _: installed)
    unread = LazyViews(stamped(height=40, width=40).geometry, lambda *_: pytest.fail("a view was read"))
    with pytest.raises(InputError, match=message):
        lfbench.score(unread, unread, ["psnr-y", metric])
    assert message in str(invoke("score", "no-field", "no-field", "--metrics", f"psnr-y,{metric}").exception)


def test_listing_names_the_extra_and_imports_no_torch():
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    metrics, weights = (
        lfbench_command(*words, env=environment) for words in (["metrics", "--json"], ["weights", "--list"])
    )
    extras = {entry["id"]: entry["extra"] for entry in json.loads(metrics.stdout)}
    assert (extras["ssim"], extras["cvvdp"]) == (None, "learned")
    assert "missing: alexnet-owt-7be5be79.pth" in weights.stdout
    assert "torch" not in {line.split("|")[-1].strip() for line in (metrics.stderr + weights.stderr).splitlines()}
