"""Where the given views lie, as their parallax shows it.

A view's pose is the move to it from a reference view, so the difference of two poses is the move from one view to
the other. Nothing is assumed about the sign, the length or the axis of the parallax.
Sums are by einsum, which, unlike a matrix product, starts no threads and adds in one order.
"""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from lfbench.lightfield.geometry import Geometry, Index
from lfbench.synthesis.flow.images import Floats, Grey

Doubles = NDArray[np.float64]

_SAMPLES = 5_000
_ROUNDS = 12


def fit_poses(reference: Grey, places: Doubles, flows: Iterable[Floats]) -> Floats:
    """The poses, (views, 2, 2), of the views at (row, column) `places` from `reference`, by its flows to them.

    The model is flow[pixel, view] = offset[view] + disparity[pixel] * direction[view], where the direction is linear
    in the place. It is fitted by alternating least squares, with less weight on flows that it does not explain.
    Disparity is scaled so that a unit of it is about a pixel between neighbours.
    """
    stride = max(1, round((reference.size / _SAMPLES) ** 0.5))
    points = np.stack([flow[::stride, ::stride].astype(np.float64).reshape(-1, 2) for flow in flows], axis=1)
    texture = cv2.cornerMinEigenVal(reference, 7)[::stride, ::stride].reshape(-1, 1).astype(np.float64).clip(1e-12)
    trust = np.broadcast_to(texture / (texture + np.median(texture)), points.shape[:2])
    weights, offsets = trust, _weighted_mean(points, trust)
    directions = _first_directions(points - offsets, trust, places)
    for _ in range(_ROUNDS):
        disparity = np.einsum("nk,nki,ki->n", weights, points - offsets, directions)
        disparity /= np.einsum("nk,ki->n", weights, directions**2)
        parallax = disparity[:, np.newaxis, np.newaxis] * directions
        misfit = ((points - offsets - parallax) ** 2).sum(axis=-1)
        # Flow errs more the further it goes. Without that allowance a wall would outvote all that stands before it.
        weights = trust / (1 + misfit / (2 * np.median(misfit) + 0.01 + 0.01 * (parallax**2).sum(axis=-1))) ** 2
        offsets = _weighted_mean(points - parallax, weights)
        directions = _next_directions(points - offsets, weights, places, disparity, directions)
    return np.stack([offsets, directions], axis=1).astype(np.float32)


def disparity_of(flow: Floats, move: Floats) -> Floats:
    """The disparity at which `move` comes nearest to `flow`."""
    offset, direction = move
    along = (flow[..., 0] - offset[0]) * direction[0] + (flow[..., 1] - offset[1]) * direction[1]
    return np.asarray(along / max(float((direction**2).sum()), 1e-2), np.float32)


def flipped(move: Floats) -> Floats:
    """The same move, for disparities of the other sign."""
    return move * np.array([[1], [-1]], np.float32)


def bilinear_weights(geometry: Geometry, place: Index) -> Doubles:
    """The weight of each given view, (rows, columns), in the pose of the view at `place`."""
    down, across = (
        [np.interp(at, positions, unit) for unit in np.eye(len(positions))]
        for at, positions in zip(place, (geometry.row_positions, geometry.column_positions), strict=True)
    )
    return np.outer(down, across)


def _weighted_mean(points: Doubles, weights: Doubles) -> Doubles:
    return np.asarray(np.einsum("nk,nki->ki", weights / weights.sum(axis=0), points))


def _first_directions(spread: Doubles, weights: Doubles, places: Doubles) -> Doubles:
    """The principal component of the pixels' flows, among directions that are linear in the place."""
    axes = places[:, places.any(axis=0)]
    basis = np.linalg.qr(np.kron(axes, np.eye(2)))[0].reshape(len(places), 2, -1)
    reduced = np.einsum("nk,nki,kij->nj", np.sqrt(weights), spread, basis)
    component = np.linalg.eigh(np.einsum("ni,nj->ij", reduced, reduced))[1][:, -1]
    return _normalised(basis @ component)


def _next_directions(spread: Doubles, weights: Doubles, places: Doubles, disparity: Doubles, last: Doubles) -> Doubles:
    """The directions that best explain `spread` by `disparity`. They stay near the `last` if there is no depth."""
    inertia = 1e-3
    mass = np.einsum("nk,n->k", weights, disparity**2) + inertia
    pull = np.einsum("nk,n,nki->ki", weights, disparity, spread) + inertia * last
    root = np.sqrt(mass)[:, np.newaxis]
    return _normalised(places @ np.linalg.lstsq(places * root, pull / root)[0])


def _normalised(directions: Doubles) -> Doubles:
    return np.asarray(directions / np.sqrt((directions**2).sum(axis=1).mean()))
