"""The contract of synthesis, checked on every registered method."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lfbench import InputError, LightField, synthesize
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import LazyViews
from lfbench.synthesis.dense import dense_geometry, dense_views, with_step
from lfbench.synthesis.registry import SYNTHESISERS
from lfbench.threads import limit_threads

every_method = pytest.mark.parametrize("method", SYNTHESISERS)
positions = st.sets(st.integers(0, 9), min_size=1, max_size=5).map(sorted)


def noise(rows, columns, size=(8, 8), bit_depth=8):
    views = np.random.default_rng(0).integers(0, 2**bit_depth, (len(rows), len(columns), *size, 3))
    return LightField(views, bit_depth, row_positions=rows, column_positions=columns)


@every_method
@settings(max_examples=12)
@given(positions, positions, st.tuples(st.integers(1, 20), st.integers(1, 20)), st.integers(8, 16))
def test_every_view_comes_once_and_the_given_ones_unchanged(method, rows, columns, size, bit_depth):
    sparse = noise(rows, columns, size, bit_depth)
    placed = list(dense_views(sparse, method))
    assert sorted(index for index, _ in placed) == list(np.ndindex(np.ptp(rows) + 1, np.ptp(columns) + 1))
    for (row, column), view in placed:
        assert (view.shape, view.dtype) == ((*size, 3), sparse.views.dtype)
        assert view.max() < 2**bit_depth
        if row + rows[0] in rows and column + columns[0] in columns:
            assert np.array_equal(view, sparse.views[rows.index(row + rows[0]), columns.index(column + columns[0])])


@every_method
@pytest.mark.parametrize(
    ("size", "bit_depth"), [((434, 625), 10), ((720, 1280), 8), ((8, 8), 16), ((1, 300), 8), ((300, 1), 12)]
)
def test_two_identical_views_give_that_view(method, size, bit_depth):
    view = noise([0], [0], size, bit_depth).views[0, 0]
    dense = synthesize(LightField([[view, view]], bit_depth), step=3, method=method)
    assert (dense.views == view).all()


@every_method
def test_memory_does_not_grow_with_the_grid(method):
    view = noise([0], [0], (96, 96)).views[0, 0]

    def peak(columns):
        sparse = with_step(LazyViews(Geometry(2, columns, 96, 96, 8), lambda row, column: view.copy()), 2)
        tracemalloc.start()
        with limit_threads(1):
            for _ in dense_views(sparse, method):
                pass
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    peak(3)  # loads the kernels
    assert peak(21) < 1.2 * peak(3)


def test_a_step_spaces_the_views_evenly():
    sparse = LightField(noise(range(3), range(2)).views, camera={"intrinsics": {"focal_length_mm": "100"}})
    dense = synthesize(sparse, step=4)
    assert dense.geometry == Geometry(9, 5, 8, 8, 8)
    assert dense.camera == sparse.camera
    assert np.array_equal(dense.views[::4, ::4], sparse.views)


def test_a_step_of_one_changes_nothing():
    field = noise(range(2), range(3))
    assert np.array_equal(synthesize(field, step=1).views, field.views)


@pytest.mark.parametrize("step", [None, 4])
def test_a_field_keeps_its_own_positions(step):
    placed = with_step(noise([0, 4, 8, 9], [2, 6]), step)
    assert dense_geometry(placed.geometry) == Geometry(10, 5, 8, 8, 8)


@pytest.mark.parametrize(
    ("rows", "step", "message"),
    [
        ([0, 1, 2], None, "no view is missing; give a step"),
        ([0, 1, 2], 0, "the step is 0"),
        ([0, 1, 2], 10**6, "past the limit"),
        ([0, 4, 8, 9], 3, r"rows lie at \[0, 4, 8, 9\], not 3 apart"),
        ([0, 4, 9], 4, "not 4 apart"),
    ],
)
def test_a_wrong_step_is_refused(rows, step, message):
    with pytest.raises(InputError, match=message):
        synthesize(noise(rows, [0]), step)


def test_an_unknown_method_is_refused_before_any_view_is_asked_for():
    with pytest.raises(InputError, match="did you mean 'flow'"):
        dense_views(noise([0, 2], [0]), "flo")


def test_listing_the_methods_loads_none():
    code = "import sys, lfbench.synthesis.registry; sys.exit('numpy' in sys.modules or 'cv2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
