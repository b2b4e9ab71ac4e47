import json
import os

from command import lfbench_command
from lfbench.metrics.registry import METRICS


def test_every_metric_is_listed_without_loading_its_code():
    done = lfbench_command("metrics", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    lines = {line.split()[0]: " ".join(line.split()[1:]) for line in done.stdout.splitlines()[1:]}
    assert list(lines) == list(METRICS)
    assert lines["ssim"] == "higher from -1 to 1 Y ssim/1"
    assert lines["lfe"] == "lower from 0 Y lfe/1"
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not {"numba", "torch"} & imported


def test_an_open_end_of_a_range_is_null_in_json():
    listed = {entry["id"]: entry for entry in json.loads(lfbench_command("metrics", "--json").stdout)}
    assert [listed[metric]["range"] for metric in ("psnr-yuv", "ms-ssim", "plfe")] == [[0, None], [0, 1], [None, None]]
