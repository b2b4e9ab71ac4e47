"""What the frame interpolators' networks share: taking their checkpoint, and fitting a frame to their strides."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from lfbench.errors import InputError
from lfbench.networks.runtime import device, state_dict
from lfbench.networks.weights import locate
from lfbench.synthesis.registry import SYNTHESISERS

Network = TypeVar("Network", bound=nn.Module)


def pretrained(build: Callable[[], Network], method: str) -> Network:
    """The network with the weights of `method`. Layers that served only in training are passed over."""
    (weights,) = SYNTHESISERS[method].weights
    path = locate(weights)
    with torch.device("meta"):
        network = build()
    try:
        # A checkpoint from training on several GPUs has this prefix.
        tensors = {name.removeprefix("module."): tensor for name, tensor in state_dict(weights).items()}
        network.load_state_dict({name: _laid_out(tensors[name]) for name in network.state_dict()}, assign=True)
    except Exception as error:
        raise InputError(
            f"{path}: this is not a checkpoint of {method} ({type(error).__name__}); "
            f"replace it with the published file ({weights.origin})"
        ) from error
    return network.requires_grad_(False).to(device())


def paired(first: Tensor, second: Tensor, multiple: int, mode: str = "constant") -> Tensor:
    """Two frames as one batch, padded at the right and the bottom until `multiple` divides their sides."""
    height, width = first.shape[2:]
    return functional.pad(torch.cat([first, second]).contiguous(), (0, -width % multiple, 0, -height % multiple), mode)


def _laid_out(tensor: Tensor) -> Tensor:
    """Channels last, which spares the CPU a reordering around every convolution."""
    return tensor.float().contiguous(memory_format=torch.channels_last) if tensor.dim() == 4 else tensor.float()
