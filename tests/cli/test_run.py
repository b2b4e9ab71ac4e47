import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import psutil
import pytest

import lfbench
from command import LFBENCH, csv_rows, lfbench_command
from lfbench.lightfield.generated import generate_scene
from lfbench.report.outputs import OUTPUTS

BENCHMARK = """\
scenes:
  grid: grid
  line: {path: line.npy, bpp: [0.5, 0.00001]}
conditions:
  x265:      {codec: x265, qp: [22, 27, 32, 37]}
  x265+flow: {codec: x265, qp: [22, 27, 32, 37], step: 3, synthesis: flow}
  ladder:    {codec: x265, scenes: [line]}
anchor: x265
metrics: [psnr-y, ssim, ms-ssim]
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    lfbench.write(generate_scene(1, grid=(4, 5), size=(96, 128)), folder / "grid")
    lfbench.write(generate_scene(2, grid=(1, 7), size=(61, 83), bit_depth=10), folder / "line.npy")
    (folder / "bench.yaml").write_text(BENCHMARK)
    lfbench_command("run", folder / "bench.yaml", "--out", folder / "out")
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def run(folder, status=0):
    return lfbench_command("run", folder / "bench.yaml", "--out", folder / "out", status=status)


def records(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "out/store/records").glob("*")}


def values(folder):
    return [(row["stimulus"], row["bpp"], row["psnr-y"], row["ssim"]) for row in csv_rows(folder / "out/results.csv")]


def started_afresh(folder):
    """A run that has finished some of its jobs, and its workers."""
    shutil.rmtree(folder / "out")
    arguments = [LFBENCH, "run", folder / "bench.yaml", "--out", folder / "out"]
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, process_group=0)
    while len(records(folder)) < 4:
        assert process.poll() is None
        time.sleep(0.005)
    return process, [child for child in psutil.Process(process.pid).children() if "spawn_main" in str(child.cmdline())]


def test_the_tables_have_their_stated_columns(finished):
    results = csv_rows(finished / "out/results.csv")
    assert list(results[0])[:5] == ["scene", "stimulus", "condition", "family", "bpp"]
    assert list(results[0])[-3:] == ["psnr-y", "ssim", "ms-ssim"]
    assert [(row["stimulus"], row["family"]) for row in results[2:6:3]] == [
        ("x265-qp32", "coding"),
        ("x265+flow-qp27", "interpolation"),
    ]
    per_view = csv_rows(finished / "out/per_view.csv")
    assert list(per_view[0]) == ["scene", "stimulus", "row", "column", "psnr-y", "ssim", "ms-ssim"]
    assert len(per_view) == 8 * 20 + 10 * 7
    assert np.mean([float(row["ssim"]) for row in per_view[:20]]) == pytest.approx(float(results[0]["ssim"]))


def test_the_single_steps_give_the_numbers_of_a_run(finished, tmp_path):
    row = csv_rows(finished / "out/results.csv")[5]
    lfbench_command("encode", finished / "grid", tmp_path / "a.hevc", "--qp", 27, "--step", 3)
    lfbench_command("decode", tmp_path / "a.hevc", tmp_path / "sparse")
    lfbench_command("synthesize", tmp_path / "sparse", tmp_path / "dense.npy")
    scores = json.loads(lfbench_command("score", finished / "grid", tmp_path / "dense.npy", "--json").stdout)
    assert float(row["bpp"]) == pytest.approx(8 * (tmp_path / "a.hevc").stat().st_size / (20 * 96 * 128))
    assert float(row["psnr-y"]) == scores["psnr-y"]["value"]


def test_bd_on_the_results_gives_the_run_s_own_table(finished, tmp_path):
    lfbench_command("bd", finished / "out/results.csv", "--anchor", "x265", "--out", tmp_path / "bd.csv")
    ours, again = (
        [row for row in csv_rows(folder / "bd.csv") if row["bd_rate"]] for folder in (finished / "out", tmp_path)
    )
    assert list(ours[0]) == ["scene", "condition", "metric", "bd_rate", "bd_quality", "note"]
    assert ours == again


def test_missed_targets_and_undefined_metrics_are_told(finished):
    met, missed = csv_rows(finished / "out/results.csv")[-2:]
    assert float(met["bpp"]) == pytest.approx(0.5, rel=0.02)
    assert (met["target_met"].lower(), missed["target_met"].lower()) == ("true", "false")
    assert "unreachable" in missed["note"]
    results = json.loads((finished / "out/results.json").read_text(), parse_constant=pytest.fail)
    assert results["stimuli"][0]["scores"]["ms-ssim"]["value"] is None
    assert "161 pixels" in results["stimuli"][0]["scores"]["ms-ssim"]["reason"]
    assert "tune=psnr qp=22" in results["stimuli"][0]["encoding"]["encoder"]


def test_a_moved_run_and_a_new_pooling_run_no_job(copy, finished):
    before = records(copy)
    assert "unreachable" in run(copy).stderr
    assert all((copy / "out" / name).read_bytes() == (finished / "out" / name).read_bytes() for name in OUTPUTS)
    (copy / "bench.yaml").write_text(BENCHMARK + "pooling: worst:5\n")
    run(copy)
    assert records(copy) == before
    worst = min(float(row["psnr-y"]) for row in csv_rows(copy / "out/per_view.csv")[:20])
    assert float(values(copy)[0][2]) == worst


def test_a_view_changed_in_place_is_noticed_even_with_its_old_time(copy, finished):
    run(copy)
    view = copy / "grid/000_000.ppm"
    stat = view.stat()
    view.write_bytes(view.read_bytes()[:-3000] + bytes(3000))
    os.utime(view, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    run(copy)
    assert values(copy)[0] != values(finished)[0]
    assert values(copy)[8:] == values(finished)[8:]


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_a_stopped_run_leaves_no_worker_and_resumes(copy, finished, how):
    process, workers = started_afresh(copy)
    if how == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.kill()
    errors = process.communicate(timeout=30)[1]
    assert process.returncode == (130 if how == "ctrl-c" else -signal.SIGKILL)
    assert "Traceback" not in errors
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, timeout=3)[1])
    kept = records(copy)
    run(copy)
    assert kept.items() < records(copy).items()
    assert values(copy) == values(finished)


def test_a_worker_s_death_fails_its_job_alone_and_the_next_run_retries(copy, finished):
    process, workers = started_afresh(copy)
    for worker in workers:
        worker.kill()
    errors = process.communicate(timeout=300)[1]
    rows = csv_rows(copy / "out/results.csv")
    failed = [row for row in rows if "process died" in row["note"]]
    assert process.returncode == (1 if failed else 0), errors
    assert len(failed) <= len(workers)
    assert all(row["psnr-y"] for row in rows if row not in failed)
    run(copy)
    assert values(copy) == values(finished)


def test_a_failed_job_leaves_the_rest_reported_and_a_non_zero_exit(copy, finished):
    first = json.loads((copy / "out/results.json").read_text())["stimuli"][0]
    (copy / "out/store/fields" / first["digest"]).unlink()
    (copy / "out/store/bitstreams" / first["encoding"]["sha256"]).write_bytes(b"damaged")
    assert "1 of 18 stimuli failed" in run(copy, status=1).stderr
    assert values(copy) == [("x265-qp22", "", "", ""), *values(finished)[1:]]
    assert "decode failed" in (copy / "out/report.html").read_text()
    run(copy)
    assert values(copy) == values(finished)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("line.npy", "gone.npy", "scenes.line"),
        ("line.npy", "line.npy, views: 1x2", "keeps every view of line"),
        ("ms-ssim", "ms-sim", "unknown metric"),
    ],
)
def test_the_whole_file_is_checked_before_any_work(copy, old, new, message):
    shutil.rmtree(copy / "out")
    (copy / "bench.yaml").write_text(BENCHMARK.replace(old, new))
    assert message in run(copy, status=2).stderr
    assert not (copy / "out").exists()


def test_a_truncated_view_is_named_before_any_job(copy):
    shutil.rmtree(copy / "out")
    view = copy / "grid/004_002.ppm"
    view.write_bytes(view.read_bytes()[:-10])
    assert "004_002.ppm" in run(copy, status=2).stderr
    assert not records(copy)


def test_the_real_scenes_run_as_their_publishers_ship_them(real_data, tmp_path, pytestconfig):
    (tmp_path / "data").symlink_to(real_data / "lightfields")
    shutil.copy(pytestconfig.rootpath / "examples/benchmark.yaml", tmp_path / "bench.yaml")
    run(tmp_path)
    rows = {(row["scene"], row["stimulus"]): row for row in csv_rows(tmp_path / "out/results.csv")}
    assert len(rows) == 24
    # x265 on its own gives 0.0236 bpp and 34.710 dB on the planes; clipping to RGB moves that a little.
    assert float(rows["flowers", "x265-qp32"]["bpp"]) == pytest.approx(0.0236, rel=0.005)
    assert float(rows["flowers", "x265-qp32"]["psnr-y"]) == pytest.approx(34.710, abs=0.06)
    assert all(row["bd_rate"] for row in csv_rows(tmp_path / "out/bd.csv"))
