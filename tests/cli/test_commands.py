import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import lfbench
from command import csv_rows, lfbench_command
from lfbench.lightfield.options import ReadOptions
from lfbench_cli.parameters import READ_OPTIONS
from patterns import stamped


@pytest.fixture
def folder(tmp_path):
    lfbench.write(stamped(), tmp_path / "stamped")
    return tmp_path


def test_help_loads_no_heavy_library():
    script = "import sys, lfbench_cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "numba", "pydantic", "scipy", "cv2", "av"} & set(loaded)
    assert "demo" in lfbench_command("--help").stdout


def test_every_reading_option_has_a_flag():
    assert set(READ_OPTIONS) == set(ReadOptions.model_fields)


def test_the_demo_runs_the_main_job(tmp_path):
    done = lfbench_command("demo", "--simulate-study", cwd=tmp_path)
    out = tmp_path / "demo-out"
    assert {row["family"] for row in csv_rows(out / "results.csv")} == {"coding", "interpolation", "3dgs"}
    assert all(row["bd_rate"] for row in csv_rows(out / "bd.csv"))
    assert "prove nothing" in done.stderr
    for path in (out / "simulated-study").glob("*/*"):
        assert "simulated" in path.read_text()
    rows = csv_rows(out / "simulated-study/evaluation/evaluation.csv")
    assert {row["subset"] for row in rows} == {"all", "coding", "interpolation", "3dgs"}
    assert all(float(row["srcc"]) > 0.8 for row in rows if (row["metric"], row["subset"]) == ("psnr-y", "all"))


def test_info_says_what_it_concluded(folder):
    found = json.loads(lfbench_command("info", folder / "stamped", "--json").stdout)
    assert [found[key] for key in ("rows", "columns", "height", "width", "bit_depth")] == [3, 5, 24, 32, 8]
    assert "JPEG Pleno" in lfbench_command("info", folder / "stamped").stdout


def test_convert_crops_and_rescales(folder):
    lfbench_command("convert", "stamped", "part", "--views", "1x3", "--window", "8x6+1+2", "--to-depth", 16, cwd=folder)
    part = lfbench.read(folder / "part")
    assert part.bit_depth == 16
    assert np.array_equal(part.views, stamped().views[1:2, 1:4, :6, :8].astype(int) * 257)


def test_score_takes_options_for_one_side(folder):
    np.save(folder / "centre.npy", stamped().views[1:2, 2:3].astype(np.uint16) * 257)
    arguments = ("stamped", "centre.npy", "--ref", "views=1x1", "--dist", "bit-depth=16", "--metrics", "ssim", "--json")
    assert json.loads(lfbench_command("score", *arguments, cwd=folder).stdout)["ssim"]["value"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("info absent", "absent"),
        ("run absent.yaml --out out", "absent.yaml: no such file"),
        ("encode stamped a.hevc", "give one of --qp"),
        ("encode stamped a.hevc --qp 60", "from 0 to 51"),
        ("encode stamped a.hevc --bpp nan", "above 0"),
        ("encode stamped stamped/000_000.ppm/a.hevc --qp 30", "000_000.ppm"),
        ("decode stamped/000_000.ppm out", "000_000.ppm.json"),
        ("synthesize stamped out", "step"),
        ("score stamped stamped --pooling worst:0", "pooling"),
        ("score stamped stamped --dist views=1x1", "must be the same"),
        ("score stamped stamped --ref path=other", "unknown key of --ref"),
        ("convert stamped stamped", "overwrite"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(folder, arguments, message):
    done = lfbench_command(*arguments.split(), status=2, cwd=folder)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert [path.name for path in folder.iterdir()] == ["stamped"]


@pytest.mark.parametrize("existing", ["results", "results.json"])
def test_encode_replaces_a_file_only_when_told_to(folder, existing):
    (folder / existing).write_bytes(b"precious")
    arguments = ("encode", "stamped", "results", "--qp", 30)
    assert "--overwrite" in lfbench_command(*arguments, status=2, cwd=folder).stderr
    assert (folder / existing).read_bytes() == b"precious"
    lfbench_command(*arguments, "--overwrite", cwd=folder)
    assert (folder / existing).read_bytes() != b"precious"


def views_of_a_run(folder, path):
    (folder / "b.yaml").write_text(
        f"scenes: {{a: {path}}}\nconditions: {{x: {{codec: x265, qp: 30}}}}\nmetrics: psnr-y"
    )
    lfbench_command("run", "b.yaml", "--out", "out", cwd=folder)
    return csv_rows(folder / "out/per_view.csv")


def test_a_run_notices_that_the_zip_around_its_scene_changed(folder):
    for rows in (3, 2):
        lfbench.write(lfbench.LightField(stamped().views[:rows]), folder / "stamped", overwrite=True)
        shutil.make_archive(str(folder / "set"), "zip", folder, "stamped")
        assert len(views_of_a_run(folder, "set.zip/stamped")) == rows * 5


def test_a_run_survives_a_stray_file_whose_name_is_not_utf8(folder):
    (folder / "stamped" / os.fsdecode(b"r\xe9sum\xe9.txt")).touch()
    assert len(views_of_a_run(folder, "stamped")) == 15


def test_score_warns_when_paired_views_lie_at_different_places(folder):
    lfbench.write(stamped().subsample(2), folder / "sparse")
    done = lfbench_command("score", "stamped", "sparse", "--ref", "views=2x3", "--metrics", "psnr-y", cwd=folder)
    assert "DIST at rows [0, 2], columns [0, 2, 4]" in done.stderr


def test_a_rate_counts_the_gaps_of_a_sparse_field_but_not_those_in_a_scene_s_numbering(folder):
    lfbench.write(stamped().subsample(2), folder / "sparse")
    for row, column in np.ndindex(3, 5):
        if row % 2 or column % 2:
            (folder / f"stamped/{column:03}_{row:03}.ppm").unlink()
    for name, views in (("sparse", 15), ("stamped", 6)):
        coded = json.loads(lfbench_command("encode", name, f"{name}.hevc", "--qp", 30, "--json", cwd=folder).stdout)
        assert coded["bpp"] == pytest.approx(8 * coded["bytes"] / (views * 24 * 32))


def test_bd_keeps_a_run_s_unverified_mark(tmp_path):
    points = [(name, bpp * cost, psnr) for name, cost in (("a", 1), ("b", 0.9)) for bpp, psnr in ((1, 30), (2, 35))]
    lines = [f"{name},{bpp},{name == 'a'},{psnr}" for name, bpp, psnr in points]
    (tmp_path / "results.csv").write_text("\n".join(["condition,bpp,verified,psnr-y", *lines]))
    found = json.loads(lfbench_command("bd", tmp_path / "results.csv", "--anchor", "a", "--json").stdout)
    assert all(row["note"].startswith("b is unverified") for row in (*found["rows"], *found["averages"]))
