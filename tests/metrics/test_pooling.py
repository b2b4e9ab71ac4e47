from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfbench import InputError
from lfbench.metrics.pooling import Pooling
from lfbench.metrics.registry import METRICS

DECIBEL, SIMILARITY = METRICS["psnr-y"], METRICS["ssim"]
DISTANCE = replace(SIMILARITY, scale="distance")


@pytest.mark.parametrize(
    ("name", "metric", "values", "expected"),
    [
        ("mean", DECIBEL, [30, 40], 35),
        ("minkowski:1", DECIBEL, [30, 40], -10 * np.log10((1e-3 + 1e-4) / 2)),
        ("minkowski:100", DECIBEL, [110, 110], 110),
        ("minkowski:2", SIMILARITY, [0.7, 0.6], 1 - np.sqrt(0.125)),
        ("minkowski", SIMILARITY, [1, 1], 1),
        ("minkowski", DISTANCE, [0, 2], 8**0.25),
        ("worst", DECIBEL, range(11), 0.5),
        ("worst:7", DECIBEL, range(100), 3),
        ("worst:0.1", SIMILARITY, [0.9, 0.5], 0.5),
        ("worst:50%", DISTANCE, [1, 2, 3], 2.5),
    ],
)
def test_closed_forms(name, metric, values, expected):
    assert Pooling.parse(name).pool(list(values), metric) == pytest.approx(expected)


@given(values=st.lists(st.floats(0, 1), min_size=1, max_size=30), name=st.sampled_from(["minkowski:3", "worst:25"]))
def test_pooling_lies_between_the_worst_view_and_the_mean(values, name):
    for metric in (DECIBEL, SIMILARITY):
        assert min(values) - 1e-9 <= Pooling.parse(name).pool(values, metric) <= np.mean(values) + 1e-9


@pytest.mark.parametrize("name", ["median", "mean:2", "worst:0", "worst:101", "minkowski:nan", "minkowski:x"])
def test_bad_names_are_refused(name):
    with pytest.raises(InputError, match="pooling"):
        Pooling.parse(name)
