"""The `rife` method, version 4.26: five blocks refine the flow to a frame at any time between two."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from lfbench.lightfield.views import PlacedView, Views
from lfbench.synthesis.pretrained import paired, pretrained
from lfbench.synthesis.rife.layers import blended, joined, resized, warped
from lfbench.synthesis.two_frame import fill

_MULTIPLE = 128
_SLOPE = 0.2


def interpolate(sparse: Views) -> Iterator[PlacedView]:
    """Yield the views that `sparse` lacks."""
    return fill(sparse, pretrained(Rife4, "rife"))


class Rife4(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.block0 = _Block(15, 192, scale=16)
        self.block1 = _Block(28, 128, scale=8)
        self.block2 = _Block(28, 96, scale=4)
        self.block3 = _Block(28, 64, scale=2)
        self.block4 = _Block(28, 32, scale=1)
        self.encode = _Encoder()

    def forward(self, first: Tensor, second: Tensor, gap: int) -> Iterator[Tensor]:
        frames = paired(first, second, _MULTIPLE)
        sources = torch.cat([frames, self.encode(frames).contiguous()], dim=1)
        coarsest = resized(sources, 1 / self.block0.scale)
        for place in range(1, gap):
            flow, state = self.block0(coarsest, place / gap)
            for block in (self.block1, self.block2, self.block3, self.block4):
                so_far = resized(state, 1 / block.scale), resized(flow, 1 / block.scale) / block.scale
                correction, state = block(warped(sources, flow, block.scale), place / gap, *so_far)
                flow = correction.add_(flow)
            yield blended(warped(frames, flow), state[:, :1])[..., : first.shape[2], : first.shape[3]]


class _Block(nn.Module):
    """A flow, and a state whose first channel is the mask, from inputs of 1 / `scale` of the frames' size."""

    def __init__(self, inputs: int, channels: int, scale: int) -> None:
        super().__init__()
        self.scale = scale
        self.conv0 = nn.Sequential(_halving(inputs, channels // 2), _halving(channels // 2, channels))
        self.convblock = nn.Sequential(*(_Residual(channels) for _ in range(8)))
        self.lastconv = nn.Sequential(nn.ConvTranspose2d(channels, 4 * 13, 4, 2, 1), nn.PixelShuffle(2))

    def forward(self, sources: Tensor, time: float, *so_far: Tensor) -> tuple[Tensor, Tensor]:
        """`sources` is the two frames, each as its three colours and then its features."""
        times = sources.new_full((1, 1, *sources.shape[2:]), time)
        inputs = joined(*sources[:, :3].chunk(2), *sources[:, 3:].chunk(2), times, *so_far)
        output = self.lastconv(self.convblock(self.conv0(inputs)))
        return resized(output[:, :4].contiguous() * self.scale, self.scale), resized(output[:, 4:], self.scale)


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, padding=1)
        self.beta = nn.Parameter(torch.ones(1, channels, 1, 1))

    def forward(self, features: Tensor) -> Tensor:
        return functional.leaky_relu_(torch.addcmul(features, self.conv(features), self.beta), _SLOPE)


class _Encoder(nn.Module):
    """Four features a pixel, which are warped along with the colours."""

    def __init__(self) -> None:
        super().__init__()
        self.cnn0 = nn.Conv2d(3, 16, 3, 2, 1)
        self.cnn1 = nn.Conv2d(16, 16, 3, 1, 1)
        self.cnn2 = nn.Conv2d(16, 16, 3, 1, 1)
        self.cnn3 = nn.ConvTranspose2d(16, 4, 4, 2, 1)

    def forward(self, frames: Tensor) -> Tensor:
        for layer in (self.cnn0, self.cnn1, self.cnn2):
            frames = functional.leaky_relu_(layer(frames), _SLOPE)
        features: Tensor = self.cnn3(frames)
        return features


def _halving(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, 2, 1), nn.LeakyReLU(_SLOPE, inplace=True))
