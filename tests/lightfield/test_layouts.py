"""The layouts other than a folder of views."""

import shutil
import zipfile

import h5py
import numpy as np
import pytest
import scipy.io
from numpy.lib import format as npy_format

from lfbench import InputError, LightField, open_field, read, write
from lightfield.samples import in_sequence, noise, save_image, save_views, stamped, with_parallax


def save_mat_5(path, array):
    scipy.io.savemat(path, {"LF": array, "DecodeOptions": {"Precision": "single"}}, do_compression=True)


def save_mat_73(path, array):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("LF", data=array.T, compression="gzip")


def zipped(folder):
    return shutil.make_archive(str(folder), "zip", folder.parent, folder.name)


@pytest.mark.parametrize("save", [save_mat_5, save_mat_73])
def test_lftoolbox(tmp_path, save):
    array, path = noise((3, 5, 6, 8, 4), 16), tmp_path / "scene" / "bikes.mat"
    save_image(path.with_name("bikes__Decoded_Thumb.png"), stamped()[0, 0])
    save(path, array)
    for source in (path, path.parent, zipped(path.parent)):
        field = read(source)
        assert field.bit_depth == 16
        assert np.array_equal(field.views, array[..., :3])
        assert np.allclose(field.confidence, array[..., 3] / 65535)
    assert read(path, confidence="none").confidence is None
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match=r"bikes\.mat: is truncated"):
        read(path)


def test_floating_point_mat_is_full_scale(tmp_path):
    save_mat_5(tmp_path / "lf.mat", noise() / 255)
    assert np.array_equal(read(tmp_path / "lf.mat").views, noise().astype(np.uint16) * 257)
    save_mat_5(tmp_path / "lf.mat", noise() / 2)
    with pytest.raises(InputError, match=r"\[0, 1\]"):
        read(tmp_path / "lf.mat")


def test_mat_without_a_light_field(tmp_path):
    scipy.io.savemat(tmp_path / "votes.mat", {"votes": np.ones((3, 4))})
    with pytest.raises(InputError, match="no numeric variable LF"):
        read(tmp_path / "votes.mat")


def test_limits_on_arrays_hold_from_the_headers_alone(tmp_path):
    shape = (300, 300, 4000, 4000, 3)
    with h5py.File(tmp_path / "vast.mat", "w", userblock_size=512) as file:
        file.create_dataset("LF", shape[::-1], "uint8", chunks=(1, 8, 8, 8, 8))
    with (tmp_path / "vast.npy").open("wb") as file:
        npy_format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
    for name in ("vast.mat", "vast.npy"):
        with pytest.raises(InputError, match="past the limit"):
            open_field(tmp_path / name)


def test_a_part_of_a_field_larger_than_memory(tmp_path):
    with h5py.File(tmp_path / "gantry.mat", "w", userblock_size=512) as file:
        file.create_dataset("LF", (3, 3840, 2160, 101, 21), "uint16", chunks=(3, 256, 256, 1, 1), fillvalue=7)
    field = read(tmp_path / "gantry.mat", views="1x1", window="16x16")
    assert np.array_equal(field.views, np.full((1, 1, 16, 16, 3), 7))


@pytest.mark.parametrize("arrange", [np.asarray, np.asfortranarray])
def test_npy_stays_mapped(tmp_path, arrange):
    np.save(tmp_path / "lf.npy", arrange(noise()))
    field = read(tmp_path / "lf.npy")
    assert isinstance(field.views, np.memmap)
    assert np.array_equal(field.views, noise())
    assert np.array_equal(read(tmp_path / "lf.npy", order="column-first").views, noise().swapaxes(0, 1))


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "i8"])
def test_deep_npy_needs_its_depth(tmp_path, dtype):
    np.save(tmp_path / "lf.npy", noise(bit_depth=10).astype(dtype))
    with pytest.raises(InputError, match="bit_depth"):
        read(tmp_path / "lf.npy")
    with pytest.raises(InputError, match=r"lf\.npy.*too large for 9 bits"):
        read(tmp_path / "lf.npy", bit_depth=9)
    assert np.array_equal(read(tmp_path / "lf.npy", bit_depth=10).views, noise(bit_depth=10))


