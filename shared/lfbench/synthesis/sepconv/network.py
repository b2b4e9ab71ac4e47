"""The `sepconv` method: a U-Net gives each pixel the filters that draw the frame half-way from the two around it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from lfbench.lightfield.views import PlacedView, Views
from lfbench.synthesis.pretrained import paired, pretrained
from lfbench.synthesis.sepconv.convolution import TAPS, convolve
from lfbench.synthesis.two_frame import by_halving, fill

_CHANNELS = (32, 64, 128, 256, 512)
"""At each level of the U-Net, from the frames' own size down."""
_BAND = 128
"""Filters take 204 numbers a pixel, so they are made for this many rows at a time."""
_MARGIN = 4
"""How many rows at the cut edge of a band its upsampling and two convolutions spoil, rounded up to even."""


def interpolate(sparse: Views) -> Iterator[PlacedView]:
    """Yield the views that `sparse` lacks."""
    return fill(sparse, by_halving(pretrained(SepConv, "sepconv")))


class SepConv(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.netInput = nn.Conv2d(3, _CHANNELS[0] // 2, 3, padding=1)
        self.netEncode = nn.Sequential(_Encoder())
        self.netDecode = nn.Sequential(_Decoder())
        # The Identity stands where each of these has its upsampling, which `_band` does once for all four.
        self.netVerone, self.netHorone, self.netVertwo, self.netHortwo = (
            _Stage(nn.Identity(), inputs=_CHANNELS[1], middle=_CHANNELS[1], outputs=TAPS) for _ in range(4)
        )

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        frames = paired(first, second, 2, "replicate").flip(1)  # it was trained on BGR
        deviation, mean = torch.std_mean(frames, correction=0)
        start = torch.cat(self.netInput((frames - mean) / (deviation + 1e-7)).split(1), dim=1)
        features = self.netDecode(self.netEncode(start))
        bordered = functional.pad(frames, [TAPS // 2] * 4, mode="replicate")
        bands = [self._band(bordered, features, top) for top in range(0, frames.shape[2], _BAND)]
        return torch.cat(bands, dim=1).flip(0)[None, :, : first.shape[2], : first.shape[3]]

    def _band(self, bordered: Tensor, features: Tensor, top: int) -> Tensor:
        """The new frame's rows from `top` on, divided by the sum of the filters' weights."""
        start = max(top - _MARGIN, 0)
        enlarged = _doubled(features[:, :, start // 2 : (top + _BAND + _MARGIN) // 2])
        totals, weights = [], []
        for frame, heads in (
            (bordered[0], (self.netVerone, self.netHorone)),
            (bordered[1], (self.netVertwo, self.netHortwo)),
        ):
            vertical, horizontal = (head(enlarged)[0].permute(1, 2, 0)[top - start :][:_BAND] for head in heads)
            totals.append(convolve(frame[:, top : top + _BAND + TAPS - 1], vertical, horizontal))
            weights.append(vertical.sum(dim=2) * horizontal.sum(dim=2))
        weight = torch.add(*weights)
        return torch.add(*totals) / weight.where(weight.abs() >= 0.01, 1)


class _Stage(nn.Module):
    """`before`, then two convolutions with a rectifier between them."""

    def __init__(self, *before: nn.Module, inputs: int, middle: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.netMain = nn.Sequential(
            *before, nn.Conv2d(inputs, middle, 3, stride, 1), nn.PReLU(), nn.Conv2d(middle, outputs, 3, padding=1)
        )

    def forward(self, features: Tensor) -> Tensor:
        output: Tensor = self.netMain(features)
        return output


class _Encoder(nn.Module):
    """The features at every level but the first, from fine to coarse."""

    def __init__(self) -> None:
        super().__init__()
        self.netVer = nn.ModuleDict(
            {
                str(level): _Stage(nn.PReLU(), inputs=fine, middle=coarse, outputs=coarse, stride=2)
                for level, (fine, coarse) in enumerate(pairwise(_CHANNELS), 1)
            }
        )

    def forward(self, features: Tensor) -> list[Tensor]:
        return [features := down(features) for down in self.netVer.values()]


class _Decoder(nn.Module):
    """Refines each level, and sums them from coarse to fine into features of half the frames' size."""

    def __init__(self) -> None:
        super().__init__()
        rising = _CHANNELS[:0:-1]
        self.netHor = nn.ModuleList(_Stage(nn.PReLU(), inputs=count, middle=count, outputs=count) for count in rising)
        self.netVer = nn.ModuleDict(
            {
                str(level): _Stage(nn.PReLU(), _doubled, inputs=coarse, middle=fine, outputs=fine)
                for level, (coarse, fine) in enumerate(pairwise(rising), 1)
            }
        )

    def forward(self, levels: list[Tensor]) -> Tensor:
        total, *finer = (refine(level).add_(level) for refine, level in zip(self.netHor, levels[::-1], strict=True))
        for up, level in zip(self.netVer.values(), finer, strict=True):
            total = level.add_(up(total)[..., : level.shape[2], : level.shape[3]])
        return cast(Tensor, total)


_doubled = nn.Upsample(scale_factor=2, mode="bilinear")
