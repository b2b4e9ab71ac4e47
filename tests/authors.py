"""The learned metrics as their authors' packages compute them, kept from downloading anything."""

import hashlib
import os
import sys
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from unittest import mock

import torch
import torchvision

from lfbench.metrics.learned import checkpoints
from lfbench.networks.runtime import device, state_dict

NETWORKS = ("lpips-vgg", "lpips-alex", "dists", "st-lpips-alex", "st-lpips-vgg")


@contextmanager
def seeded_alexnet(folder):
    """Have `folder` be the weights folder, with a seeded AlexNet that passes for the published one."""
    layers, generator = _bare(torchvision.models.alexnet), torch.Generator().manual_seed(0)
    for name, tensor in layers.named_parameters():
        deviation = 0.1 if name.endswith("bias") else (2 / tensor[0].numel()) ** 0.5
        torch.nn.init.normal_(tensor, std=deviation, generator=generator)
    path = folder / checkpoints.ALEXNET.file
    torch.save(layers.state_dict(prefix="features."), path)
    with (
        mock.patch.dict(vars(checkpoints.ALEXNET), sha256=hashlib.sha256(path.read_bytes()).hexdigest()),
        mock.patch.dict(os.environ, LFBENCH_WEIGHTS=str(folder)),
    ):
        yield


def network(metric):
    """A function of a reference and a distorted image, each (1, 3, height, width) in [0, 1]."""
    with mock.patch.multiple(
        torchvision.models,
        alexnet=partial(_trained, torchvision.models.alexnet, checkpoints.ALEXNET),
        vgg16=partial(_trained, torchvision.models.vgg16, checkpoints.VGG16),
    ):
        if metric == "dists":
            from DISTS_pytorch import DISTS

            model = DISTS(load_weights=False)
            model.load_state_dict(state_dict(checkpoints.DISTS), strict=False)
            return model.to(device())
        if metric.startswith("lpips"):
            from lpips import LPIPS

            return partial(LPIPS(net=metric.rpartition("-")[2], verbose=False).to(device()), normalize=True)
    return partial(_shift_tolerant(metric.rpartition("-")[2]).to(device()), normalize=True)


def _shift_tolerant(net):
    # The package imports these two without declaring or using them.
    stubs = {"IPython": SimpleNamespace(embed=None), "torchsummary": SimpleNamespace(summary=None)}
    with mock.patch.dict(sys.modules, stubs):
        from stlpips_pytorch import stlpips

        with mock.patch.object(torch.nn, "Linear", _EmptyLinear):
            return stlpips.LPIPS(net=net, variant="shift_tolerant", verbose=False)


class _EmptyLinear(torch.nn.Linear):
    """VGG's classifier is never used, and would take seconds to fill."""

    def __init__(self, inputs, outputs):
        super().__init__(1, 1)


def _bare(build):
    """The convolutional part of a torchvision model, with no values yet."""
    with torch.device("meta"):
        return build().features.to_empty(device="cpu")


def _trained(build, weights, pretrained):
    layers, checkpoint = _bare(build), state_dict(weights)
    layers.load_state_dict({key: checkpoint[f"features.{key}"] for key in layers.state_dict()})
    return SimpleNamespace(features=layers)


def as_tensor(rgb, peak=255):
    """(..., height, width, 3) samples as (..., 3, height, width) in [0, 1]."""
    return torch.from_numpy(rgb / peak).float().movedim(-1, -3).contiguous()
