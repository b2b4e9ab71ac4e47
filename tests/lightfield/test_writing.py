import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfbench import InputError, LightField, open_field, read, write
from lfbench.lightfield.writing import write_views
from lightfield.samples import noise, save_views, stamped

TARGETS = [("out", "ppm"), ("out", "png"), ("out.npy", "npy")]
each_target = pytest.mark.parametrize(("name", "layout"), TARGETS)
positions = st.sets(st.integers(0, 12), min_size=1, max_size=4).map(sorted)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def rich_field():
    return LightField(noise(bit_depth=10), 10, noise()[..., 0] / 255, row_positions=(0, 4, 5), camera={"a": {"b": "é"}})


@each_target
@given(positions, positions, st.integers(1, 5), st.integers(1, 5), st.integers(8, 16), st.booleans())
def test_read_is_the_inverse(tmp_path_factory, name, layout, rows, columns, height, width, depth, extras):
    shape = (len(rows), len(columns), height, width)
    original = LightField(
        noise((*shape, 3), depth),
        depth,
        np.random.default_rng(0).random(shape) if extras else None,
        row_positions=rows,
        column_positions=columns,
        camera={"extrinsics": {"baseline_mm": "60.0"}} if extras else None,
    )
    path = tmp_path_factory.mktemp("round") / name
    write(original, path, layout)
    open_field(path).require_known_depth()
    field = read(path)
    assert (field.geometry, field.camera) == (original.geometry, original.camera)
    assert np.array_equal(field.views, original.views)
    assert np.array_equal(field.confidence, original.confidence)


def test_other_tools_read_the_files(tmp_path):
    views = noise(bit_depth=10)
    for name, layout in (("pleno", None), ("png", "png"), ("lf.npy", None)):
        write(LightField(views, 10), tmp_path / name, layout)
    pleno = (tmp_path / "pleno/004_002.ppm").read_bytes()
    assert pleno.split()[:4] == [b"P6", b"8", b"6", b"1023"]
    assert pleno.endswith(views[2, 4].astype(">u2").tobytes())
    assert len(names(tmp_path / "pleno")) == 15
    png = cv2.imread(str(tmp_path / "png/row002_col004.png"), cv2.IMREAD_UNCHANGED)
    assert np.array_equal(png[..., ::-1], views[2, 4])
    assert np.array_equal(np.load(tmp_path / "lf.npy"), views)


@each_target
def test_views_may_arrive_in_any_order_in_one_buffer(tmp_path, name, layout):
    def decoder():
        buffer = np.empty((6, 8, 3), np.uint8)
        for index in reversed(list(np.ndindex(3, 5))):
            buffer[:] = stamped()[index]
            yield index, buffer

    write_views(LightField(stamped()).geometry, decoder(), tmp_path / name, layout)
    assert np.array_equal(read(tmp_path / name).views, stamped())


@each_target
@pytest.mark.parametrize(
    ("last", "message"),
    [([], "never came"), ([((0, 0), stamped()[0, 0])], "twice"), ([((2, 4), stamped()[0, 0, 1:])], "does not fit")],
)
def test_a_failed_write_changes_nothing(tmp_path, name, layout, last, message):
    geometry = LightField(stamped()).geometry
    placed = [(index, stamped()[index]) for index in geometry.indices()[:-1]] + last
    with pytest.raises(InputError, match=message):
        write_views(geometry, placed, tmp_path / name, layout)
    assert names(tmp_path) == []
    write(rich_field(), tmp_path / name, layout)
    with pytest.raises(InputError, match=message):
        write_views(geometry, placed, tmp_path / name, layout, overwrite=True)
    assert np.array_equal(read(tmp_path / name).views, rich_field().views)


@each_target
def test_a_rewrite_leaves_nothing_stale(tmp_path, name, layout):
    write(rich_field(), tmp_path / name, layout)
    with pytest.raises(InputError, match="--overwrite"):
        write(LightField(stamped(2, 2)), tmp_path / name, layout)
    write(LightField(stamped(2, 2)), tmp_path / name, layout, overwrite=True)
    assert np.array_equal(read(tmp_path / name).views, stamped(2, 2))
    assert not list(tmp_path.rglob("*lfbench*"))


@each_target
def test_a_field_can_overwrite_its_own_source(tmp_path, name, layout):
    write(rich_field(), tmp_path / name, layout)
    write(open_field(tmp_path / name, window="4x4+0+0"), tmp_path / name, layout, overwrite=True)
    assert np.array_equal(read(tmp_path / name).confidence, rich_field().confidence[:, :, :4, :4])


def test_overwrite_keeps_what_is_not_ours(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(rich_field(), tmp_path, overwrite=True)
    write(LightField(stamped(1, 2)), tmp_path, "png", overwrite=True)
    assert names(tmp_path) == ["notes.txt", "row000_col000.png", "row000_col001.png"]
    save_views(tmp_path, stamped(), "view_{row}_{column}.png")
    with pytest.raises(InputError, match="did not write"):
        write(rich_field(), tmp_path, overwrite=True)


def test_an_overwrite_that_was_cut_short_is_refused_until_redone(tmp_path):
    write(rich_field(), tmp_path)
    (tmp_path / "lfbench-unfinished").touch()
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path)
    write(rich_field(), tmp_path, overwrite=True)
    assert read(tmp_path).bit_depth == 10


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2, "new": 1}, "upgrade lfbench"), ({"shape": [4, 5, 6, 8]}, "describes"), ({"camera": 1}, "camera")],
)
def test_a_newer_stale_or_damaged_sidecar_is_refused(tmp_path, change, message):
    write(rich_field(), tmp_path)
    sidecar = tmp_path / "lfbench.json"
    sidecar.write_text(json.dumps(json.loads(sidecar.read_bytes()) | change))
    with pytest.raises(InputError, match=rf"lfbench\.json.*{message}"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "layout"),
    [("a.mat", None), ("a.zip", None), ("a.yuv", None), ("a.png", "png"), ("a.npy", "png"), ("a", "npy"), ("a", "jpg")],
)
def test_what_cannot_be_written_is_refused(tmp_path, name, layout):
    with pytest.raises(InputError, match=name):
        write(rich_field(), tmp_path / name, layout)
    assert names(tmp_path) == []


def test_a_path_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        write(rich_field(), tmp_path / "file" / "out")
