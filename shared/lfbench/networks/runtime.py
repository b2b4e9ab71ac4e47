"""Loading and running networks so that every device gives the same results."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

import torch

from lfbench.networks.weights import Weights, locate
from lfbench.threads import thread_count


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def device_name() -> str:
    return torch.cuda.get_device_name() if device().type == "cuda" else "cpu"


def state_dict(weights: Weights) -> dict[str, torch.Tensor]:
    """The checkpoint's tensors, on the CPU. No code in the file is run."""
    path = locate(weights)
    if weights.file.endswith(".safetensors"):
        from safetensors.torch import load_file

        return load_file(path)
    source = BytesIO(zipfile.Path(path, weights.member).read_bytes()) if weights.member else path
    tensors: dict[str, torch.Tensor] = torch.load(source, map_location="cpu", weights_only=True)
    return tensors


@contextmanager
def full_precision() -> Iterator[None]:
    """Run torch on `thread_count()` threads and without TF32, whose 10-bit mantissas would move scores."""
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    threads, before = torch.get_num_threads(), (cudnn.allow_tf32, matmul.allow_tf32)
    torch.set_num_threads(thread_count())
    cudnn.allow_tf32 = matmul.allow_tf32 = False
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        cudnn.allow_tf32, matmul.allow_tf32 = before