def test_bad_npy(tmp_path):
    path = tmp_path / "lf.npy"
    for array, message in ((noise()[0], "reshape it"), (np.array([None]), "array of numbers")):
        np.save(path, array)
        with pytest.raises(InputError, match=message):
            read(path)
    np.save(path, noise())
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match="truncated"):
        read(path)


def test_pgx_is_full_range_bt601(tmp_path):
    scene = tmp_path / "scene"
    for row, column, component in np.ndindex(3, 5, 3):
        # Greys, and in the last view pure red: Y = 0.299 x 1023, Cb = 512 - Y / 1.772, and Cr clipped.
        planes = (306, 339, 1023) if (row, column) == (2, 4) else (10 * row + column, 512, 512)
        (scene / str(component)).mkdir(parents=True, exist_ok=True)
        samples = np.full((6, 8), planes[component], ">u2").tobytes()
        (scene / f"{component}/{column:03}_{row:03}.pgx").write_bytes(b"PG ML +10 8 6 \n" + samples)
    for source in (scene, zipped(scene)):
        field = read(source)
        assert field.bit_depth == 10
        assert np.array_equal(field.views[:, :4], stamped()[:, :4])
        assert np.abs(field.views[2, 4] - np.array([1023, 0, 0])).max() <= 1
    (scene / "2/001_002.pgx").unlink()
    with pytest.raises(InputError, match=r"component 2: 001_002\.pgx is missing"):
        read(scene)


@pytest.mark.parametrize(("planes", "chroma"), [("yuv444p", 5 * 7), ("yuv422p", 5 * 4), ("yuv420p", 3 * 4)])
def test_yuv_of_odd_size_is_limited_range_bt709(tmp_path, planes, chroma):
    red, white = (np.repeat(colour, (5 * 7, chroma, chroma)) for colour in ((250, 409, 960), (940, 512, 512)))
    np.concatenate([red, white]).astype("<u2").tofile(tmp_path / "lf.yuv")
    field = read(tmp_path / "lf.yuv", size="7x5", pixel_format=f"{planes}10le", grid="1x2")
    assert (field.bit_depth, field.geometry.shape) == (10, (1, 2, 5, 7))
    assert np.abs(field.views[0, 0] - np.array([1023, 0, 0])).max() <= 1
    assert (field.views[0, 1] == 1023).all()


def test_yuv_finds_its_grid_by_parallax(tmp_path):
    views, path = with_parallax(), tmp_path / "lf.yuv"
    in_sequence(views, "serpentine")[..., 0].tofile(path)
    assert np.array_equal(read(path, size="64x48", pixel_format="gray", colour="bt709-full").views, views)
    with pytest.raises(InputError, match=r"--size.*--pixel-format"):
        read(path)
    with pytest.raises(InputError, match="no whole number"):
        read(path, size="64x47", pixel_format="gray")


@pytest.mark.parametrize(("layout", "axes"), [("lenslet", (2, 0, 3, 1, 4)), ("tiled", (0, 2, 1, 3, 4))])
def test_mosaics(tmp_path, layout, axes):
    path = save_image(tmp_path / "scene" / "mosaic.png", noise().transpose(axes).reshape(18, 40, 3))
    for source in (path, zipped(path.parent)):
        assert np.array_equal(read(source, layout=layout, grid="3x5").views, noise())
    for options, message in (
        ({}, "--layout"),
        ({"layout": layout}, "--grid"),
        ({"layout": layout, "grid": "5x3"}, "divide"),
    ):
        with pytest.raises(InputError, match=message):
            read(path, **options)


