import json

import pytest

import lfbench
from command import lfbench_command
from deployment import scores
from lfbench.lightfield.generated import generate_scene
from lfbench.report.results import Results
from servers import Minio, Postgres, Redis


@pytest.fixture(scope="session")
def redis(tmp_path_factory):
    server = Redis(tmp_path_factory.mktemp("redis")).start().ready()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    server = Minio(tmp_path_factory.mktemp("minio")).start().ready()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def postgres():
    server = Postgres().start().ready()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "views"
    lfbench.write(generate_scene(1, grid=(3, 5), size=(96, 128)), path)
    return path


@pytest.fixture(scope="session")
def local_scores(scene, tmp_path_factory):
    """What `lfbench run` gives for some conditions on the scene, as `a`."""

    def run(conditions):
        folder = tmp_path_factory.mktemp("local")
        (folder / "bench.yaml").write_text(json.dumps({"scenes": {"a": str(scene)}, "conditions": conditions}))
        done = lfbench_command("run", folder / "bench.yaml", "--out", folder, "--json")
        return scores(Results.model_validate_json(done.stdout))

    return run
