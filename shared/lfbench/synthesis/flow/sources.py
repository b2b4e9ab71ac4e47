"""From a grid of given views to the pose and the disparity of each. Splatting starts from them too."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.views import Pixels
from lfbench.synthesis.flow.disparity import Neighbour, larger_is_nearer, refine_disparity, texture_of
from lfbench.synthesis.flow.images import Floats, Grey, follow, optical_flow
from lfbench.synthesis.flow.poses import disparity_of, fit_poses, flipped
from lfbench.threads import thread_map


class Estimate(NamedTuple):
    disparity: Floats
    """Larger for nearer points."""
    pose: Floats
    """The move from the central view."""


def analyse(geometry: Geometry, views: dict[Index, Pixels], *, true_relief: bool = False) -> dict[Index, Estimate]:
    """The pose and the disparity of each of the `views`.

    Without occlusion a scene looks the same inside out. `true_relief` then takes the grid to be in the usual order.
    """
    greys, textures = _prepare(views)
    centre = geometry.rows // 2, geometry.columns // 2
    poses = _find_poses(geometry, greys, centre)

    def neighbours(index: Index) -> dict[Index, Neighbour]:
        adjacent = (other for other in views if abs(other[0] - index[0]) + abs(other[1] - index[1]) == 1)
        return {other: Neighbour(textures[other], poses[other] - poses[index]) for other in adjacent}

    def estimate(index: Index) -> Floats:
        around = neighbours(index)
        guesses = [disparity_of(optical_flow(greys[index], greys[other]), around[other].move) for other in around]
        return refine_disparity(textures[index], list(around.values()), guesses)

    disparities = dict(zip(views, thread_map(estimate, views), strict=True))
    likely = not true_relief or _is_usual(geometry, poses)
    if not larger_is_nearer(textures[centre], list(neighbours(centre).values()), disparities[centre], likely):
        for index in views:
            disparities[index], poses[index] = -disparities[index], flipped(poses[index])
    return {index: Estimate(disparities[index], poses[index]) for index in views}


def _is_usual(geometry: Geometry, poses: dict[Index, Floats]) -> bool:
    """Whether a larger disparity moves left along a row, or up along a lone column, as a nearer point usually does."""
    last, axis = ((0, geometry.columns - 1), 0) if geometry.columns > 1 else ((geometry.rows - 1, 0), 1)
    return bool((poses[last] - poses[0, 0])[1, axis] <= 0)


def _prepare(views: dict[Index, Pixels]) -> tuple[dict[Index, Grey], dict[Index, Floats]]:
    """The views in 8-bit grey for optical flow, and their textures. Both are scaled by the brightest sample."""
    brightest = max(1, *(int(view.max()) for view in views.values()))
    greys, textures = {}, {}
    for index, view in views.items():
        grey = np.asarray(cv2.cvtColor(np.divide(view, brightest, dtype=np.float32), cv2.COLOR_RGB2GRAY), np.float32)
        greys[index], textures[index] = np.rint(255 * grey).astype(np.uint8), texture_of(grey)
    return greys, textures


def _find_poses(geometry: Geometry, greys: dict[Index, Grey], centre: Index) -> dict[Index, Floats]:
    others = [index for index in greys if index != centre]
    flows = _flows_from(centre, others, greys)
    places = np.array([(geometry.row_positions[row], geometry.column_positions[column]) for row, column in others])
    places -= geometry.row_positions[centre[0]], geometry.column_positions[centre[1]]
    poses = fit_poses(greys[centre], places.astype(np.float64), flows)
    return {centre: np.zeros((2, 2), np.float32), **dict(zip(others, poses, strict=True))}


def _flows_from(centre: Index, others: list[Index], greys: dict[Index, Grey]) -> Iterator[Floats]:
    """Optical flow holds only between near views, so that to a far one is chained through those between."""

    def inner(index: Index) -> Index:
        row, column = np.add(index, np.sign(np.subtract(centre, index)))
        return int(row), int(column)

    links = dict(zip(others, thread_map(lambda to: optical_flow(greys[inner(to)], greys[to]), others), strict=True))

    def chained(index: Index) -> Floats:
        flow = links[index]
        while (index := inner(index)) != centre:
            flow = links[index] + follow(flow, links[index])
        return flow

    return thread_map(chained, others)
