"""Tiny generated stand-ins for the files that the manual's examples name, and a gateway on loopback."""

import shutil

import numpy as np
import pytest
from openpyxl import Workbook
from scipy.io import savemat

import lfbench
from command import csv_rows
from deployment import Deployment
from lfbench.analysis.tables import csv_text
from lfbench.lightfield.generated import generate_scene
from lfbench.subjective.simulation import simulate_votes, simulated_tables
from manual import ROOT
from terminal import in_process

SIZE = (16, 16)
RUN = """\
scenes: {near: demo-out/scenes/near}
conditions:
  x265:      {codec: x265, qp: [22, 27, 32, 37]}
  x265+flow: {codec: x265, qp: [22, 27, 32, 37], step: 4}
metrics: [psnr-y, ssim]
"""
# Its bitstream is the start of its input, which its decoder fills up with zeros.
CODEC = {
    "codec.yaml": """\
name: stand-in
format: yuv
encode: sh {package}/encode.sh {input} {bitstream} {quality}
decode: sh {package}/decode.sh {bitstream} {output} {views} {width} {height}
quality: {finest: 1000, coarsest: 2, integer: true, scale: log}
""",
    "encode.sh": 'head -c $(($3 / 2 * 2)) "$1" > "$2"\n',
    "decode.sh": 'cat "$1" /dev/zero | head -c $(($3 * $4 * $5 * 6)) > "$2"\n',
}


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    _write_scenes(folder)
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "run.yaml").write_text(RUN)
    assert in_process("run", folder / "run.yaml", "--out", folder / "demo-out", "--cores", 1) == 0
    for name in ("run", "out"):
        shutil.copytree(folder / "demo-out", folder / name)
    _write_tables(folder, csv_rows(folder / "run/results.csv"))
    return folder


@pytest.fixture(scope="session")
def gateway(stand_ins, tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("lab"), {"LFBENCH_THREADS": "1"}) as deployment:
        deployment.lab.upload_scene("small", stand_ins / "REF")
        yield deployment


@pytest.fixture
def my_codec(tmp_path):
    """For the pages that take it as given. Its programs start far sooner than the example's."""
    (tmp_path / "my-codec").mkdir()
    for name, text in CODEC.items():
        (tmp_path / "my-codec" / name).write_text(text)


def _write_scenes(folder):
    flowers = generate_scene(1, grid=(10, 10), size=SIZE, parallax=0.2)
    small = generate_scene(2, grid=(5, 5), size=SIZE, parallax=0.2)
    for name in ("data/flowers", "scenes/flowers"):
        lfbench.write(flowers, folder / name)
    for name in ("data/greek", "demo-out/scenes/near", "REF"):
        lfbench.write(small, folder / name)
    lfbench.write(small.views // 2, folder / "DIST")
    lfbench.write(generate_scene(3, grid=(11, 51), size=(8, 8), parallax=0.1), folder / "scenes/gantry")
    shutil.make_archive(folder / "scenes/gantry", "zip", folder / "scenes/gantry")
    shutil.rmtree(folder / "scenes/gantry")
    bikes = generate_scene(4, grid=(15, 15), size=SIZE, bit_depth=16, parallax=0.1)
    savemat(folder / "data/Bikes.mat", {"LF": bikes.views})


def _write_tables(folder, results):
    """Simulated observers follow PSNR-Y."""
    truth = {row["stimulus"]: (float(row["psnr-y"]) - 50) / 6 for row in results}
    votes = simulate_votes({"near": truth}, observers=6, seed=0)
    ratings, pairs = simulated_tables(votes).values()
    noise = iter(np.random.default_rng(0).normal(0, 0.1, len(truth)))
    scores = [{"scene": "near", "stimulus": name, "score": score + next(noise)} for name, score in truth.items()]
    mine = [row | {"mine": rank} for rank, row in enumerate(sorted(scores, key=lambda row: row["score"]))]
    mpi = "".join(
        f"{vote.observer},near,{_mpi_name(vote.a)},{_mpi_name(vote.b)},{1 if vote.share else 2}\n"
        for vote in votes.pairs
    )
    tables = {
        "pairs.csv": pairs,
        "votes.csv": ratings,
        "mpi-pairs.csv": "observer,scene,dist_type1,dist_level1,dist_type2,dist_level2,selected\n" + mpi,
        "scores.csv": csv_text(["scene", "stimulus", "score"], scores),
        **dict.fromkeys(["mine.csv", "metrics.csv"], _table(["scene", "stimulus", "mine"], mine)),
    }
    for name, text in tables.items():
        (folder / name).write_text(text, encoding="utf-8")
    _save_as_workbook(folder / "votes.csv", folder / "ratings.xlsx")
    _save_as_workbook(folder / "scores.csv", folder / "mos.xlsx")


def _table(columns, rows):
    return csv_text(columns, [{column: row[column] for column in columns} for row in rows])


def _mpi_name(stimulus):
    return "Reference,0" if stimulus == "reference" else stimulus.replace("-qp", ",")


def _save_as_workbook(table, path):
    workbook, rows = Workbook(), csv_rows(table)
    for cells in (rows[0], *map(dict.values, rows)):
        workbook.active.append(list(cells))
    workbook.save(path)
