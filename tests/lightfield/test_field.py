import numpy as np
import pytest

from lfbench import InputError, LightField
from lfbench.lightfield.geometry import Geometry
from patterns import stamped

SHAPE = (2, 3, 4, 5)


@pytest.mark.parametrize("channels", [(), (1,), (3,), (4,)])
def test_grey_and_rgba_become_rgb(channels):
    field = LightField(np.full((*SHAPE, *channels), 7, np.uint8))
    assert field.views.shape == (*SHAPE, 3)
    assert (field.views == 7).all()


@pytest.mark.parametrize(
    ("views", "options", "message"),
    [
        (np.zeros((*SHAPE, 3), np.uint16), {}, "give bit_depth"),
        (np.full((*SHAPE, 3), 1024, np.uint16), {"bit_depth": 10}, "1024, too large for 10 bits"),
        (np.full((*SHAPE, 3), -1), {"bit_depth": 10}, "negative"),
        (np.zeros((*SHAPE, 3)), {"bit_depth": 8}, "must be integers"),
        (np.zeros((6, 4, 5, 3), np.uint8), {}, "must have the shape"),
        (np.zeros((*SHAPE, 3), np.uint8), {"bit_depth": 17}, "from 8 to 16"),
        (np.zeros((*SHAPE, 3), np.uint8), {"confidence": np.full(SHAPE, np.nan)}, r"lie in \[0, 1\]"),
        (np.zeros((*SHAPE, 3), np.uint8), {"confidence": np.ones((4, 5))}, "confidence must have the shape"),
        (np.zeros((*SHAPE, 3), np.uint8), {"row_positions": [4, 0]}, "rising"),
    ],
)
def test_bad_arrays_are_refused(views, options, message):
    with pytest.raises(InputError, match=message):
        LightField(views, **options)


def test_a_mapped_file_stays_mapped_and_is_checked_as_it_is_used(tmp_path):
    views = np.lib.format.open_memmap(tmp_path / "views.npy", "w+", np.uint16, (*SHAPE, 3))
    views[1, 2] = 2000
    field = LightField(views, 10)
    assert isinstance(field.views, np.memmap)
    with pytest.raises(InputError, match="too large for 10 bits"):
        field.view(1, 2)


def test_subsampling_keeps_the_borders_where_the_step_does_not_divide():
    sparse = stamped(10, 6).subsample(4)
    assert (sparse.row_positions, sparse.column_positions) == ((0, 4, 8, 9), (0, 4, 5))
    assert sparse.views[:, :, 0, 0, 0].tolist() == [[0, 4, 5], [40, 44, 45], [80, 84, 85], [90, 94, 95]]
    assert sparse.geometry.full_grid == (10, 6)


def test_the_limits_leave_room_for_the_largest_real_data():
    assert Geometry(21, 101, 2160, 3840, 10).view_count == 2121
    with pytest.raises(InputError, match="past the limit"):
        Geometry(200, 200, 4320, 7680, 10)
