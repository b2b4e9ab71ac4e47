import json

import pytest

import lfbench
from command import lfbench_command
from deployment import Deployment
from lfbench.api.study_client import StudyClient
from lfbench.lightfield.generated import generate_scene
from study.scripted import MARKUP, QPS, Run


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """A local run of two scenes of different shapes and depths."""
    folder = tmp_path_factory.mktemp("run")
    lfbench.write(generate_scene(1, grid=(2, 3), size=(45, 67), parallax=3), folder / "hills.npy")
    lfbench.write(generate_scene(2, grid=(3, 3), size=(40, 50), bit_depth=10, parallax=3), folder / "deep.npy")
    benchmark = {
        "scenes": {"hills": "hills.npy", MARKUP: "deep.npy"},
        "conditions": {"x": {"codec": "x265", "qp": QPS}},
        "metrics": ["psnr-y", "ssim"],
    }
    (folder / "bench.yaml").write_text(json.dumps(benchmark))
    lfbench_command("run", folder / "bench.yaml", "--out", folder, "--cores", 1)
    return Run(folder)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("lab"), {"LFBENCH_THREADS": "1"}) as deployment:
        deployment.lab = StudyClient(deployment.url, deployment.key)
        yield deployment
        assert "Traceback" not in deployment.gateway.log.read_text()


@pytest.fixture
def new_page(browser, lab):
    """Pages that fail their test on a script error, a breach of their policy, or a request to anywhere else."""
    contexts, faults = [], []

    def make(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 800, "height": 500}, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: lab.url in request.url or faults.append(request.url))
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []
