import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from lfbench import InputError, open_field, read
from lightfield.samples import noise, save_image, save_views, stamped


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bit_samples_are_exact_and_their_depth_is_questioned(tmp_path, suffix):
    views = np.broadcast_to(np.array([1000, 1001, 1002], np.uint16), (1, 2, 4, 5, 3))
    save_views(tmp_path, views, "r{row}_c{column}." + suffix)
    field = open_field(tmp_path)
    assert (field.geometry.bit_depth, field.view(0, 1)[0, 0].tolist()) == (16, [1000, 1001, 1002])
    with pytest.raises(InputError, match="--bit-depth 10"):
        field.require_known_depth()
    for depth in (10, 16):
        open_field(tmp_path, bit_depth=depth).require_known_depth()
        assert np.array_equal(read(tmp_path, bit_depth=depth).views, views)
    with pytest.raises(InputError, match=r"r0_c0.*too large for 9 bits"):
        read(tmp_path, bit_depth=9)


def test_a_full_sixteen_bit_range_is_not_questioned(tmp_path):
    open_field(save_views(tmp_path, noise(bit_depth=16))).require_known_depth()


@pytest.mark.parametrize(
    "content",
    [
        b"P6\n# a comment\n2 1\n1023\n" + struct.pack(">6H", 0, 1, 2, 511, 512, 1023),
        b"P3\n2 1\n1023\n0 1 2 511 512 1023\n",
    ],
)
def test_ppm_depth_comes_from_maxval(tmp_path, content):
    (tmp_path / "000_000.ppm").write_bytes(content)
    field = read(tmp_path)
    assert (field.bit_depth, field.views.ravel().tolist()) == (10, [0, 1, 2, 511, 512, 1023])


def test_a_maxval_that_is_no_depth(tmp_path):
    (tmp_path / "000_000.ppm").write_bytes(b"P6 1 1 1000\n" + struct.pack(">3H", 0, 1, 1000))
    with pytest.raises(InputError, match="--bit-depth 10"):
        read(tmp_path)
    assert read(tmp_path, bit_depth=10).views.ravel().tolist() == [0, 1, 1000]


@pytest.mark.parametrize("suffix", ["png", "pgm", "tif", "bmp"])
def test_grey_views(tmp_path, suffix):
    field = read(save_views(tmp_path, noise()[..., 0], "r{row}_c{column}." + suffix))
    assert np.array_equal(field.views, noise()[..., [0, 0, 0]])


@pytest.mark.parametrize("mode", ["P", "LA", "1"])
def test_other_kinds_of_png(tmp_path, mode):
    image = Image.fromarray(noise((6, 8, 3))).convert(mode)
    image.save(tmp_path / "r0_c0.png")
    assert np.array_equal(read(tmp_path).views[0, 0], image.convert("RGB"))


def test_planar_tiff(tmp_path):
    planes = noise((3, 6, 8), 16)
    tifffile.imwrite(tmp_path / "r0_c0.tiff", planes, photometric="rgb", planarconfig="separate")
    assert np.array_equal(read(tmp_path).views[0, 0], planes.transpose(1, 2, 0))


def test_jpeg(tmp_path):
    field = read(save_views(tmp_path, noise(), "r{row}_c{column}.jpg"))
    assert np.abs(field.views[2, 4].astype(int) - cv2.imread(str(tmp_path / "r2_c4.jpg"))[..., ::-1]).max() <= 2


def test_alpha_is_confidence_only_when_asked(tmp_path):
    views = noise((3, 5, 6, 8, 4))
    field = open_field(save_views(tmp_path, views))
    assert not field.has_confidence
    assert "alpha channel is dropped" in " ".join(field.findings)
    weighted = read(tmp_path, confidence="alpha", window="4x4+0+0")
    assert np.array_equal(weighted.views, views[:, :, :4, :4, :3])
    assert np.allclose(weighted.confidence, views[:, :, :4, :4, 3] / 255)


def test_confidence_from_a_folder_or_an_array(tmp_path):
    grey = noise()[..., 0]
    scene = save_views(tmp_path / "scene", stamped(), "view_{column}_{row}.png")
    save_views(tmp_path / "maps", grey, "conf_{column}_{row}.png")
    np.save(tmp_path / "maps.npy", grey / 255)
    for source in ("maps", "maps.npy"):
        assert np.allclose(read(scene, order="column-first", confidence=tmp_path / source).confidence, grey / 255)
    for values, message in ((grey, r"\[0, 1\]"), (grey[1:] / 255, "shape")):
        np.save(tmp_path / "bad.npy", values)
        with pytest.raises(InputError, match=rf"bad\.npy.*{message}"):
            read(scene, order="column-first", confidence=tmp_path / "bad.npy")


@pytest.mark.parametrize("suffix", ["png", "ppm", "tif", "jpg", "bmp"])
@pytest.mark.parametrize("share", [0, 0.01, 0.8])
def test_a_truncated_view_is_named(tmp_path, suffix, share):
    file = save_views(tmp_path, noise((2, 3, 32, 32, 3)), "r{row}_c{column}." + suffix) / f"r1_c2.{suffix}"
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(InputError, match=rf"{tmp_path.name}: r1_c2\.{suffix}: is truncated"):
        read(tmp_path)


def test_only_the_views_asked_for_are_decoded(tmp_path):
    file = save_views(tmp_path, noise()) / "row0_col0.png"
    file.write_bytes(file.read_bytes()[:80])
    assert np.array_equal(read(tmp_path, views="1x3").views, noise()[1:2, 1:4])


@pytest.mark.parametrize("odd", [noise((6, 9, 3)), noise((6, 8, 3), 16)])
def test_a_view_of_another_size_or_depth_is_named_at_open(tmp_path, odd):
    save_image(save_views(tmp_path, stamped()) / "row0_col0.png", odd)
    with pytest.raises(InputError, match=r"row0_col0\.png is .* the other views are 8x6"):
        open_field(tmp_path)


def test_limits_hold_from_the_headers_alone(tmp_path):
    png = save_image(tmp_path / "r0_c0.png", noise((6, 8, 3))).read_bytes()
    header = b"IHDR" + struct.pack(">II", 90_000, 90_000) + png[24:29]
    (tmp_path / "r0_c0.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(InputError, match="past the limit"):
        open_field(tmp_path)
    with pytest.raises(InputError, match="past the limit"):
        open_field(tmp_path / "r0_c0.png", layout="tiled", grid="2x2")
