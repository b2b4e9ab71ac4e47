"""The .ply file, its frame, and the command that writes it."""

import io

import numpy as np
import pytest
from typer.testing import CliRunner

torch = pytest.importorskip("torch")

import lfbench  # noqa: E402
from lfbench import InputError, LightField, synthesize  # noqa: E402
from lfbench.synthesis.splatting import cpu  # noqa: E402
from lfbench.synthesis.splatting.scene import Cameras, Gaussians  # noqa: E402
from lfbench_cli.main import app  # noqa: E402
from synthesis.test_flow import planes, waves  # noqa: E402

# A focal length of 100 / 35 x 56 = 160 pixels, so 1 pixel a view is 1 / (160 x 0.05) = 0.125 per metre.
HCI = {
    "intrinsics": {
        "focal_length_mm": "100.0",
        "sensor_size_mm": "35.0",
        "image_resolution_x_px": "56",
        "image_resolution_y_px": "48",
    },
    "extrinsics": {"baseline_mm": "50.0", "focus_distance_m": "4.0"},
}


def read_ply(content):
    header, _, body = content.partition(b"end_header\n")
    lines = header.decode().splitlines()
    assert lines[:2] == ["ply", "format binary_little_endian 1.0"]
    points = np.frombuffer(body, [(line.removeprefix("property float "), "<f4") for line in lines[3:]])
    assert lines[2] == f"element vertex {len(points)}"
    return points


def exported(field):
    file = io.BytesIO()
    synthesize(field, step=4, method="3dgs", ply=file)
    return read_ply(file.getvalue())


def small(**extrinsics):
    camera = {**HCI, "extrinsics": {**HCI["extrinsics"], **extrinsics}}
    return LightField(planes((1, 5), 0.5, -0.5).views[:, ::4, 16:32, 32:48], 10, camera=camera)


@pytest.fixture(scope="module")
def scene():
    """A wall at 1 / (1/4 - 1/16) metres and a square at 1 / (1/4 + 1/16), with a cast so that R, G and B differ."""
    views = (
        planes((9, 9), 0.5, -0.5).views[::4, ::4, 4:52, 16:72]
        * [1, 0.7, 0.4]
        * np.array([[[[0.9]]], [[[1]]], [[[1.1]]]])
    )
    return LightField(np.rint(views).clip(0, 1023).astype(int), 10, camera=HCI)


@pytest.fixture(scope="module")
def points(scene):
    return exported(scene)


def test_the_properties_are_those_of_the_authors_files(points):
    counts = {"f_dc": 3, "f_rest": 45, "scale": 3, "rot": 4}
    numbered = {name: [f"{name}_{k}" for k in range(n)] for name, n in counts.items()}
    expected = ["x", "y", "z", "nx", "ny", "nz", *numbered["f_dc"], *numbered["f_rest"], "opacity"]
    assert list(points.dtype.names) == expected + numbered["scale"] + numbered["rot"]
    assert np.isfinite(points.view("<f4")).all()


def test_an_hci_camera_file_puts_the_scene_at_its_true_depth(points):
    x, y = 160 * points["x"] / points["z"] + 28, 160 * points["y"] / points["z"] + 24
    assert np.median(points["z"][(x > 30) & (y > 26)]) == pytest.approx(16 / 5, rel=0.04)
    assert np.median(points["z"][x < 16]) == pytest.approx(16 / 3, rel=0.04)


def test_a_viewer_at_an_hci_camera_sees_that_camera_s_view(scene, points):
    def take(*names):
        return torch.tensor(np.stack([points[name] for name in names]))

    harmonics = [
        take("f_dc_0", "f_dc_1", "f_dc_2"),
        *(take(*(f"f_rest_{15 * c + k}" for c in range(3))) for k in range(3)),
    ]
    gaussians = Gaussians(
        means=take("x", "y", "z"),
        rotations=take("rot_0", "rot_1", "rot_2", "rot_3"),
        scales=take("scale_0", "scale_1", "scale_2").exp(),
        opacities=take("opacity")[0].sigmoid(),
        harmonics=torch.stack(harmonics),
    )
    # Four views to the right: 0.2 m, with the principal point moved by 160 x 0.2 / 4 pixels.
    image = cpu.rasterise(gaussians, Cameras(np.array([[0.2, 0, 28 + 8, 24]], np.float32), 160.0, 48, 56))[0].numpy()
    assert np.abs(np.moveaxis(image[:3], 0, 2) - scene.views[1, 2] / 1023).mean() < 0.02


@pytest.mark.parametrize("slope", [-0.03, 0.03])
def test_without_occlusion_what_moves_left_is_near(slope):
    y, x = np.indices((24, 48))
    views = [[waves(x + column * slope * (y - 12), y) for column in (-2, 2)]]
    points = exported(LightField(np.rint(views).astype(int), 10))
    assert np.corrcoef(points["y"] / points["z"], points["z"])[0, 1] * np.sign(slope) < -0.8


@pytest.mark.parametrize("extrinsics", [{"baseline_mm": "0.01"}, {"focus_distance_m": "1e-9"}])
def test_camera_data_that_the_views_contradict_are_set_aside(extrinsics, capsys):
    assert np.percentile(exported(small(**extrinsics))["z"], 99) == pytest.approx(4, rel=0.2)
    assert "do not fit the views" in capsys.readouterr().err


@pytest.mark.parametrize("value", ["wide", "nan", "0"])
def test_camera_data_that_are_no_lengths_are_refused(value):
    with pytest.raises(InputError, match=f"baseline_mm in the camera data is '{value}'"):
        exported(small(baseline_mm=value))


def test_a_path_is_refused_before_the_fit():
    with pytest.raises(InputError, match="this is a path"):
        synthesize(small(), step=2, method="3dgs", ply="scene.ply")


def test_the_command_reports_progress_and_writes_what_the_library_gives(tmp_path):
    lfbench.write(small(), tmp_path / "sparse")
    out, file = tmp_path / "dense", io.BytesIO()
    arguments = [tmp_path / "sparse", out, "--step", 4, "--method", "3dgs", "--seed", 5, "--ply", out / "scene.ply"]
    done = CliRunner().invoke(app, ["synthesize", *map(str, arguments)], catch_exceptions=False)
    assert (done.stdout, done.stderr.count("3dgs: step")) == ("", 10)
    assert np.array_equal(lfbench.read(out).views, synthesize(small(), 4, "3dgs", seed=5, ply=file).views)
    assert (out / "scene.ply").read_bytes() == file.getvalue()


@pytest.mark.parametrize(
    ("method", "name", "message"),
    [
        ("flow", "new.ply", "flow makes no Gaussians"),
        ("3dgs", "old.ply", "exists already"),
        ("3dgs", "dense", "ends in .ply"),
        ("3dgs", "old.ply/new.ply", "not a folder that can be written to"),
    ],
)
def test_a_ply_that_cannot_be_written_is_refused_first(tmp_path, method, name, message):
    lfbench.write(small(), tmp_path / "sparse")
    (tmp_path / "old.ply").write_text("kept")
    arguments = [tmp_path / "sparse", tmp_path / "dense", "--step", 4, "--method", method, "--ply", tmp_path / name]
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, ["synthesize", *map(str, arguments)], catch_exceptions=False)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.ply", "sparse"]
    assert (tmp_path / "old.ply").read_text() == "kept"
