import hashlib
import zipfile
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name

import pytest

from lfbench.synthesis.registry import SYNTHESISERS

_NETWORKS = {"rife": "rife.v4:Rife4", "rife-hdv3": "rife.hdv3:RifeHdv3", "sepconv": "sepconv.network:SepConv"}


@pytest.fixture(scope="session")
def seeded_checkpoint(tmp_path_factory):
    """Gives the path of a method's seeded weights, in the form of its published file."""

    @cache
    def save(method):
        import torch

        from seeded_networks import seeded_weights

        with torch.device("meta"):
            network = resolve_name(f"lfbench.synthesis.{_NETWORKS[method]}")()
        tensors = seeded_weights({name: tensor.shape for name, tensor in network.state_dict().items()})
        if method != "sepconv":
            tensors = {f"module.{name}": value for name, value in {**tensors, "teacher.bias": torch.ones(1)}.items()}
        (weights,) = SYNTHESISERS[method].weights
        path = tmp_path_factory.mktemp("weights") / weights.file
        if weights.member:
            with zipfile.ZipFile(path, "w") as archive, archive.open(weights.member, "w") as file:
                torch.save(tensors, file)
        else:
            torch.save(tensors, path)
        return path

    return save


@pytest.fixture(autouse=True)
def seeded_method(request, monkeypatch, seeded_checkpoint):
    """Where a test's parameter `method` is a frame interpolator, it runs on seeded weights."""
    method = request.node.callspec.params.get("method") if hasattr(request.node, "callspec") else None
    if method not in _NETWORKS:
        return
    spec, path = SYNTHESISERS[method], seeded_checkpoint(method)
    (weights,) = spec.weights
    pinned = replace(weights, sha256=weights.sha256 and hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setitem(SYNTHESISERS._own, method, replace(spec, weights=(pinned,)))
    monkeypatch.setenv("LFBENCH_WEIGHTS", str(path.parent))
