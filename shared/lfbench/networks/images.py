"""Views as tensors, and back."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lfbench.networks.runtime import device

Samples = NDArray[np.unsignedinteger[Any]]


def as_image(view: Samples, peak: int) -> Tensor:
    """On the device, as (1, 3, height, width) in [0, 1], with the channels last in memory."""
    rgb = np.divide(view, peak, dtype=np.float32, order="C")
    return torch.from_numpy(rgb[None]).to(device()).permute(0, 3, 1, 2)


def as_view(image: Tensor, peak: int) -> Samples:
    """The inverse of `as_image`, clipped and rounded."""
    samples = image[0].permute(1, 2, 0).cpu().numpy() * peak
    view: Samples = np.rint(samples.clip(0, peak, out=samples), out=samples).astype(np.min_scalar_type(peak), order="C")
    return view
