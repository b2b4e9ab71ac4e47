"""Handing views to torch, and sharing the cores between views and torch's own threads."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lfbench.lightfield.geometry import Index
from lfbench.lightfield.views import Views
from lfbench.metrics.pair import Fields
from lfbench.networks.runtime import device, full_precision
from lfbench.threads import limit_threads, thread_count, thread_map

Item = TypeVar("Item")
Result = TypeVar("Result")

Grids = NDArray[np.float64]
"""(stimuli, rows, columns)."""

_PIXELS_AT_ONCE = 2**21
"""A network holds about 1 kB for each pixel."""


def as_image(source: Views, index: Index) -> Tensor:
    """One view on the device, as (1, 3, height, width) in [0, 1], with the channels last in memory."""
    rgb = np.divide(source.view(*index), source.geometry.peak, dtype=np.float32, order="C")
    return torch.from_numpy(rgb[None]).to(device()).permute(0, 3, 1, 2)


def side_by_side(function: Callable[[Item], Result], items: Sequence[Item], pixels_each: int) -> list[Result]:
    """A thread for each item, which never waits for another, as far as memory allows; torch gets the other cores."""
    cores = thread_count()
    at_once = 1 if device().type == "cuda" else max(1, min(cores, len(items), _PIXELS_AT_ONCE // pixels_each))

    @torch.inference_mode()
    def run(item: Item) -> Result:
        torch.set_num_threads(cores // at_once)
        return function(item)

    # Entered once, outside the threads, since the settings that it restores are global.
    with full_precision(), limit_threads(at_once):
        return list(thread_map(run, items))


def view_by_view(fields: Fields, against: Callable[[Tensor], Callable[[Tensor], float]]) -> Grids:
    """`against(reference)` does the work on one reference view, and returns what scores a distorted view by it."""
    geometry = fields.reference.geometry

    def score_view(index: Index) -> list[float]:
        score = against(as_image(fields.reference, index))
        return [score(as_image(stimulus, index)) for stimulus in fields.stimuli]

    values = side_by_side(score_view, geometry.indices(), geometry.height * geometry.width)
    return np.transpose(values).reshape(-1, geometry.rows, geometry.columns)
