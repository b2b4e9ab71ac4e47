"""Each service, started with the command and the environment that the Compose file or the manifests give it."""

import json
import os
import signal
import subprocess
import sys

import httpx
import pytest
from llvmlite.binding import get_host_cpu_features
from sqlalchemy import select

import lfbench
from command import lfbench_command
from deploy.descriptions import ROOT, compose_containers, kubernetes_containers, kubernetes_secrets, of_kind, output
from deploy.stage import Stage
from deployment import ended, job_processes, scores, submit
from lfbench.api.client import Client, RefusedError
from lfbench.api.protocols import ProtocolRequest
from lfbench.jobs.dispatch import SERVICE_QUEUES
from lfbench.lightfield.generated import generate_scene
from lfbench_encoder.sandbox import sandbox_problem
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.tables import OpenJobRow
from servers import program, wait_until

ANCHOR = {"codec": "x265", "qp": 30}
PROTOCOL = {"name": "p", "scenes": ["a"], "anchors": {"x265": ANCHOR}, "metrics": ["psnr-y"]}


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    """As an image holds them, but only those that these tests use."""
    folder = tmp_path_factory.mktemp("kernels")
    lfbench_command("compile", "--ship", folder, "x265", "flow", "psnr-y")
    return folder


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "views"
    lfbench.write(generate_scene(1, grid=(3, 3), size=(64, 96)), path)
    return path


