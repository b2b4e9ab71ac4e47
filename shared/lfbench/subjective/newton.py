"""Newton's method on many small problems at once, as a Python loop over resamples would cost more than the sums."""

from collections.abc import Callable

import numpy as np

from lfbench.errors import InputError
from lfbench.subjective.arrays import Floats, Indices

Evaluation = Callable[[Floats, Indices], tuple[Floats, Floats, Floats]]
"""From the parameters of some problems, and which those are: each one's loss, gradient and Newton step."""

_MAX_STEPS = 500
_LONGEST_STEP = 3.0
_TOLERANCE = 1e-7


def minimise(evaluate: Evaluation, start: Floats) -> Floats:
    """One row of `start` for each problem. A step that does not lower the loss is halved."""
    best, step = start.copy(), np.zeros_like(start)
    lowest, active = np.full(len(start), np.inf), np.arange(len(start))
    for _ in range(_MAX_STEPS):
        loss, gradient, newton = evaluate(best[active] + step[active], active)
        lowered = loss <= lowest[active] * (1 + 1e-13)
        step[active[~lowered]] /= 2
        moved = active[lowered]
        best[moved] += step[moved]
        lowest[moved] = loss[lowered]
        step[moved] = newton[lowered] / np.maximum(np.abs(newton[lowered]).max(1, keepdims=True) / _LONGEST_STEP, 1)
        active = active[~(lowered & (-(gradient * newton).sum(1) < _TOLERANCE))]
        if not len(active):
            return best + step
    raise InputError("the fit did not converge; check the votes, or try the other --model")
