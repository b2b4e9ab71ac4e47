import shutil

import cv2
import numpy as np
import pytest

from lfbench import InputError, open_field, read


@pytest.mark.parametrize(
    ("scene", "shape", "depth", "row_1_column_2"),
    [
        ("flowers", (10, 10, 256, 256), 8, "IMG_0001_*_03_02.png"),
        ("antinous", (9, 9, 512, 512), 8, "input_Cam011.png"),
        ("shop", (13, 13, 640, 960), 8, "Original Camera_08_09_*.jpg"),
        ("greek-tiny", (3, 3, 32, 32), 10, "002_001.ppm"),
    ],
)
def test_scenes_read_as_published(real_data, scene, shape, depth, row_1_column_2):
    folder = real_data / "lightfields" / scene
    field = open_field(folder)
    assert (field.geometry.shape, field.geometry.bit_depth, field.geometry.is_sparse) == (shape, depth, False)
    (file,) = folder.glob(row_1_column_2)
    assert np.array_equal(field.view(1, 2), cv2.imread(str(file), cv2.IMREAD_UNCHANGED)[..., 2::-1])


@pytest.mark.parametrize(
    ("scene", "order"), [("flowers", "columns"), ("antinous", "row by row"), ("shop", "row by row")]
)
def test_scenes_renamed_to_a_bare_counter(real_data, tmp_path, scene, order):
    folder = real_data / "lightfields" / scene
    files = sorted(file for file in folder.iterdir() if file.suffix in (".png", ".jpg"))
    links = [tmp_path / f"{number + 1}{file.suffix}" for number, file in enumerate(files)]
    for link, file in zip(links, files, strict=True):
        link.symlink_to(file)
    field, published = open_field(tmp_path), open_field(folder)
    assert field.geometry == published.geometry
    assert order in field.findings[0]
    assert np.array_equal(field.view(2, 1), published.view(2, 1))
    links[0].unlink()
    with pytest.raises(InputError, match="may be missing"):
        open_field(tmp_path)


def test_the_camera_file_of_hci(real_data, tmp_path):
    for file in (real_data / "lightfields/antinous").iterdir():
        (tmp_path / file.name).symlink_to(file)
    shutil.copy(real_data / "lightfields/hci-dino-parameters.cfg", tmp_path / "parameters.cfg")
    assert read(tmp_path, views="1x1").camera["intrinsics"]["focal_length_mm"] == "100.0"
