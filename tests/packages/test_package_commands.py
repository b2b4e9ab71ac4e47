"""`lfbench check-codec`, and packages in `lfbench run`."""

import json
import shutil

import pytest

import lfbench
from codec_packages import EXAMPLE, PIXELS, copier, needs_sandbox, noise_field, ppm_files, write_package
from command import csv_rows, lfbench_command


@pytest.fixture
def ready_views(tmp_path):
    """A package of form 3 for the scene `s`, with exact views and 45 and 90 bytes, which are 1 and 2 bpp."""
    lfbench.write(noise_field(), tmp_path / "s")
    files = {f"{rate}.bin": bytes(rate * PIXELS // 8) for rate in (1, 2)}
    files |= {f"v{rate}/{name}": view for rate in (1, 2) for name, view in ppm_files(noise_field()).items()}
    entries = [{"scene": "s", "bpp": rate, "file": f"{rate}.bin", "views": f"v{rate}"} for rate in (1, 2)]
    return write_package(tmp_path / "claimed", files, bitstreams=entries)


def benchmark(folder, **conditions):
    (folder / "b.yaml").write_text(json.dumps({"scenes": {"s": "s"}, "conditions": conditions, "metrics": "psnr-y"}))
    return "run", folder / "b.yaml", "--out", folder / "out"


@needs_sandbox
def test_the_example_passes_every_check():
    answer = json.loads(lfbench_command("check-codec", EXAMPLE, "--json").stdout)
    assert [check["verdict"] for check in answer["checks"]] == ["ok"] * 5


def test_a_failed_check_prints_the_log_as_plain_text(tmp_path):
    path = copier(tmp_path / "p", decoder="sys.exit('broken \\x1b[2J')")
    done = lfbench_command("check-codec", path, "--no-sandbox", status=1)
    assert "the decoder ended with an error" in done.stdout
    assert "  | broken  [2J" in done.stderr


def test_a_quality_that_does_nothing_fails_the_check(tmp_path):
    assert "the rate must fall" in lfbench_command("check-codec", copier(tmp_path), "--no-sandbox", status=1).stdout


def test_ready_bitstreams_are_checked_on_the_scenes_that_are_given(ready_views, tmp_path):
    assert "add --scene s=PATH" in lfbench_command("check-codec", ready_views).stdout
    (ready_views / "v2" / "001_001.ppm").unlink()
    lines = lfbench_command("check-codec", ready_views, "--scene", f"s={tmp_path / 's'}", status=1).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["ok", "warning", "failed"]


def test_every_table_marks_views_that_lfbench_did_not_decode(ready_views, tmp_path):
    shutil.make_archive(tmp_path / "mine", "zip", EXAMPLE)
    conditions = {"mine": {"package": "mine.zip", "bpp": [8, 16]}, "claimed": {"package": "claimed", "bpp": [1, 2]}}
    done, out = lfbench_command(*benchmark(tmp_path, **conditions)), tmp_path / "out"
    rows = csv_rows(out / "results.csv")
    assert [row["verified"].lower() for row in rows] == ["true", "true", "false", "false"]
    assert [float(row["bpp"]) for row in rows] == pytest.approx([8, 16, 1, 2], rel=0.02)
    assert list(rows[0])[-2:] == ["note", "psnr-y"]
    costs = [
        f"{half}_{cost}" for half in ("encode", "decode") for cost in ("seconds", "cpu_seconds", "peak_memory_bytes")
    ]
    assert all(float(rows[0][name]) > 0 and rows[2][name] == "" for name in costs)
    assert rows[2]["note"].startswith("unverified")
    assert "claimed is unverified" in csv_rows(out / "bd.csv")[0]["note"]
    assert csv_rows(out / "per_view.csv")[-1]["verified"].lower() == "false"
    assert "claimed-bpp1 (unverified)" in done.stdout
    assert "claimed-bpp1 <em>unverified</em>" in (out / "report.html").read_text()


@needs_sandbox
def test_run_confines_a_package_when_asked_and_prints_its_log(tmp_path):
    lfbench.write(noise_field(), tmp_path / "s")
    copier(tmp_path / "p", encoder=f"os.path.exists({str(tmp_path / 'b.yaml')!r}) or sys.exit('cannot see it')")
    arguments = benchmark(tmp_path, theirs={"package": "p", "quality": 1})
    assert "  | cannot see it" in lfbench_command(*arguments, "--sandbox", status=1).stderr
    lfbench_command(*arguments)
