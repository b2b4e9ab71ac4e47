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
