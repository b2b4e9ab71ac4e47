import numpy as np
import pytest

import lfbench
from lightfield.samples import stamped


def test_a_bare_array_serves_wherever_a_light_field_does(tmp_path):
    lfbench.write(stamped(), tmp_path / "out")
    assert np.array_equal(lfbench.read(tmp_path / "out").views, stamped())
    assert np.array_equal(lfbench.synthesize(stamped(), step=1).views, stamped())


def test_a_path_in_place_of_a_light_field_names_the_remedy(tmp_path):
    with pytest.raises(lfbench.InputError, match=r"lfbench\.read"):
        lfbench.score("reference", tmp_path)


def test_numbered_figures_beside_the_folder_of_views_are_not_taken_for_the_field(tmp_path):
    lfbench.write(stamped(), tmp_path / "views")
    for number in (1, 2):
        (tmp_path / f"fig{number}.ppm").write_bytes((tmp_path / f"views/00{number}_000.ppm").read_bytes())
    with pytest.raises(lfbench.InputError, match="holds 2 images that could be views, and its folder views holds 15"):
        lfbench.read(tmp_path, grid="1x2")
    assert lfbench.read(tmp_path, grid="1x2", pattern="fig*").views.shape[:2] == (1, 2)
