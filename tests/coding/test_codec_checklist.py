"""What every built-in codec must do."""

import json
from itertools import pairwise

import numpy as np
import pytest

import lfbench
from command import lfbench_command
from lfbench import InputError, LightField
from lfbench.codecs.coding import decode, encode
from lfbench.codecs.recipe import Recipe
from lfbench.codecs.registry import CODECS
from lfbench.lightfield.colour import change_depth
from lfbench.lightfield.generated import generate_scene
from lfbench.threads import limit_threads
from patterns import stamped

BUILT_IN = ["jpl4d", "x265", "av1", "jpegxl", "jpeg2000", "avif"]


@pytest.fixture(params=BUILT_IN)
def spec(request):
    return CODECS[request.param]


@pytest.fixture(scope="module")
def scene():
    return generate_scene(1, grid=(5, 5), size=(96, 128))


@pytest.fixture
def bitstream(tmp_path, spec):
    return tmp_path / f"coded{spec.suffix}"


def part_way(spec, share):
    knob = spec.rate_control.knob
    return Recipe.checked(spec.id, {}, knob.name, knob.part_way(share))


def round_trip(field, recipe, bitstream):
    encoding = encode(field, recipe, bitstream)
    return encoding, LightField.collect(*decode(bitstream, recipe, field.geometry, encoding.sha256))


def psnr(field, decoded, metric="psnr-y"):
    return lfbench.score(field, decoded, metric)[metric].value


def test_views_come_back_to_their_places(spec, bitstream):
    field = LightField(10 * stamped().views)
    _, decoded = round_trip(field, part_way(spec, 0), bitstream)
    assert np.abs(decoded.views * (255 / 1023) - field.views).max() < 2


def test_colours_are_kept(spec, bitstream):
    colours = np.array([[200, 30, 60], [20, 180, 90], [40, 70, 220]], np.uint8)
    field = LightField(np.broadcast_to(colours[None, :, None, None], (1, 3, 64, 64, 3)).copy())
    _, decoded = round_trip(field, part_way(spec, 0), bitstream)
    assert np.abs(change_depth(decoded.views, 10, 8).astype(int) - field.views).max() <= 1


def test_rate_and_quality_fall_together(spec, scene, bitstream):
    trips = [round_trip(scene, part_way(spec, share), bitstream) for share in (0.2, 0.5, 0.8)]
    for (fine, fine_views), (coarse, coarse_views) in pairwise(trips):
        assert coarse.bytes < fine.bytes
        assert psnr(scene, coarse_views) < psnr(scene, fine_views)


@pytest.mark.parametrize(
    ("grid", "size"), [((1, 2), (131, 77)), ((1, 7), (8, 8)), ((3, 1), (2, 4)), ((1, 1), (1, 1)), ((2, 2), (33, 17))]
)
def test_odd_sizes_and_single_rows(spec, grid, size, bitstream):
    field = generate_scene(2, grid=grid, size=size)
    encoding, decoded = round_trip(field, part_way(spec, 0), bitstream)
    assert decoded.views.shape == field.views.shape
    assert encoding.bpp == pytest.approx(8 * bitstream.stat().st_size / np.prod([*grid, *size]))
    assert psnr(field, decoded) > 42


@pytest.mark.parametrize(("depth", "decoded_depth"), [(8, 10), (10, 10), (12, 12), (16, 16)])
def test_a_decode_has_ten_bits_or_those_of_the_source(spec, depth, decoded_depth, bitstream):
    field = generate_scene(2, grid=(1, 2), size=(64, 64), bit_depth=depth)
    _, decoded = round_trip(field, part_way(spec, 0), bitstream)
    assert decoded.bit_depth == decoded_depth
    assert psnr(field, decoded) > 50


def test_the_bytes_do_not_depend_on_the_thread_count(spec, bitstream):
    field = generate_scene(1, grid=(3, 4), size=(200, 264))
    hashes = set()
    for threads in (1, 2, 8):
        with limit_threads(threads):
            hashes.add(encode(field, part_way(spec, 0.6), bitstream).sha256)
    assert len(hashes) == 1


def test_a_sparse_rate_counts_the_full_grid(spec, scene, bitstream):
    encoding = encode(scene.subsample(3), part_way(spec, 0.6), bitstream)
    assert encoding.bpp == pytest.approx(8 * encoding.bytes / (25 * 96 * 128))


@pytest.mark.parametrize("share", [0.35, 0.7])
def test_a_target_rate_is_met(spec, scene, share, bitstream):
    target = round(1.07 * encode(scene, part_way(spec, share), bitstream).bpp, 4)
    encoding = encode(scene, Recipe.checked(spec.id, {}, "bpp", target), bitstream)
    assert encoding.target_met
    assert 8 * bitstream.stat().st_size / (25 * 96 * 128) == pytest.approx(target, rel=spec.rate_control.tolerance)
    assert [path.name for path in bitstream.parent.iterdir()] == [bitstream.name]


@pytest.mark.parametrize("target", [1e-5, 40])
def test_an_unreachable_target_is_reported_with_the_true_rate(spec, target, bitstream):
    field = generate_scene(1, grid=(2, 2), size=(64, 64))
    encoding = encode(field, Recipe.checked(spec.id, {}, "bpp", target), bitstream)
    assert encoding.target_met is False
    assert "unreachable" in encoding.note
    assert encoding.bytes == bitstream.stat().st_size


def test_a_truncated_bitstream_is_refused(spec, bitstream):
    recipe, field = part_way(spec, 0.5), stamped()
    encoding = encode(field, recipe, bitstream)
    bitstream.write_bytes(bitstream.read_bytes()[:-5])
    with pytest.raises(InputError, match="truncated or altered"):
        decode(bitstream, recipe, field.geometry, encoding.sha256)


@pytest.mark.parametrize("columns", [4, 6])
def test_a_bitstream_of_another_grid_is_refused(spec, columns, bitstream):
    recipe = part_way(spec, 0.5)
    encoding = encode(stamped(3, 5), recipe, bitstream)
    with pytest.raises(InputError, match="the bitstream"):
        list(decode(bitstream, recipe, stamped(3, columns).geometry, encoding.sha256)[1])


def test_the_command_lists_them_with_their_settings_and_versions():
    listed = {codec["id"]: codec for codec in json.loads(lfbench_command("codecs", "--json").stdout)}
    assert set(listed) == {*BUILT_IN, "jplm"}
    assert listed["x265"]["settings"] == {"scan": "serpentine", "preset": "medium"}
    assert listed["x265"]["knobs"][0] == {"name": "qp", "finest": 0, "coarsest": 51}
    assert listed["avif"]["variant"].startswith("avif/1 imagecodecs/")
    assert "distance 0.05 to 25" in lfbench_command("codecs").stdout