@pytest.mark.parametrize(("name", "layout"), [("views", "png"), ("views", "ppm"), ("lf.npy", "npy")])
def test_zip_with_a_sidecar(tmp_path, name, layout):
    original = LightField(noise(bit_depth=12), 12, noise()[..., 0] / 255)
    write(original, tmp_path / "scene" / name, layout)
    field = read(zipped(tmp_path / "scene"))
    assert field.bit_depth == 12
    assert np.array_equal(field.views, original.views)
    assert np.array_equal(field.confidence, original.confidence)


@pytest.mark.parametrize("suffix", ["tif", "bmp"])
def test_zip_of_views_is_not_unpacked(tmp_path, suffix):
    archive = zipped(save_views(tmp_path / "scene", noise(), "r{row}_c{column}." + suffix))
    with zipfile.ZipFile(archive, "a") as file:
        file.writestr(f"__MACOSX/scene/._r0_c0.{suffix}", "litter")
    assert np.array_equal(read(archive).views, noise())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["scene", "scene.zip"]


def test_bad_zips(tmp_path):
    path = tmp_path / "lf.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("000_000.ppm", b"P6 1 1 255\n" + bytes(2**26 + 100))
    with pytest.raises(InputError, match=r"000_000\.ppm: holds .* at most"):
        read(path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=r"lf\.zip: is truncated"):
        read(path)


@pytest.mark.parametrize("save", [save_mat_5, save_mat_73])
def test_a_mat_of_unscaled_10_bit_samples_must_be_given_its_depth(tmp_path, save):
    save(tmp_path / "lf.mat", noise(bit_depth=10))
    with pytest.raises(InputError, match="--bit-depth 10"):
        open_field(tmp_path / "lf.mat").require_known_depth()
    open_field(tmp_path / "lf.mat", bit_depth=10).require_known_depth()


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_list_of_images_is_not_taken_for_a_grid_of_grey_views(tmp_path, channels):
    images = noise((15, 6, 8, channels))
    np.save(tmp_path / "lf.npy", images)
    with pytest.raises(InputError, match="reshape"):
        read(tmp_path / "lf.npy")
    with pytest.raises(InputError, match="must have the shape"):
        LightField(images)


@pytest.mark.parametrize(("shape", "axes"), [((15, 3, 6, 8), "view, channel"), ((20, 30, 3, 5, 3), "y, x, row")])
def test_a_shape_that_fits_another_order_of_axes_is_pointed_out(tmp_path, shape, axes):
    np.save(tmp_path / "lf.npy", noise(shape))
    assert any(axes in finding for finding in open_field(tmp_path / "lf.npy").findings)


def test_a_grey_mat_with_confidence(tmp_path):
    array = noise((3, 5, 6, 8, 2), 16)
    save_mat_5(tmp_path / "lf.mat", array)
    field = read(tmp_path / "lf.mat")
    assert np.array_equal(field.views, array[..., [0, 0, 0]])
    assert np.allclose(field.confidence, array[..., 1] / 65535)


@pytest.mark.parametrize("prefix", ["./", "/data/", "download\\scene\\"])
def test_a_zip_reads_the_same_whichever_tool_named_its_members(tmp_path, prefix):
    write(LightField(stamped(), row_positions=(0, 4, 5)), tmp_path / "scene")
    with zipfile.ZipFile(tmp_path / "scene.zip", "w") as archive:
        archive.writestr(prefix, b"")
        for file in (tmp_path / "scene").iterdir():
            archive.writestr(prefix + file.name, file.read_bytes())
    field = read(tmp_path / "scene.zip")
    assert np.array_equal(field.views, stamped())
    assert field.row_positions == (0, 4, 5)


def test_a_path_leads_into_a_zip_of_several_scenes(tmp_path):
    save_views(tmp_path / "set/a", stamped())
    write(LightField(noise()), tmp_path / "set/b/lf.npy")
    archive = zipped(tmp_path / "set")
    with pytest.raises(InputError, match="a, b; add one of them to the path"):
        read(archive)
    assert np.array_equal(read(f"{archive}/set/a").views, stamped())
    assert np.array_equal(read(f"{archive}/set/b/lf.npy").views, noise())
    with pytest.raises(InputError, match="no such file"):
        read(f"{archive}/set/c")
