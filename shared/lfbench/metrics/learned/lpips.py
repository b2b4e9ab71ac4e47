"""LPIPS (Zhang et al., 2018) and its shift-tolerant form (Ghildyal and Liu, 2022), which differ in the backbone."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from lfbench.metrics.learned import checkpoints
from lfbench.metrics.learned.backbones import (
    Backbone,
    alexnet,
    blurred_max_pooling,
    features,
    in_pieces,
    max_pooling,
    pixel_mean,
    vgg16,
)
from lfbench.metrics.learned.running import Grids, view_by_view
from lfbench.metrics.pair import Fields
from lfbench.networks.runtime import device, state_dict


def lpips_vgg(fields: Fields) -> Grids:
    return _lpips(fields, vgg16(state_dict(checkpoints.VGG16), max_pooling), state_dict(checkpoints.LPIPS_VGG))


def lpips_alex(fields: Fields) -> Grids:
    backbone = alexnet(state_dict(checkpoints.ALEXNET), shift_tolerant=False)
    return _lpips(fields, backbone, state_dict(checkpoints.LPIPS_ALEX))


def st_lpips_vgg(fields: Fields) -> Grids:
    checkpoint = state_dict(checkpoints.ST_LPIPS_VGG)
    return _lpips(fields, vgg16(checkpoint, blurred_max_pooling), checkpoint)


def st_lpips_alex(fields: Fields) -> Grids:
    checkpoint = state_dict(checkpoints.ST_LPIPS_ALEX)
    return _lpips(fields, alexnet(checkpoint, shift_tolerant=True), checkpoint)


def _lpips(fields: Fields, backbone: Backbone, checkpoint: Mapping[str, Tensor]) -> Grids:
    weights = [checkpoint[f"lin{stage}.model.1.weight"].flatten().to(device()) for stage in range(len(backbone))]

    def against(reference: Tensor) -> Callable[[Tensor], float]:
        units = [list(map(_unit, in_pieces(maps))) for maps in features(backbone, reference)]
        return lambda distorted: float(sum(map(_distance, units, features(backbone, distorted), weights)))

    return view_by_view(fields, against)


def _distance(reference: list[Tensor], maps: Tensor, weights: Tensor) -> Tensor:
    """The mean over the pixels of the weighted squared difference between unit vectors."""
    pairs = zip(in_pieces(maps), reference, strict=True)
    return pixel_mean(_unit(piece).sub_(unit).square_() for piece, unit in pairs) @ weights


def _unit(vectors: Tensor) -> Tensor:
    lengths: Tensor = torch.linalg.vector_norm(vectors, dim=1, keepdim=True)
    return vectors * lengths.add_(1e-10).reciprocal_()
