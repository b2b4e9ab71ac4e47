"""jpl4d on RGB light fields: rates, memory, files and commands."""

import json
import shutil
import tracemalloc
import zipfile

import numpy as np
import pytest

import lfbench
from command import csv_rows, lfbench_command
from jpl4d_planes import FILE_A, decoded
from lfbench.codecs.bitstream_file import decode_file, encode_file
from lfbench.codecs.coding import decode, encode
from lfbench.codecs.jpl4d import reading
from lfbench.codecs.jpl4d.decoder import decode_planes
from lfbench.codecs.recipe import Recipe
from lfbench.errors import InputError
from lfbench.lightfield.colour import change_depth
from lfbench.lightfield.generated import generate_scene
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import LazyViews, subsample
from lfbench.threads import limit_threads, thread_count

RED = lfbench.LightField(np.broadcast_to(np.uint8([255, 0, 0]), (2, 3, 5, 7, 3)))


def recipe(value, control="lambda", **settings):
    return Recipe.checked("jpl4d", settings, control, value)


@pytest.mark.parametrize(("grid", "size"), [((1, 5), (33, 47)), ((3, 1), (1, 70)), ((1, 1), (8, 8))])
def test_8_bit_views_come_back_exactly_at_the_finest_lambda(tmp_path, grid, size):
    views = np.random.default_rng(0).integers(0, 256, (*grid, *size, 3), np.uint8)
    encode_file(lfbench.LightField(views), recipe(1e-4), tmp_path / "x.jpl")
    assert np.array_equal(change_depth(lfbench.read(tmp_path / "x.jpl").views, 10, 8), views)


@pytest.mark.parametrize(
    ("settings", "codes"), [({}, [306, 339, 1023]), ({"colour": "bt709-limited"}, [250, 409, 960])], ids=["601", "709"]
)
def test_the_colour_matrix(tmp_path, settings, codes):
    file = tmp_path / "x.jpl"
    encode_file(RED, recipe(1e-4, **settings), file)
    assert decoded(file.read_bytes())[1, 2, :, 4, 6].tolist() == codes
    described = lfbench.read(file).views
    assert np.abs(described - np.array([1023, 0, 0])).max() <= 1
    with pytest.raises(InputError, match=r"colour is bt709-full, but x\.jpl\.json says"):
        lfbench.read(file, colour="bt709-full")
    (tmp_path / "x.jpl.json").unlink()
    assert np.array_equal(lfbench.read(file, **settings).views, described)


def test_the_description_keeps_positions_and_depth_and_must_be_this_file_s(tmp_path):
    field = subsample(generate_scene(grid=(5, 3), size=(20, 24), bit_depth=12), 4)
    encode_file(field, recipe(10), tmp_path / "x.bin")
    assert decode_file(tmp_path / "x.bin")[0] == field.geometry
    (tmp_path / "x.bin").write_bytes(FILE_A)
    with pytest.raises(InputError, match="altered since it was encoded"):
        decode_file(tmp_path / "x.bin")


