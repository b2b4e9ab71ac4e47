"""Where the given views lie, as their parallax shows it.

A view's pose is the move to it from a reference view, so the difference of two poses is the move from one view to
the other. Nothing is assumed about the sign, the length or the axis of the parallax.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from lfbench.synthesis.flow.images import Floats, Grey

_SAMPLES = 10_000
_ROUNDS = 12


def fit_poses(reference: Grey, flows: Iterable[Floats]) -> Floats:
    """The pose of each view that `flows` lead to from `reference`, as (views, 2, 2).

    With one disparity a pixel, a pixel's flows side by side are a point on one line. The line is their first
    principal component, with less weight on pixels that have no texture or lie far from it.
    Disparity is scaled so that a unit of it is about a pixel between neighbours.
    """
    stride = max(1, round((reference.size / _SAMPLES) ** 0.5))
    points = np.hstack([flow[::stride, ::stride].astype(np.float64).reshape(-1, 2) for flow in flows])
    texture = cv2.cornerMinEigenVal(reference, 7)[::stride, ::stride].ravel().astype(np.float64).clip(1e-12)
    weights = trust = texture / (texture + np.median(texture))
    for _ in range(_ROUNDS):
        centre = np.average(points, axis=0, weights=weights)
        spread = points - centre
        # einsum, unlike a matrix product, starts no threads and adds in one order.
        axis = np.linalg.eigh(np.einsum("ni,nj->ij", spread * weights[:, np.newaxis], spread))[1][:, -1]
        misfit = ((spread**2).sum(axis=1) - np.einsum("ni,i->n", spread, axis) ** 2).clip(0)
        weights = trust / (1 + misfit / (2 * np.median(misfit) + 1e-4)) ** 2
    directions = axis.reshape(-1, 2) * (axis.size / 2) ** 0.5
    return np.stack([centre.reshape(-1, 2), directions], axis=1).astype(np.float32)


def disparity_of(flow: Floats, move: Floats) -> Floats:
    """The disparity at which `move` comes nearest to `flow`."""
    offset, direction = move
    along = (flow[..., 0] - offset[0]) * direction[0] + (flow[..., 1] - offset[1]) * direction[1]
    return np.asarray(along / max(float((direction**2).sum()), 1e-2), np.float32)


def flipped(move: Floats) -> Floats:
    """The same move, for disparities of the other sign."""
    return move * np.array([[1], [-1]], np.float32)
