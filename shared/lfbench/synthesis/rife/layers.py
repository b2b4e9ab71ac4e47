"""The steps that both generations of RIFE share.

A flow has four channels: (x, y) in pixels from the new frame to the first frame, then to the second.
"""

import torch
from torch import Tensor
from torch.nn import functional


def resized(image: Tensor, factor: float) -> Tensor:
    return image if factor == 1 else functional.interpolate(image, scale_factor=factor, mode="bilinear")


def joined(*images: Tensor) -> Tensor:
    """The images' channels side by side, written straight into the layout that convolutions take."""
    return torch.cat([image.permute(0, 2, 3, 1) for image in images], dim=3).permute(0, 3, 1, 2)


def warped(pair: Tensor, flow: Tensor, scale: int = 1) -> Tensor:
    """Both images of `pair`, (2, channels, height, width), sampled where `flow` points and then shrunk by `scale`."""
    height, width = pair.shape[2:]
    axes = [torch.linspace(-1, 1, side, device=pair.device) for side in (width, height)]
    grid = torch.stack(torch.meshgrid(axes, indexing="xy"))
    pixel = flow.new_tensor([2 / (width - 1), 2 / (height - 1)]).view(2, 1, 1)
    places = torch.addcmul(_centres(grid, scale), _centres(flow.reshape(2, 2, height, width), scale), pixel)
    samples = functional.grid_sample(pair, places.permute(0, 2, 3, 1), padding_mode="border", align_corners=True)
    return resized(samples, 1 / min(scale, 2))


def blended(pair: Tensor, mask: Tensor) -> Tensor:
    """The mix of two warped frames, where `mask` is the logit of the first one's share."""
    return torch.lerp(pair[1:], pair[:1], mask.sigmoid())


def _centres(image: Tensor, scale: int) -> Tensor:
    """The central 2x2 pixels of each square of side `scale`, which are all that bilinear shrinking reads."""
    if scale <= 2:
        return image
    for axis in (-2, -1):
        image = torch.unflatten(image, axis, (-1, scale)).narrow(axis, scale // 2 - 1, 2).flatten(axis - 1, axis)
    return image
