"""The metrics that piq computes, with its default settings, on RGB."""

from collections.abc import Callable
from functools import partial

import piq
import torch
from torch import Tensor

from lfbench.metrics.learned.running import Grids, view_by_view
from lfbench.metrics.pair import Fields


def _called(metric: Callable[[Tensor, Tensor], Tensor], fields: Fields, *, best: float) -> Grids:
    def score(reference: Tensor, distorted: Tensor) -> float:
        # On identical views piq leaves rounding errors, which MDSI's fourth root magnifies; on black ones, infinity.
        if torch.equal(reference, distorted):
            return best
        value = float(metric(distorted.contiguous(), reference))
        return min(value, best) if best else value

    return view_by_view(fields, lambda reference: partial(score, reference.contiguous()))


gmsd = partial(_called, piq.gmsd, best=0.0)
haarpsi = partial(_called, piq.haarpsi, best=1.0)
mdsi = partial(_called, piq.mdsi, best=0.0)
vsi = partial(_called, piq.vsi, best=1.0)
fsimc = partial(_called, piq.fsim, best=1.0)
