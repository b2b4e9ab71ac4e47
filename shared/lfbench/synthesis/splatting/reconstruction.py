"""The `3dgs` method: Gaussians are fitted to the given views, and the others are drawn from them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import numpy as np
import psutil
import torch
from torch import Tensor

from lfbench.errors import InputError
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.views import Pixels, PlacedView, Views, each_view, select
from lfbench.networks.runtime import full_precision
from lfbench.synthesis.flow.images import check_size
from lfbench.synthesis.flow.sources import analyse
from lfbench.synthesis.splatting.cuda import best_rasteriser
from lfbench.synthesis.splatting.parameters import Parameters
from lfbench.synthesis.splatting.ply import write_ply
from lfbench.synthesis.splatting.rig import Rig, find_rig
from lfbench.synthesis.splatting.scene import Cameras, Gaussians
from lfbench.synthesis.splatting.seeding import Seeds, find_seeds
from lfbench.synthesis.splatting.training import train
from lfbench.threads import limit_threads, thread_count

_BYTES_A_PIXEL = 3_000
"""Of one view, for the Gaussians and the optimiser."""
_BYTES_A_GIVEN_PIXEL = 30


@dataclass(frozen=True)
class Model:
    gaussians: Gaussians
    rig: Rig
    background: Tensor
    """(3, 1, 1): the scene's mean colour, which shows where the Gaussians leave light."""

    def view(self, row: int, column: int) -> Pixels:
        """The view at that place of the full grid."""
        geometry = self.rig.geometry
        with _repeatable():
            image = _draw(self.gaussians, self.rig.cameras([(row, column)]), self.background)[0].cpu().numpy()
        samples = np.rint(np.moveaxis(image, 0, 2).clip(0, 1) * geometry.peak)
        return np.ascontiguousarray(samples, geometry.sample_type)


def reconstruct(sparse: Views, seed: int = 0, ply: BinaryIO | None = None) -> Iterator[PlacedView]:
    """Yield the views that `sparse` lacks, and write the Gaussians to `ply` if it is given."""
    geometry = sparse.geometry
    rows, columns = (np.subtract(places, places[0]) for places in (geometry.row_positions, geometry.column_positions))
    missing = [
        (row, column) for row, column in np.ndindex(geometry.full_grid) if row not in rows or column not in columns
    ]
    first = sparse.view(0, 0)
    # With no parallax there is nothing to fit, and Gaussians would only come near the one view that there is.
    unchanging = all(np.array_equal(sparse.view(*index), first) for index in geometry.indices()[1:])
    if ply is not None or (missing and not unchanging):
        model = fit(sparse, seed)
        if ply is not None:
            write_ply(model.gaussians, ply)
    for place in missing:
        yield place, first if unchanging else model.view(*place)


def fit(sparse: Views, seed: int = 0) -> Model:
    """Gaussians for the scene that `sparse` shows. `seed` sets the order in which its views are taken."""
    sparse = select(sparse, range(sparse.geometry.rows), range(sparse.geometry.columns))  # counts positions from 0
    geometry = sparse.geometry
    if seed < 0:
        raise InputError(f"the seed is {seed}; it must be 0 or more")
    if geometry.view_count < 2:
        raise InputError(f"{geometry}: one view shows no depth; give two or more")
    check_size(geometry)
    _check_memory(geometry)
    views = dict(each_view(sparse))
    rig, seeds = _survey(sparse, views)
    # The fit is in units of the brightest sample, so that its steps suit dark views too.
    white, device = max(1, *(int(view.max()) for view in views.values())), best_rasteriser()[1]
    gain = white / geometry.peak

    def target(index: Index) -> Tensor:
        planes = np.divide(np.moveaxis(views[index], 2, 0), white, dtype=np.float32, order="C")
        return torch.from_numpy(planes).to(device)

    with _repeatable():
        start = Parameters(*(tensor.to(device) for tensor in Parameters.of(seeds, rig, white)))
        background = start.colours.mean(dim=1).reshape(3, 1, 1)
        fitted = train(start, rig, target, partial(_draw, background=background), seed)
        return Model(fitted.dimmed(gain).gaussians(rig), rig, gain * background)


def _check_memory(geometry: Geometry) -> None:
    needed = geometry.height * geometry.width * _BYTES_A_PIXEL + geometry.pixels * _BYTES_A_GIVEN_PIXEL
    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{geometry}: 3dgs needs {needed / 2**30:.1f} GiB of memory and {free / 2**30:.1f} GiB is free; "
            "take a part with the views or window option, or use the method flow"
        )


def _survey(sparse: Views, views: dict[Index, Pixels]) -> tuple[Rig, Seeds]:
    geometry = sparse.geometry
    estimates = analyse(geometry, views, true_relief=True)
    poses = np.reshape([estimates[index].pose for index in geometry.indices()], (geometry.rows, geometry.columns, 2, 2))
    seeds = find_seeds(views, estimates)
    return find_rig(geometry, poses, seeds, sparse.camera), seeds


def _draw(gaussians: Gaussians, cameras: Cameras, background: Tensor) -> Tensor:
    colour, alpha = torch.split(best_rasteriser()[0](gaussians, cameras), [3, 1], dim=1)
    return torch.addcmul(colour, 1 - alpha, background)


@contextmanager
def _repeatable() -> Iterator[None]:
    """torch on one thread, since its rounding depends on how it shares work out. The rasteriser keeps all of them."""
    threads = thread_count()
    with limit_threads(1), full_precision(), limit_threads(threads), torch.inference_mode(False):
        yield
