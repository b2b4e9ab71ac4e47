import shutil

import numpy as np
import pytest

from lfbench import InputError, open_field, read
from lfbench.lightfield.scan import SCANS, scan_order
from lightfield.samples import noise, save_image, save_sequence, save_views, stamped, with_parallax

ORDERS = ["row-first", "column-first", "serpentine", "column-serpentine"]


@pytest.mark.parametrize("name", ["{column:03}_{row:03}.ppm", "r{row}c{column}.bmp", "lf_Col_{column}_Row_{row}.TIF"])
def test_conventions_need_no_parallax(tmp_path, name):
    assert np.array_equal(read(save_views(tmp_path, stamped(), name)).views, stamped())


@pytest.mark.parametrize(
    "name",
    [
        "view_{row}_{column}.png",
        "view-{column}-{row}.png",
        "lf.{column:02}.{row:02}.png",
        lambda row, column: f"out_{row:02}_{column:02}_{1.5 - row:.6f}_{column - 2.25:.6f}_.png",
        lambda row, column: (
            f"IMG_0001_{3 * column + (2 - row if column % 2 else row) + 1:03}_{column + 1}_{row + 1}.png"
        ),
    ],
)
@pytest.mark.parametrize("shift", [0.1, 3])
def test_parallax_tells_which_index_is_the_row(tmp_path, name, shift):
    views = with_parallax(shift=shift)
    field = open_field(save_views(tmp_path, views, name))
    assert np.array_equal(field.load().views, views)
    assert "parallax" in field.findings[0]


@pytest.mark.parametrize("views", [stamped(height=40, width=40), noise((3, 5, 16, 16, 3)), noise((3, 5, 64, 64, 3))])
def test_without_parallax_the_order_is_asked_for(tmp_path, views):
    save_views(tmp_path, views, "view_{column}_{row}.png")
    with pytest.raises(InputError, match="--order row-first or --order column-first"):
        read(tmp_path)
    assert np.array_equal(read(tmp_path, order="column-first").views, views)


def test_numeric_order_and_strays(tmp_path):
    folder = tmp_path / "download" / "scene"
    views = stamped(3, 12)
    save_views(folder, views, lambda row, column: f"view_{row}_{column}.{'PNG' if column % 2 else 'png'}")
    save_views(folder, views, "view_{row}_{column}_depth.png")
    for name in ("Thumbs.db", "._view_0_0.png", "disparity.png", "cover.jpg", "../README.txt"):
        (folder / name).write_bytes(b"stray")
    (tmp_path / "__MACOSX").mkdir()
    field = open_field(tmp_path, order="row-first")
    assert np.array_equal(field.load().views, views)
    assert any("cover.jpg" in finding for finding in field.findings)


def test_pgm_beside_ppm_is_depth(tmp_path):
    save_views(tmp_path, stamped(), "{column:03}_{row:03}.ppm")
    save_views(tmp_path, noise()[..., 0], "{column:03}_{row:03}.pgm")
    assert np.array_equal(read(tmp_path).views, stamped())


def test_two_families_need_a_pattern(tmp_path):
    save_views(tmp_path, stamped(), "left_r{row}_c{column}.png")
    save_views(tmp_path, noise(), "right_r{row}_c{column}.png")
    with pytest.raises(InputError, match="--pattern"):
        read(tmp_path)
    assert np.array_equal(read(tmp_path, pattern="left*").views, stamped())


@pytest.mark.parametrize(
    ("lost", "named"),
    [("002_001.ppm", "002_001"), ("004_002.ppm", "004_002"), ("*_001.ppm", "000_001"), ("003_*.ppm", "003_000")],
)
def test_a_missing_view_row_or_column_is_named(tmp_path, lost, named):
    for file in save_views(tmp_path, stamped(), "{column:03}_{row:03}.ppm").glob(lost):
        file.unlink()
    with pytest.raises(InputError, match=f"{named}.ppm is missing"):
        open_field(tmp_path)


def test_a_duplicate_is_named(tmp_path):
    shutil.copy(save_views(tmp_path, stamped()) / "row1_col2.png", tmp_path / "row01_col02.png")
    with pytest.raises(InputError, match=r"row01_col02\.png and row1_col2\.png are the same view"):
        open_field(tmp_path)


def test_labels_cannot_be_overruled(tmp_path):
    with pytest.raises(InputError, match="labels"):
        open_field(save_views(tmp_path, stamped()), order="column-first")


def test_spaced_indices_become_positions(tmp_path):
    field = read(save_views(tmp_path / "even", stamped(2, 3), lambda row, column: f"r{4 * row}_c{4 * column + 1}.png"))
    assert (field.row_positions, field.column_positions) == ((0, 4), (0, 4, 8))
    save_views(tmp_path / "uneven", stamped(2, 3), lambda row, column: f"r{row}_c{(0, 4, 5)[column]}.png")
    assert read(tmp_path / "uneven", grid="2x3").column_positions == (0, 4, 5)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("grid", [(3, 5), (2, 3), (1, 6), (4, 1)])
def test_a_counter_is_followed_by_parallax(tmp_path, order, grid):
    views = with_parallax(*grid)
    save_sequence(tmp_path, views, order)
    assert np.array_equal(read(tmp_path).views, views)
    assert np.array_equal(read(tmp_path, grid=grid).views, views)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("grid", "lost"), [((3, 5), 0), ((3, 5), 7), ((3, 5), 14), ((3, 3), 0), ((4, 4), 0)])
def test_a_lost_counter_never_shifts_the_grid(tmp_path, order, grid, lost):
    (save_sequence(tmp_path, with_parallax(*grid), order) / f"frame{lost}.png").unlink()
    with pytest.raises(InputError, match=rf"frame{lost}\.png.* missing"):
        open_field(tmp_path)


@pytest.mark.parametrize("scan", SCANS)
def test_a_counter_without_parallax_takes_a_grid_and_a_scan(tmp_path, scan):
    for number, index in enumerate(scan_order(scan, 3, 5)):
        save_image(tmp_path / f"{number + 1}.png", stamped()[index])
    with pytest.raises(InputError, match="--grid"):
        read(tmp_path)
    with pytest.raises(InputError, match="--order"):
        read(tmp_path, grid="3x5")
    assert np.array_equal(read(tmp_path, grid="3x5", order=scan).views, stamped())


def test_hci_takes_its_grid_and_camera_from_the_parameters(tmp_path):
    save_sequence(tmp_path, stamped(), name="input_Cam{:03}.png")
    (tmp_path / "parameters.cfg").write_text("[extrinsics]\nnum_cams_x = 5\nnum_cams_y = 3\nbaseline_mm = 60.0\n")
    field = read(tmp_path)
    assert np.array_equal(field.views, stamped())
    assert field.camera["extrinsics"]["baseline_mm"] == "60.0"
    (tmp_path / "input_Cam014.png").unlink()
    with pytest.raises(InputError, match=r"input_Cam014\.png"):
        read(tmp_path)


def test_paths_that_hold_no_single_light_field(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "absent")
    with pytest.raises(InputError, match="holds no light field"):
        read(tmp_path)
    for scene in ("bikes", "boats"):
        save_views(tmp_path / scene, stamped(1, 2))
    with pytest.raises(InputError, match="bikes, boats"):
        read(tmp_path)