@pytest.fixture(scope="module")
def compose(kernels, scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    with Stage(folder, compose_containers(folder), kernels) as stage:
        (folder / "secrets").mkdir()
        for path, volume in stage.containers["secrets"].volumes.items():
            (folder / "secrets" / path.split("/")[-1]).symlink_to(stage.volume(volume))
        stage.run("secrets")
        stage.start_servers()
        stage.run("migrate")
        take_a_submission_through(stage, scene)
        stage.stop(*SERVICE_QUEUES)
        yield stage


@pytest.fixture(scope="module")
def kubernetes(kernels, scene, tmp_path_factory):
    with Stage(tmp_path_factory.mktemp("kubernetes"), kubernetes_containers(), kernels) as stage:
        for secret in json.loads(kubernetes_secrets())["items"]:
            for name, value in secret["stringData"].items():
                (stage.volume("{namespace}-{name}".format(**secret["metadata"])) / name).write_text(value)
        stage.start_servers()
        waiting = stage.start("wait-for-migration").process
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(2)
        stage.run("migrate")
        assert waiting.wait(60) == 0
        take_a_submission_through(stage, scene)
        stage.stop("interpolator", "reconstructor")
        yield stage


def take_a_submission_through(stage, scene):
    if problem := sandbox_problem():
        pytest.skip(problem)
    stage.start_gateway()
    for service in SERVICE_QUEUES:
        stage.start(service)
    lab = stage.client()
    lab.upload_scene("a", scene)
    lab.create_protocol(ProtocolRequest.model_validate(PROTOCOL))
    packaged = {"package": lab.upload_package(ROOT / "examples/codec").digest, "quality": [20]}
    stage.submission = submit(lab, "p", sparse={**ANCHOR, "step": 2}, packaged=packaged)
    assert ended(lab, stage.submission, 180).state == "finished"
    for name in ("gateway", *SERVICE_QUEUES):
        wait_until(lambda name=name: stage.probes_pass(name))


def compiled(folder):
    return {(path.parent.name, path.name) for path in folder.rglob("*.nbc")}


def keda_sees(stage, service):
    """The value of each trigger."""
    scaled = of_kind("k8s/overlays/keda", "ScaledObject")[service]
    values = {}
    for trigger in scaled["spec"]["triggers"]:
        text = stage.http.get(httpx.URL(trigger["metadata"]["url"]).path).text
        (line,) = (line for line in text.splitlines() if line.startswith(trigger["metadata"]["valueLocation"]))
        values[trigger["name"]] = float(line.split()[-1])
    return values


@pytest.mark.parametrize("kind", ["compose", "kubernetes"])
def test_a_submission_goes_through_and_nothing_is_compiled_or_leaked(kind, kernels, request):
    stage = request.getfixturevalue(kind)
    found = scores(stage.client().results(stage.submission))
    assert [25 < values["psnr-y"] < 60 for _, values in found.values()] == [True] * 3
    assert compiled(stage.folder) == compiled(kernels) != set()
    secrets = [
        path.read_text() for path in stage.folder.glob("volumes/*/*") if path.name.endswith(("_KEY", "password"))
    ]
    logs = "".join(path.read_text() for path in stage.folder.glob("*.log"))
    assert len(set(secrets)) == 4
    assert not [secret for secret in ("lfb_", *secrets) if secret in logs]


def test_a_job_that_outlasts_the_grace_period_is_handed_back_and_keda_counts_it_throughout(kubernetes):
    lab = kubernetes.client()
    kubernetes.processes["encoder"].stop(signal.SIGTERM)
    worker = kubernetes.start("encoder", settings={"LFBENCH_STOP_SECONDS": "1"})
    (process,) = wait_until(lambda: job_processes(worker))
    process.suspend()
    submission = submit(lab, "p", mine={"codec": "x265", "qp": [41, 42]})
    wait_until(lambda: keda_sees(kubernetes, "encoder") == {"waiting": 1, "running": 1})
    worker.stop(signal.SIGTERM)
    assert worker.process.returncode == 0
    wait_until(lambda: keda_sees(kubernetes, "encoder") == {"waiting": 2, "running": 0})
    with Database(kubernetes.file("gateway", "/secrets/gateway/LFBENCH_DATABASE_URL").read_text()).reading() as session:
        assert session.scalars(select(OpenJobRow.losses)).all() == [0, 0]
    kubernetes.start("encoder")
    assert ended(lab, submission).state == "finished"
    wait_until(lambda: keda_sees(kubernetes, "encoder") == {"waiting": 0, "running": 0})


def test_without_redis_a_worker_is_alive_but_not_ready(kubernetes):
    alive, ready = (kubernetes.file("scaler", f"/tmp/pulse/{sign}") for sign in ("alive", "ready"))
    wait_until(ready.exists)
    kubernetes.processes["redis"].stop()
    wait_until(lambda: not ready.exists())
    alive.unlink()
    wait_until(alive.exists)
    assert not kubernetes.probes_pass("scaler")
    kubernetes.start_redis()
    wait_until(ready.exists)
    assert kubernetes.probes_pass("scaler")
    kubernetes.processes["scaler"].process.send_signal(signal.SIGSTOP)
    os.utime(alive, (0, 0))
    assert not kubernetes.probes_pass("scaler")
    kubernetes.processes["scaler"].process.send_signal(signal.SIGCONT)


def test_a_backup_restores_on_another_installation(compose, kubernetes):
    """The steps of docs/operations.md, from one set of servers and passwords to another."""

    def postgres(stage, tool, *options, **streams):
        place = ["-h", stage.postgres.folder, "-p", str(stage.postgres.port), "-U", "lfbench"]
        return subprocess.run([program(tool), *place, *options], check=True, capture_output=True, **streams).stdout

    database = postgres(compose, "pg_dump", "-Fc", "lfbench")
    store = compose.run("gateway", ["lfbench", "store", "dump"]).stdout

    cut = kubernetes.run("gateway", ["lfbench", "store", "load"], input=store[: store.rindex(b"format\0")], status=2)
    assert b"cut short" in cut.stderr
    kubernetes.run("gateway", ["lfbench", "store", "load"], input=store)
    kubernetes.processes["gateway"].stop(signal.SIGTERM)
    postgres(kubernetes, "dropdb", "--force", "lfbench")
    postgres(kubernetes, "pg_restore", "--exit-on-error", "--create", "-d", "postgres", input=database)
    new_key = kubernetes.run("migrate", ["lfbench", "migrate", "--new-lab-key"]).stdout.decode().strip()
    kubernetes.start_gateway()

    with pytest.raises(RefusedError):
        list(kubernetes.client().keys())
    keys = Client(kubernetes.url, new_key).keys()
    assert [key.role for key in keys] == ["lab", "lab"]
    restored = Client(kubernetes.url, compose.file("gateway", "/secrets/gateway/LFBENCH_LAB_KEY").read_text())
    assert restored.results(compose.submission) == compose.client().results(compose.submission)
    further = submit(restored, "p", new={"codec": "x265", "qp": 36})
    assert ended(restored, further).state == "finished"
    assert {job.stimulus for job in restored.jobs(further)} == {"new-qp36", None}


@pytest.mark.parametrize(("lacking", "recompiles"), [("avx512", False), ("avx", True)])
def test_shipped_kernels_serve_another_processor_if_it_can_run_them(kernels, tmp_path, lacking, recompiles):
    if not get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    code = f"""
import llvmlite.binding as llvm, numpy
features = llvm.get_host_cpu_features()
features.update({{name: False for name in features if name.startswith({lacking!r})}})
llvm.get_host_cpu_name, llvm.get_host_cpu_features = lambda: "nehalem", lambda: features
from lfbench.jobs.view_packing import pack, _differences
pack(numpy.zeros((4, 4, 3), numpy.uint8))
print(len(_differences.stats.cache_misses))
"""
    environment = os.environ | {"LFBENCH_KERNELS": str(kernels), "LFBENCH_HOME": str(tmp_path)}
    assert int(output(sys.executable, "-c", code, env=environment)) == recompiles
