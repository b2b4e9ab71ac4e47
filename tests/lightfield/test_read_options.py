import subprocess
import sys
from typing import get_args

import numpy as np
import pytest

from lfbench import InputError, open_field, read
from lfbench.lightfield.colour import COLOURS
from lfbench.lightfield.options import Colour, ReadOptions
from lightfield.samples import noise, save_views


@pytest.fixture
def array_file(tmp_path):
    np.save(tmp_path / "field.npy", noise())
    return tmp_path / "field.npy"


def test_typed_text_equals_tuples_and_survives_json():
    typed = ReadOptions(grid="3x5", size="64X48", window="4x2+1+0", views="1x3", bit_depth="10", order="snake")
    assert typed == ReadOptions(
        grid=(3, 5), size=(64, 48), window=(4, 2, 1, 0), views=(1, 3), bit_depth=10, order="serpentine"
    )
    assert ReadOptions(**typed.model_dump(mode="json")) == typed


def test_every_colour_can_be_asked_for():
    assert get_args(Colour) == COLOURS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": 9}, "grid: write it as ROWSxCOLUMNS"),
        ({"grid": "0x3"}, "grid"),
        ({"window": (4, 4, 1)}, "window"),
        ({"order": "rowfirst"}, "did you mean 'row-first'"),
        ({"pixel_format": "nv12"}, "unknown pixel format"),
        ({"bit_depth": 17}, "bit_depth"),
        ({"depth": 8}, "depth: unknown key"),
        ({"size": "8x6"}, "size does not apply"),
        ({"colour": "bt601-full"}, "colour does not apply"),
        ({"pattern": "*"}, "one file"),
        ({"layout": "mat"}, "this is a .npy file"),
        ({"order": "spiral"}, "two indices"),
        ({"grid": "5x3"}, "the files hold 3x5"),
        ({"bit_depth": 10}, "the files hold 8 bits"),
        ({"confidence": "alpha"}, "no alpha channel"),
        ({"views": "5x5"}, "only 3x5"),
        ({"window": "4x4+5+0"}, "reaches outside"),
    ],
)
def test_an_option_that_is_malformed_or_does_not_fit_is_refused(array_file, options, message):
    with pytest.raises(InputError, match=rf"field\.npy: .*{message}"):
        open_field(array_file, **options)


def test_cropping(array_file):
    assert np.array_equal(read(array_file, views="1x3", window="4x2+1+3").views, noise()[1:2, 1:4, 3:5, 1:5])
    assert np.array_equal(read(array_file, window="4x2").views, noise()[:, :, 2:4, 2:6])


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import lfbench.lightfield.options", {"numpy"}),
        ("import lfbench; lfbench.read(sys.argv[1])", {"scipy", "h5py", "tifffile", "cv2", "numba"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(tmp_path, code, unwanted):
    command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)", save_views(tmp_path, noise())]
    assert not unwanted & set(subprocess.check_output(command, text=True).split())
