import json
from collections import Counter

import pytest

import lfbench
from command import csv_rows, lfbench_command
from lfbench.api.protocols import ProtocolRequest
from lfbench.jobs.benchmark import Benchmark
from lfbench.jobs.plan import PlannedScene, make_plan
from lfbench.jobs.records import StoredField
from lfbench.lightfield.generated import generate_scene
from lfbench.lightfield.geometry import Geometry


def stimuli(document):
    benchmark = Benchmark.model_validate(document)
    field = StoredField(digest="0", geometry=Geometry(9, 9, 64, 64, 8))
    scenes = [
        PlannedScene(name=name, field=field, ladder=benchmark.ladder(name), interpolator=scene.interpolator)
        for name, scene in benchmark.scenes.items()
    ]
    plan = make_plan(scenes, benchmark.conditions, benchmark.anchor, benchmark.metrics, benchmark.pooling)
    return [(batch.scene.name, stimulus) for batch in plan.batches for stimulus in batch.stimuli]


def test_the_benchmark_papers_design_gives_144_stimuli_on_8_scenes():
    scenes = {f"s{number}": {"path": "x"} for number in range(8)}
    scenes["s3"]["interpolator"] = "RIFE"
    planned = stimuli({"preset": "three-families", "scenes": scenes})
    assert Counter(stimulus.family for _, stimulus in planned) == {"coding": 80, "interpolation": 32, "3dgs": 32}
    methods = {scene: stimulus.synthesis for scene, stimulus in planned if stimulus.family == "interpolation"}
    assert methods == dict.fromkeys(scenes, "flow") | {"s3": "rife"}


def test_jpeg_plenos_rates_follow_the_kind_of_scene_and_a_proponents_condition_joins_the_anchors():
    scenes = {"bikes": "x", "greek": {"path": "x", "bpp": "Synthetic"}}
    planned = stimuli({"preset": "JPEG-Pleno", "scenes": scenes, "conditions": {"mine": {"codec": "av1"}}})
    for condition in ("jpl4d", "x265", "mine"):
        rates = [stimulus.recipe.value for _, stimulus in planned if stimulus.condition == condition]
        assert rates == [0.015, 0.03, 0.12, 0.3, 0.96, 0.005, 0.0075, 0.015, 0.03, 0.12]


def test_a_protocol_is_frozen_with_its_preset_written_out():
    protocol = ProtocolRequest.model_validate(
        {"name": "ctc", "preset": "jpeg-pleno", "scenes": ["a"], "metrics": "ssim"}
    )
    assert (list(protocol.anchors), protocol.anchor, protocol.metrics) == (["jpl4d", "x265"], "jpl4d", ("ssim",))
    assert ProtocolRequest.model_validate(protocol.model_dump(mode="json")) == protocol


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"preset": "pleno"}, "did you mean 'jpeg-pleno'"),
        ({"preset": "jpeg-pleno", "bpp": "lens"}, "lenslet, synthetic"),
    ],
)
def test_an_unknown_name_lists_the_known_ones(document, message):
    with pytest.raises(ValueError, match=message):
        Benchmark.model_validate({"scenes": {"a": "x"}, **document})


def test_the_entropy_papers_experiment_runs(tmp_path):
    lfbench.write(generate_scene(1, grid=(4, 4), size=(64, 64)), tmp_path / "a.npy")
    (tmp_path / "scans.yaml").write_text("preset: scan-orders\nscenes: {a: a.npy}\n")
    lfbench_command("run", tmp_path / "scans.yaml", "--out", tmp_path / "out")
    rows = [row for row in csv_rows(tmp_path / "out/bd.csv") if row["scene"] == "a" and row["bd_rate"]]
    assert {(row["condition"], row["metric"]) for row in rows} == {
        (scan, metric) for scan in ("zigzag", "serpentine", "diagonal") for metric in ("psnr-y", "plfe")
    }
    assert json.loads(lfbench_command("presets", "--json").stdout)["scan-orders"]["anchor"] == "spiral"
