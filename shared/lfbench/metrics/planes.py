"""The check that every metric on a pair of planes starts with."""

import numpy as np

from lfbench.errors import InputError
from lfbench.kernels import as_input
from lfbench.lightfield.colour import Planes


def checked_planes(reference: Planes, distorted: Planes, min_side: int = 1) -> tuple[Planes, Planes]:
    """Two planes as kernels take them. Kernels check no bounds, so nothing reaches them but through here."""
    if reference.ndim != 2 or reference.shape != distorted.shape:
        raise InputError(f"two planes of one size are needed, not {reference.shape} and {distorted.shape}")
    if min(reference.shape) < min_side:
        raise InputError(f"planes of {reference.shape} are too small; {min_side} pixels a side are needed")
    if not (np.can_cast(reference.dtype, np.uint16) and np.can_cast(distorted.dtype, np.uint16)):
        raise InputError(f"planes must be uint8 or uint16, not {reference.dtype} and {distorted.dtype}")
    return as_input(reference.astype(np.uint16, copy=False)), as_input(distorted.astype(np.uint16, copy=False))
