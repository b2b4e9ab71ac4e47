import hashlib
import io
import json
import os
import shutil

import pytest
from pydantic import SecretStr

from command import lfbench_command
from lfbench import InputError
from lfbench.jobs.lab.broker import Broker
from lfbench.jobs.lab.settings import LabSettings
from lfbench.jobs.lab.stored_weights import put_weights, take_weights
from lfbench.jobs.store import FolderStore
from lfbench.metrics.spec import MetricSpec
from lfbench.networks.weights import Weights, locate
from lfbench_cli.local.rehearsal import lacks
from lfbench_gateway.preparing import MigrationSettings

CHECKPOINT = b"some tensors"
WEIGHTS = Weights(id="net", file="net.pth", sha256=hashlib.sha256(CHECKPOINT).hexdigest(), origin="a test")


def test_weights_reach_a_worker_through_the_store(tmp_path, monkeypatch):
    monkeypatch.setenv("LFBENCH_WEIGHTS", str(tmp_path / "weights"))
    store = FolderStore(tmp_path / "store")
    metric = MetricSpec(id="m", description="", target="", version=1, scale="distance", weights=(WEIGHTS,))
    take_weights([WEIGHTS], store)
    assert lacks(metric) == "the weights net"
    for name, size, cause in (("other.pth", 12, "net.pth"), ("net.pth", 0, "nothing came"), ("net.pth", 11, "SHA-256")):
        with pytest.raises(InputError, match=cause):
            put_weights(name, io.BytesIO(CHECKPOINT[:size]), [WEIGHTS], store)
    put_weights("net.pth", io.BytesIO(CHECKPOINT), [WEIGHTS], store)
    take_weights([WEIGHTS], store)
    assert locate(WEIGHTS).read_bytes() == CHECKPOINT
    assert lacks(metric) is None


def test_a_variable_goes_before_a_secret_file_unless_it_is_empty(tmp_path, monkeypatch):
    (tmp_path / "LFBENCH_S3_BUCKET").write_text("from-file\n")
    monkeypatch.setenv("LFBENCH_SECRETS", str(tmp_path))
    for variable, expected in (("", "from-file"), ("from-variable", "from-variable")):
        monkeypatch.setenv("LFBENCH_S3_BUCKET", variable)
        assert LabSettings.from_environment().s3_bucket == expected
    monkeypatch.setenv("LFBENCH_SECRETS", str(tmp_path / "absent"))
    with pytest.raises(InputError, match="absent is not a folder"):
        LabSettings.from_environment()


def test_a_weak_first_key_is_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("LFBENCH_LAB_KEY", "lfb_changeme")
    with pytest.raises(InputError, match="LFBENCH_LAB_KEY: it must be") as refusal:
        MigrationSettings.from_environment()
    assert "changeme" not in str(refusal.value)


def test_celery_checks_the_certificate_of_redis():
    broker = Broker(LabSettings.model_construct(redis_url=SecretStr("rediss://127.0.0.1:1/0")))
    assert broker.celery.connection_for_read().ssl["ssl_cert_reqs"].name == "CERT_REQUIRED"


def test_an_encoder_that_requires_its_sandbox_does_not_start_without_one(tmp_path):
    for tool in ("chmod", "rm"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    done = lfbench_command("worker", "encoder", "--require-sandbox", status=2, env=os.environ | {"PATH": str(tmp_path)})
    assert "the sandbox cannot start: bwrap is not on the PATH" in done.stderr


def test_compile_names_what_it_did_and_refuses_a_stray_id():
    done = lfbench_command("compile", "psnr-y", "jplm", "--json")
    assert json.loads(done.stdout) == {"compiled": ["psnr-y"], "skipped": {"jplm": "programs of its own"}}
    assert done.stderr == "[1/1] psnr-y\n"
    assert "psnr-y" in lfbench_command("compile", "psnr", status=2).stderr
