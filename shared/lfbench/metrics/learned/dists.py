"""DISTS (Ding et al., 2020): SSIM's two terms on each whole channel of an image and of its VGG16 features."""

from collections.abc import Callable, Iterator
from itertools import chain

import torch
from torch import Tensor

from lfbench.metrics.learned import checkpoints
from lfbench.metrics.learned.backbones import features, in_pieces, l2_pooling, pixel_mean, vgg16
from lfbench.metrics.learned.running import Grids, view_by_view
from lfbench.metrics.pair import Fields
from lfbench.networks.runtime import device, state_dict

_STABILISER = 1e-6


class _Channels:
    def __init__(self, maps: Tensor) -> None:
        self.pieces = in_pieces(maps)
        self.mean = pixel_mean(self.pieces)
        self.variance = pixel_mean((piece - self.mean).square_() for piece in self.pieces)


def dists(fields: Fields) -> Grids:
    backbone = vgg16(state_dict(checkpoints.VGG16), l2_pooling)
    checkpoint = state_dict(checkpoints.DISTS)
    weights = torch.stack([checkpoint["alpha"], checkpoint["beta"]]).flatten(1).to(device())

    def stages(image: Tensor) -> Iterator[Tensor]:
        return chain([image], features(backbone, image))

    def against(reference: Tensor) -> Callable[[Tensor], float]:
        known = [_Channels(maps.clone()) for maps in stages(reference)]

        def distance(distorted: Tensor) -> float:
            terms = torch.cat(list(map(_dissimilarities, known, map(_Channels, stages(distorted)))), dim=1)
            return float((weights * terms).sum() / weights.sum())

        return distance

    return view_by_view(fields, against)


def _dissimilarities(reference: _Channels, distorted: _Channels) -> Tensor:
    """One less the texture and the structure term, (2, channels), in a form that subtracts no nearly equal sums."""
    shift = reference.mean - distorted.mean
    errors = map(torch.sub, reference.pieces, distorted.pieces)
    error_variance = pixel_mean(error.sub_(shift).square_() for error in errors)
    texture = shift**2 / (reference.mean**2 + distorted.mean**2 + _STABILISER)
    return torch.stack([texture, error_variance / (reference.variance + distorted.variance + _STABILISER)])
