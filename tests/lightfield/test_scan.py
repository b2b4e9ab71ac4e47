from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfbench import InputError
from lfbench.lightfield.scan import SCANS, scan_order


def numbered(name, rows, columns):
    grid = np.empty((rows, columns), int)
    for number, index in enumerate(scan_order(name, rows, columns)):
        grid[index] = number
    return grid.tolist()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("raster", [[0, 1, 2], [3, 4, 5], [6, 7, 8]]),
        ("serpentine", [[0, 1, 2], [5, 4, 3], [6, 7, 8]]),
        ("snake", [[0, 1, 2], [5, 4, 3], [6, 7, 8]]),
        ("zig-zag", [[0, 1, 5], [2, 4, 6], [3, 7, 8]]),
        ("diagonal", [[0, 2, 5], [1, 4, 7], [3, 6, 8]]),
        ("spiral", [[6, 7, 8], [5, 0, 1], [4, 3, 2]]),
    ],
)
def test_paths(name, expected):
    assert numbered(name, 3, 3) == expected


def test_zigzag_is_that_of_jpeg():
    assert numbered("zigzag", 8, 8)[0] == [0, 1, 5, 6, 14, 15, 27, 28]  # ITU-T T.81, figure A.6


@given(name=st.sampled_from(SCANS), rows=st.integers(1, 12), columns=st.integers(1, 12))
def test_every_view_comes_once(name, rows, columns):
    assert sorted(scan_order(name, rows, columns)) == list(np.ndindex(rows, columns))


@given(name=st.sampled_from(["serpentine", "spiral"]), side=st.integers(2, 13))
def test_continuous_paths_step_to_a_neighbour(name, side):
    assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in pairwise(scan_order(name, side, side)))


def test_a_misspelt_order_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 'spiral'"):
        scan_order("spirl", 3, 3)
