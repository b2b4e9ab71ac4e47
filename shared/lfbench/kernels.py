"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from lfbench.shipped_kernels import use_shipped_kernels

Function = TypeVar("Function", bound=Callable[..., Any])
Scalar = TypeVar("Scalar", bound=np.generic)

_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}

use_shipped_kernels()


def kernel(function: Function) -> Function:
    """Compile `function`, letting sums be reordered so that they vectorise.

    numba's cache notices changes only to a kernel's own file, so a kernel calls no kernel of another file.
    """
    return cast(Function, numba.njit(fastmath=True, **_OPTIONS)(function))


def exact_kernel(function: Function) -> Function:
    """Compile `function` with IEEE arithmetic in the order written, which rounds alike on every machine."""
    return cast(Function, numba.njit(**_OPTIONS)(function))


def as_input(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """A contiguous read-only view of `array`, since numba compiles again for every other kind."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
