"""The scheme that fills a grid, on interpolators whose answers are known."""

import weakref

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lfbench import InputError, LightField
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import LazyViews
from lfbench.synthesis.dense import with_step
from lfbench.synthesis.two_frame import by_halving, fill
from lfbench.threads import limit_threads

positions = st.sets(st.integers(0, 20), min_size=1, max_size=4).map(sorted)


def mean(first, second):
    return (first + second) / 2


def ramp(rows, columns):
    """16-bit views of 2x3 pixels that are bilinear in their place."""
    row, column = (axis[..., None, None, None] for axis in np.meshgrid(rows, columns, indexing="ij"))
    views = 1000 * row + 37 * column + 50 * row * column + np.arange(18).reshape(2, 3, 3)
    return LightField(views, 16, row_positions=rows, column_positions=columns)


@given(positions, positions)
def test_each_missing_view_comes_once_and_for_its_exact_place(rows, columns):
    truth = ramp(range(rows[0], rows[-1] + 1), range(columns[0], columns[-1] + 1)).views
    placed = list(fill(ramp(rows, columns), by_halving(mean)))
    given_places = {(row - rows[0], column - columns[0]) for row in rows for column in columns}
    assert sorted(place for place, _ in placed) == sorted(set(np.ndindex(truth.shape[:2])) - given_places)
    for place, view in placed:
        assert np.array_equal(view, truth[place])


@pytest.mark.parametrize(("grid", "step", "calls"), [((9, 9), 4, 72), ((1, 9), 8, 7), ((1, 4), 3, 5), ((6, 1), 5, 11)])
def test_no_frame_is_made_twice(grid, step, calls):
    made = []

    def counted(first, second):
        made.append(mean(first, second))
        return made[-1]

    list(fill(ramp(*map(range, grid)).subsample(step), by_halving(counted)))
    assert len(made) == calls


def test_rows_are_filled_before_columns():
    corners = LightField(np.array([[0, 50], [100, 150]], np.uint8).reshape(2, 2, 1, 1, 1).repeat(3, axis=4))
    views = dict(fill(with_step(corners, 2), by_halving(lambda first, second: 0.5 * first + 0.25 * second**2)))
    top, bottom = 0.25 * 50**2 / 255, 50 + 0.25 * 150**2 / 255
    assert (views[1, 1] == round(0.5 * top + 0.25 * bottom**2 / 255)).all()


def test_overshoot_is_clipped():
    wild = by_halving(lambda first, second: first + torch.tensor([-2.0, 2.0, 0.0]).view(3, 1, 1))
    ((_, view),) = fill(with_step(LightField(np.arange(6).reshape(1, 2, 1, 1, 3), 10), 2), wild)
    assert view.tolist() == [[[0, 1023, 2]]]


def test_the_frames_held_do_not_grow_with_the_grid():
    def most_held(side):
        frames = []

        def watched(first, second):
            # The scheme keeps clipped copies, so it is the frames which come back that tell what it holds.
            frames.extend([weakref.ref(first), weakref.ref(second)])
            return mean(first, second)

        sparse = ramp(range(0, side, 2), range(0, side, 2))
        return max(len({id(frame()) for frame in frames}) for _ in fill(sparse, by_halving(watched)))

    assert most_held(21) <= most_held(7)


def test_the_caller_finds_torch_as_it_left_it():
    before = torch.get_num_threads()
    with limit_threads(before + 1):
        assert {torch.get_num_threads() for _ in fill(ramp([0, 2], [0, 4]), by_halving(mean))} == {before}


def test_huge_views_are_refused_unread():
    sparse = LazyViews(Geometry(1, 2, 8192, 8192, 8, column_positions=(0, 2)), fetch_view=None)
    with pytest.raises(InputError, match="at most 33,554,432 pixels a view; crop"):
        next(fill(sparse, by_halving(mean)))