def test_one_component_reads_as_grey_from_a_zip_too(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("A.JPL", FILE_A)
    assert np.array_equal(lfbench.read(tmp_path / "a.zip").views, decoded(FILE_A)[:, :, 0, :, :, None].repeat(3, 4))


@pytest.mark.parametrize("bpp", [0.03, 0.12, 0.75])
def test_a_target_is_met_in_two_encodes_by_a_lambda_that_gives_the_same_bytes(tmp_path, bpp):
    field = generate_scene(2, grid=(5, 5), size=(192, 256))
    found = encode(field, recipe(bpp, "bpp"), tmp_path / "x.jpl")
    assert found.bpp == pytest.approx(bpp, rel=0.01)
    assert found.encodes <= 2
    assert encode(field, recipe(found.value), tmp_path / "y.jpl").sha256 == found.sha256


def test_targets_inside_the_jumps_of_a_field_of_one_block_are_met(tmp_path):
    field = generate_scene(grid=(5, 5), size=(32, 32))
    found = [encode(field, recipe(bpp, "bpp"), tmp_path / "x.jpl") for bpp in np.geomspace(0.5, 4, 12)]
    assert all(encoding.target_met for encoding in found)
    assert any("floor planes of lambda=" in encoding.encoder for encoding in found)


@pytest.mark.parametrize("bpp", [0.001, 48])
def test_a_target_out_of_reach_says_so(tmp_path, bpp):
    found = encode(RED, recipe(bpp, "bpp"), tmp_path / "x.jpl")
    assert not found.target_met
    assert "the end of its range" in found.note


def test_a_file_is_decoded_once_and_on_all_the_threads_of_its_reader(tmp_path, monkeypatch):
    encode_file(RED, recipe(1), tmp_path / "x.jpl")
    threads = []
    monkeypatch.setattr(reading, "decode_planes", lambda file: threads.append(thread_count()) or decode_planes(file))
    with limit_threads(3):
        lfbench.read(tmp_path / "x.jpl")
    assert threads == [3]


def test_memory_is_that_of_blocks_and_views_not_of_the_field(tmp_path):
    view = generate_scene(grid=(1, 1), size=(256, 256)).view(0, 0)
    field, settings = LazyViews(Geometry(9, 9, 256, 256, 8), lambda *_: view), {"block": "9x9x16x32"}
    small = encode(RED, recipe(9, "bpp"), tmp_path / "x.jpl")  # Compiles the kernels.
    list(decode(tmp_path / "x.jpl", recipe(1), RED.geometry, small.sha256)[1])
    tracemalloc.start()
    with limit_threads(1):
        found = encode(field, recipe(0.02, "bpp", **settings), tmp_path / "x.jpl")
        count = sum(1 for _ in decode(tmp_path / "x.jpl", recipe(1), field.geometry, found.sha256)[1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 81
    assert peak < field.geometry.pixels * 6 / 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"block": "32"}, "write it as HEIGHTxWIDTH"),
        ({"block": [9, 32, 32]}, "both the rows and the columns"),
        ({"block": "64x64x32x32"}, "outside the limits"),
        ({"smallest": "64x64"}, "does not fit"),
    ],
)
def test_bad_blocks_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        recipe(1, **settings)


def test_the_commands_take_the_codec_from_the_suffix_and_need_no_description(tmp_path):
    lfbench.write(RED, tmp_path / "red")
    options = ("--lambda", 0.001, "--colour", "bt709-limited", "--set", "block=1x3x4x4", "--json")
    done = lfbench_command("encode", tmp_path / "red", tmp_path / "x.jpl", *options)
    assert "bt709-limited 4:4:4 10-bit, lambda=0.001, blocks of 1x3x4x4" in json.loads(done.stdout)["encoder"]
    shutil.copy(tmp_path / "x.jpl", tmp_path / "bare.jpl")
    lfbench_command("decode", tmp_path / "bare.jpl", tmp_path / "back", "--colour", "bt709-limited")
    assert np.array_equal(change_depth(lfbench.read(tmp_path / "back").views, 10, 8), RED.views)
    refused = lfbench_command("encode", tmp_path / "red", tmp_path / "y.jpl", "--qp", 22, status=2)
    assert "give one of --lambda and --bpp" in refused.stderr


def test_a_run_takes_sparse_grids_single_rows_odd_sizes_and_any_depth(tmp_path):
    scenes = {"row": ((1, 5), 8), "ten": ((3, 4), 10), "deep": ((3, 3), 14)}
    for name, (grid, depth) in scenes.items():
        lfbench.write(generate_scene(grid=grid, size=(37, 45), bit_depth=depth), tmp_path / name)
    conditions = {"all": {"codec": "jpl4d", "lambda": [1, 1000]}, "few": {"codec": "jpl4d", "lambda": 1, "step": 2}}
    benchmark = {"scenes": {name: name for name in scenes}, "conditions": conditions, "metrics": "psnr-y"}
    (tmp_path / "b.yaml").write_text(json.dumps(benchmark))
    lfbench_command("run", tmp_path / "b.yaml", "--out", tmp_path / "out")
    rows = {(row["scene"], row["stimulus"]): row for row in csv_rows(tmp_path / "out/results.csv")}
    for name in scenes:
        fine, coarse, sparse = (rows[name, stimulus] for stimulus in ("all-lambda1", "all-lambda1000", "few-lambda1"))
        assert float(fine["psnr-y"]) > 55 > float(coarse["psnr-y"]) > 30
        assert float(fine["bpp"]) > float(sparse["bpp"])
