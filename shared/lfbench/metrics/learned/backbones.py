"""AlexNet and VGG16, and the poolings by which the metrics' versions of them differ."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from lfbench.networks.runtime import device

Layer = Callable[[Tensor], Tensor]
Backbone = Sequence[Sequence[Layer]]
"""Five stages, whose outputs a metric compares."""


def features(backbone: Backbone, image: Tensor) -> Iterator[Tensor]:
    """Each stage's output for an image in [0, 1], which is good until the next is asked for."""
    # ImageNet's mean and deviation. LPIPS's own shift and scale of an image in [-1, 1] come to the same.
    mean, deviation = image.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).view(2, 3, 1, 1)
    maps = (image - mean) / deviation
    for stage in backbone:
        for layer in stage:
            maps = layer(maps)
        yield maps


def in_pieces(maps: Tensor) -> tuple[Tensor, ...]:
    """Runs of (pixels, channels), as the maps lie in memory. On a CPU, the work on each stays in the cache."""
    vectors = maps[0].permute(1, 2, 0).flatten(0, 1)
    return vectors.chunk(1 if maps.is_cuda else math.ceil(maps.numel() / 2**17))


def pixel_mean(pieces: Iterable[Tensor]) -> Tensor:
    """Each channel's mean."""
    sums, counts = zip(*((piece.sum(0), len(piece)) for piece in pieces), strict=True)
    return torch.stack(sums).sum(0).div_(sum(counts))


def vgg16(checkpoint: Mapping[str, Tensor], pooling: Layer) -> Backbone:
    convolutions = iter(_convolutions(checkpoint))
    stages = [
        [layer for _ in range(depth) for layer in (partial(next(convolutions), padding=1), torch.relu_)]
        for depth in (2, 2, 3, 3, 3)
    ]
    return [stages[0], *([pooling, *stage] for stage in stages[1:])]


def alexnet(checkpoint: Mapping[str, Tensor], *, shift_tolerant: bool) -> Backbone:
    first, second, *others = _convolutions(checkpoint)
    third, fourth, fifth = (partial(convolution, padding=1) for convolution in others)
    opening: list[Layer] = (
        [partial(first, padding=2), _blur] if shift_tolerant else [partial(first, padding=2, stride=4)]
    )
    pooling = partial(blurred_max_pooling if shift_tolerant else max_pooling, size=3)
    stages: Backbone = [opening, [pooling, partial(second, padding=2)], [pooling, third], [fourth], [fifth]]
    return [[*stage, torch.relu_] for stage in stages]


def max_pooling(maps: Tensor, size: int = 2, stride: int = 2) -> Tensor:
    """Across and then down, since torch's own pooling also writes where each maximum lay."""
    for axis in (2, 3):
        first, second, *others = maps.unfold(axis, size, stride).unbind(-1)
        maps = torch.maximum(first, second)
        for other in others:
            maps.clamp_(min=other)
    return maps


def blurred_max_pooling(maps: Tensor, size: int = 2) -> Tensor:
    """ST-LPIPS's: the maximum at every position, then a blur that halves the size."""
    return _blur(max_pooling(maps, size, stride=1))


def l2_pooling(maps: Tensor) -> Tensor:
    """DISTS's: the root of the blurred squares. It overwrites `maps`, as fresh memory costs more than the sums."""
    return _halved(maps.square_(), padding=1).add_(1e-12).sqrt_()


def _blur(maps: Tensor) -> Tensor:
    return _halved(functional.pad(maps, (2, 2, 2, 2), mode="reflect"), padding=0)


def _halved(maps: Tensor, padding: int) -> Tensor:
    """Every second sample under a 3x3 binomial filter."""
    taps, channels = maps.new_tensor([0.25, 0.5, 0.25]), maps.shape[1]
    kernels = taps.outer(taps).repeat(channels, 1, 1, 1)
    return functional.conv2d(maps, kernels, stride=2, padding=padding, groups=channels)


def _convolutions(checkpoint: Mapping[str, Tensor]) -> list[Callable[..., Tensor]]:
    """In the order of their layers' numbers, as in `features.12.bias` or `net.slice3.12.bias`."""
    layers = [key.removesuffix(".bias") for key in checkpoint if key.startswith(("features", "net")) and "bias" in key]
    return [
        partial(
            functional.conv2d,
            weight=checkpoint[f"{layer}.weight"].to(device(), memory_format=torch.channels_last),
            bias=checkpoint[f"{layer}.bias"].to(device(), copy=True),
        )
        for layer in sorted(layers, key=lambda layer: int(layer.rpartition(".")[2]))
    ]
