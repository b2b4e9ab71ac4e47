"""Metrics that take whole fields but have a value for each view."""

import numpy as np
import pytest

from lfbench import LightField
from lfbench.metrics import scoring
from lfbench.metrics.pooling import Pooling
from lfbench.metrics.registry import METRICS
from lfbench.metrics.spec import MetricSpec
from patterns import stamped


def test_grids_from_fields_are_pooled_and_made_only_for_the_stimuli_that_ask(monkeypatch):
    given = []

    def stamps(fields):
        given.extend(fields.stimuli)
        return [stimulus.views[:, :, 0, 0, 0] for stimulus in fields.stimuli]

    monkeypatch.setattr(scoring, "stamps", stamps, raising=False)
    target = "lfbench.metrics.scoring:stamps"
    spec = MetricSpec(id="stamp", description="", target=target, version=1, scale="distance", takes_fields=True)
    monkeypatch.setattr(scoring, "METRICS", {**METRICS, "stamp": spec})
    reference = stamped()
    first, second = (LightField(reference.views + shift) for shift in (1, 2))
    scores = scoring.score_stimuli(reference, [(first, ["lfe"]), (second, ["stamp"])], Pooling.parse("worst:10"))
    assert [list(found) for found in scores] == [["lfe"], ["stamp"]]
    assert [id(field) for field in given] == [id(second)]
    assert np.array_equal(scores[1]["stamp"].per_view, 10 * np.arange(3)[:, None] + np.arange(5) + 2)
    assert scores[1]["stamp"].value == pytest.approx(25.5)
