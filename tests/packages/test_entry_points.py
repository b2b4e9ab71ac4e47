"""A distribution on the path that offers a codec, a metric and a synthesiser."""

import json
import os

import pytest

import lfbench
from codec_packages import noise_field
from command import csv_rows, lfbench_command

PLUGIN = """\
import numpy as np
from lfbench.codecs.spec import CodecSpec, Knob, RateControl, Settings
from lfbench.metrics.spec import MetricSpec
from lfbench.synthesis.registry import SynthesiserSpec

class Grey:
    def __init__(self, settings): pass
    def describe(self, knob, value): return "grey"
    def encode(self, field, knob, value, bitstream): bitstream.write_bytes(bytes(int(value)))
    def decode(self, bitstream, geometry):
        return ((index, np.zeros((geometry.height, geometry.width, 3), "uint16")) for index in geometry.indices())

def seven(pair): return 7.0
def nearest(sparse): return (((row, 1), sparse.view(row, 0)) for row in range(2))

size = Knob("size", 100, 1, integer=True)
common = {"description": "", "version": 1}
CODEC = CodecSpec(id="grey", target="plugin:Grey", settings=Settings, knobs=(size,), suffix=".bin",
                  rate_control=RateControl(size, 50, -20, 0.02), **common)
METRIC = MetricSpec(id="seven", target="plugin:seven", scale="distance", **common)
METHOD = SynthesiserSpec(id="nearest", target="plugin:nearest", family="interpolation", **common)
"""
POINTS = """\
[lfbench.codecs]
grey = plugin:CODEC
[lfbench.metrics]
seven = plugin:METRIC
psnr-y = plugin:METRIC
broken = no_such_module:METRIC
misnamed = plugin:METRIC
[lfbench.synthesisers]
nearest = plugin:METHOD
"""


@pytest.fixture
def environment(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    (info := tmp_path / "plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(POINTS)
    lfbench.write(noise_field(), tmp_path / "s")
    return {**os.environ, "PYTHONPATH": str(tmp_path)}


def test_they_run_beside_lfbenchs_own_which_they_cannot_replace(environment, tmp_path):
    condition = {"codec": "grey", "bpp": 1, "step": 2, "synthesis": "nearest"}
    text = json.dumps({"scenes": {"s": "s"}, "conditions": {"c": condition}, "metrics": ["seven", "psnr-y"]})
    (tmp_path / "b.yaml").write_text(text)
    lfbench_command("run", tmp_path / "b.yaml", "--out", tmp_path / "out", env=environment)
    (row,) = csv_rows(tmp_path / "out" / "results.csv")
    assert (row["size"], float(row["seven"])) == ("45", 7)
    assert float(row["psnr-y"]) != 7


@pytest.mark.parametrize(("metric", "message"), [("broken", "cannot be loaded"), ("misnamed", "with that id")])
def test_a_faulty_one_is_named(environment, tmp_path, metric, message):
    done = lfbench_command("score", tmp_path / "s", tmp_path / "s", "--metrics", metric, status=2, env=environment)
    assert message in done.stderr
