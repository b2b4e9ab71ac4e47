import av
import numpy as np
import pytest

import lfbench
from lfbench import LightField
from lfbench.codecs.coding import decode, encode
from lfbench.codecs.recipe import Recipe
from lfbench.lightfield.colour import change_depth
from lfbench.lightfield.frames import frame_planes
from lfbench.lightfield.generated import generate_scene
from lfbench.lightfield.scan import SCANS, scan_order
from lfbench.threads import limit_threads
from patterns import exact_planes, stamped


@pytest.fixture
def bitstream(tmp_path):
    return tmp_path / "coded.hevc"


def recipe(control, value, **settings):
    return Recipe.checked("x265", settings, control, value)


def round_trip(field, how, bitstream):
    encoding = encode(field, how, bitstream)
    return encoding, LightField.collect(*decode(bitstream, how, field.geometry, encoding.sha256))


def lumas_in_stream_order(bitstream):
    with av.open(bitstream, format="hevc") as container:
        return [frame_planes(frame)[0].astype(float) for frame in container.decode(video=0)]


@pytest.mark.parametrize("scan", SCANS)
def test_views_go_out_in_the_scan_order_and_come_back_to_their_places(scan, bitstream):
    field = stamped()
    _, decoded = round_trip(field, recipe("qp", 0, scan=scan), bitstream)
    assert np.array_equal(change_depth(decoded.views, 10, 8), field.views)
    stamps = [round((luma.mean() - 64) * 255 / 876) for luma in lumas_in_stream_order(bitstream)]
    assert stamps == [10 * row + column for row, column in scan_order(scan, 3, 5)]


@pytest.mark.parametrize("control", ["qp", "crf"])
@pytest.mark.parametrize(
    ("grid", "size"), [((1, 2), (434, 625)), ((3, 1), (8, 8)), ((1, 1), (1, 1)), ((2, 2), (33, 17))]
)
def test_odd_and_tiny_views_keep_their_size_and_the_rate_is_unpadded(grid, size, control, bitstream):
    field = generate_scene(2, grid=grid, size=size)
    encoding, decoded = round_trip(field, recipe(control, 10), bitstream)
    assert decoded.views.shape == field.views.shape
    assert encoding.bpp == pytest.approx(8 * bitstream.stat().st_size / np.prod([*grid, *size]))
    assert lfbench.score(field, decoded, "psnr-y")["psnr-y"].value > 42


def test_a_black_frame_costs_about_100_bytes(bitstream):
    assert encode(LightField(np.zeros((1, 1, 64, 64, 3), np.uint8)), recipe("qp", 32), bitstream).bytes < 130


@pytest.mark.parametrize("control", ["qp", "crf"])
def test_the_bytes_do_not_depend_on_the_thread_count(control, bitstream):
    field = generate_scene(1, grid=(3, 4), size=(200, 264))
    hashes = set()
    for threads in (1, 2, 8):
        with limit_threads(threads):
            hashes.add(encode(field, recipe(control, 27), bitstream).sha256)
    assert len(hashes) == 1


# x265 4.3 run on its own, on the same planes in serpentine order with tune=psnr.
@pytest.mark.parametrize(
    ("name", "qp", "bpp", "psnr"),
    [
        ("antinous", 22, 0.0263, 45.753),
        ("antinous", 32, 0.0069, 40.970),
        ("flowers", 22, 0.1760, 41.170),
        ("flowers", 32, 0.0236, 34.710),
    ],
)
def test_planes_agree_with_x265_itself(real_data, name, qp, bpp, psnr, bitstream):
    field = lfbench.read(real_data / "lightfields" / name)
    encoding = encode(field, recipe("qp", qp), bitstream)
    originals = (exact_planes(field.views[index], 255)[0] for index in scan_order("snake", *field.views.shape[:2]))
    errors = [np.mean((a - b) ** 2) for a, b in zip(originals, lumas_in_stream_order(bitstream), strict=True)]
    assert encoding.bpp == pytest.approx(bpp, rel=0.005, abs=5e-5)
    assert np.mean(10 * np.log10(1023**2 / np.array(errors))) == pytest.approx(psnr, abs=0.01)
