"""The numba rasteriser against the formulas of Kerbl et al., written out in torch for autograd to differentiate."""

import sys

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from lfbench.synthesis.splatting import cpu, cuda  # noqa: E402
from lfbench.synthesis.splatting.scene import Cameras, Gaussians  # noqa: E402
from lfbench.threads import limit_threads  # noqa: E402


def plain(gaussians, cameras):
    """Every Gaussian at every pixel, in double precision."""
    order = gaussians.means[2].argsort(stable=True)
    order = order[gaussians.means[2, order] > 0]
    means, rotations, scales, opacities, harmonics = (tensor.double().movedim(-1, 0)[order] for tensor in gaussians)
    unit, eye = torch.nn.functional.normalize(rotations), torch.eye(3).double()
    cross = torch.linalg.cross(eye[None], unit[:, None, 1:])
    axes = (eye + 2 * unit[:, 0, None, None] * cross + 2 * cross @ cross) * scales[:, None]
    pixels = torch.cartesian_prod(torch.arange(cameras.height), torch.arange(cameras.width)).flip(1) + 0.5
    images = []
    for placement in torch.from_numpy(cameras.placements).double():
        seen = means - torch.cat([placement[:2], torch.zeros(1)])
        ray = seen[:, :2] / seen[:, 2:]
        jacobian = torch.cat([eye[:2, :2].expand(len(ray), 2, 2), -ray[..., None]], 2) / seen[:, 2, None, None]
        flat = cameras.focal * jacobian @ axes
        inverse = (flat @ flat.mT + 0.3 * eye[:2, :2]).inverse()
        offset = pixels - (cameras.focal * ray + placement[2:])[:, None]
        alpha = (opacities[:, None] * torch.exp(-((offset @ inverse) * offset).sum(2) / 2)).clamp(max=0.999)
        alpha = alpha * (alpha >= 1 / 255)
        after = (1 - alpha).cumprod(0)
        weight = alpha * after / (1 - alpha) * (after > 1e-4)
        x, y, z = torch.nn.functional.normalize(seen).T * 3**0.5
        basis = torch.stack([torch.ones_like(x), -y, z, -x], 1) / (4 * np.pi) ** 0.5
        colour = (0.5 + (basis[..., None] * harmonics).sum(1)).clamp(min=0)
        images.append(torch.cat([colour.T @ weight, weight.sum(0)[None]]).reshape(4, cameras.height, cameras.width))
    return torch.stack(images).float()


def random_scene(seed, count=60, height=37, width=22):
    """Some Gaussians are opaque, too faint to show, black, behind the cameras or out of frame."""
    random = np.random.default_rng(seed)
    depths = random.uniform(2, 4, count) * np.where(np.arange(count) % 15 == 14, -1, 1)
    means = np.stack([*random.uniform(-0.55, 0.55, (2, count)) * [[width], [height]] / 30 * depths, depths])
    opacities = random.uniform(-0.1, 1.3, count).clip(0.001, 1)
    scales = np.exp(random.uniform(-4, -0.5, (3, count)))
    arrays = means, random.normal(size=(4, count)), scales, opacities, random.normal(size=(4, 3, count))
    placements = np.hstack([random.uniform(-0.05, 0.05, (2, 2)), random.uniform(0.48, 0.52, (2, 2)) * [width, height]])
    gaussians = Gaussians(*(torch.tensor(array, dtype=torch.float32, requires_grad=True) for array in arrays))
    return gaussians, Cameras(placements.astype(np.float32), 30.0, height, width)


def image_and_gradients(rasterise, gaussians, cameras):
    images = rasterise(gaussians, cameras).cpu()
    weights = torch.randn(images.shape, generator=torch.Generator().manual_seed(0))
    return images.detach(), *torch.autograd.grad((images * weights).sum(), gaussians)


def assert_agree(found, expected):
    for name, ours, theirs in zip(("image", *Gaussians._fields), found, expected, strict=True):
        assert (ours - theirs).abs().max() <= 2e-4 * theirs.abs().max(), name


@pytest.mark.parametrize(("seed", "size"), [(0, (37, 22)), (1, (70, 9)), (2, (16, 16)), (3, (1, 30)), (4, (5, 1))])
def test_images_and_gradients_are_those_of_plain_torch(seed, size):
    scene = random_scene(seed, 60, *size)
    assert_agree(image_and_gradients(cpu.rasterise, *scene), image_and_gradients(plain, *scene))


def test_a_round_gaussian_is_drawn_where_its_camera_puts_it():
    values = [[1], [-0.5], [10]], [[1], [0], [0], [0]], [[0.2], [0.2], [1e-9]], [0.8], np.zeros((4, 3, 1))
    gaussians = Gaussians(*(torch.tensor(value, dtype=torch.float32) for value in values))
    image = cpu.rasterise(gaussians, Cameras(np.array([[0.4, 0, 3.5, 20.5]], np.float32), 100.0, 30, 20))[0]
    y, x = np.indices((30, 20))
    alpha = 0.8 * np.exp(-((x - 9) ** 2 + (y - 15) ** 2) / (2 * (2**2 + 0.3)))
    alpha[alpha < 1 / 255] = 0
    np.testing.assert_allclose(image, [alpha / 2, alpha / 2, alpha / 2, alpha], atol=1e-5)


def test_the_thread_count_changes_no_bit():
    scene, results = random_scene(0, count=20_000, height=70), []
    for threads in (1, 3):
        with limit_threads(threads):
            results.append(image_and_gradients(cpu.rasterise, *scene))
    assert all(map(torch.equal, *results))


def test_a_gpu_without_a_working_gsplat_leaves_the_cpu(monkeypatch, capsys):
    monkeypatch.setattr(cuda, "device", lambda: torch.device("cuda"))
    monkeypatch.setitem(sys.modules, "gsplat", None)
    assert cuda.best_rasteriser.__wrapped__() == (cpu.rasterise, torch.device("cpu"))
    assert "using the CPU" in capsys.readouterr().err


def test_gsplat_agrees_with_plain_torch():
    rasterise, device = cuda.best_rasteriser()
    if device.type != "cuda":
        pytest.skip("needs a GPU and gsplat")

    def on_gpu(gaussians, cameras):
        return rasterise(Gaussians(*(tensor.to(device) for tensor in gaussians)), cameras)

    scene = random_scene(0)
    assert_agree(image_and_gradients(on_gpu, *scene), image_and_gradients(plain, *scene))
