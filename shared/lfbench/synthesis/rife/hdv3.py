"""The `rife-hdv3` method: three blocks refine the flow to the frame half-way, each in both orders of the frames."""

from collections.abc import Iterator

from torch import Tensor, nn

from lfbench.lightfield.views import PlacedView, Views
from lfbench.synthesis.pretrained import paired, pretrained
from lfbench.synthesis.rife.layers import blended, joined, resized, warped
from lfbench.synthesis.two_frame import by_halving, fill

_CHANNELS = 90
_MULTIPLE = 32


def interpolate(sparse: Views) -> Iterator[PlacedView]:
    """Yield the views that `sparse` lacks."""
    return fill(sparse, by_halving(pretrained(RifeHdv3, "rife-hdv3")))


class RifeHdv3(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.block0, self.block1, self.block2 = _Block(4), _Block(2), _Block(1)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        frames = aligned = paired(first, second, _MULTIPLE)
        flow, mask = (frames.new_zeros(1, channels, *frames.shape[2:]) for channels in (4, 1))
        for block in self.children():
            more_flow, more_mask = block(aligned, mask, flow)
            flow, mask = flow + more_flow, mask + more_mask
            aligned = warped(frames, flow)
        return blended(aligned, mask)[..., : first.shape[2], : first.shape[3]]


class _Block(nn.Module):
    """Corrections to the flow and the mask, found at 1 / `scale` of the frames' size."""

    def __init__(self, scale: int) -> None:
        super().__init__()
        self.scale = scale
        self.conv0 = nn.Sequential(_layer(11, _CHANNELS // 2, stride=2), _layer(_CHANNELS // 2, stride=2))
        self.convblock0, self.convblock1, self.convblock2, self.convblock3 = (
            nn.Sequential(_layer(), _layer()) for _ in range(4)
        )
        self.conv1, self.conv2 = _head(4), _head(1)

    def forward(self, aligned: Tensor, mask: Tensor, flow: Tensor) -> tuple[Tensor, Tensor]:
        aligned, mask, flow = (resized(image, 1 / self.scale) for image in (aligned, mask, flow))
        flow = flow / self.scale
        onward = self._estimate(aligned[:1], aligned[1:], mask, flow)
        back = self._estimate(aligned[1:], aligned[:1], -mask, flow.roll(2, dims=1))
        flow, mask = (onward[0] + back[0].roll(2, dims=1)) * (self.scale / 2), (onward[1] - back[1]) / 2
        return resized(flow, self.scale), resized(mask, self.scale)

    def _estimate(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        features = self.conv0(joined(*inputs))
        for residual in (self.convblock0, self.convblock1, self.convblock2, self.convblock3):
            features = residual(features).add_(features)
        return self.conv1(features), self.conv2(features)


def _layer(inputs: int = _CHANNELS, outputs: int = _CHANNELS, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1), nn.PReLU(outputs))


def _head(outputs: int) -> nn.Module:
    half = _CHANNELS // 2
    return nn.Sequential(
        nn.ConvTranspose2d(_CHANNELS, half, 4, 2, 1), nn.PReLU(half), nn.ConvTranspose2d(half, outputs, 4, 2, 1)
    )
