"""Checkpoints in the store, from where workers that have no internet take them."""

import shutil
from collections.abc import Iterable, Mapping
from typing import BinaryIO

from lfbench.atomic import replacing
from lfbench.errors import InputError, unknown
from lfbench.jobs.store import Store
from lfbench.metrics.registry import METRICS
from lfbench.networks.weights import Weights, check_hash, weights_folder
from lfbench.registry import Spec
from lfbench.synthesis.registry import SYNTHESISERS

_METHODS: dict[str, Mapping[str, Spec]] = {"interpolator": SYNTHESISERS, "scorer": METRICS}


def weights_of(*services: str) -> list[Weights]:
    """Those that the services' jobs may need; with no service named, all."""
    specs = (spec for service in services or _METHODS for spec in _METHODS.get(service, {}).values())
    return [weights for spec in specs for weights in spec.weights]


def put_weights(file_name: str, source: BinaryIO, known: Iterable[Weights], store: Store) -> None:
    by_name = {weights.file: weights for weights in known}
    if file_name not in by_name:
        raise unknown("file of weights", file_name, by_name)
    with store.scratch() as folder:
        with (folder / file_name).open("wb") as file:
            shutil.copyfileobj(source, file)
        if not (folder / file_name).stat().st_size:
            raise InputError(f"{file_name}: nothing came on standard input; redirect the file to it")
        check_hash(by_name[file_name], folder / file_name)
        store.put_file(_name(by_name[file_name]), folder / file_name)


def take_weights(wanted: Iterable[Weights], store: Store) -> None:
    """Copy those that the store has, and this machine has not, into the weights folder."""
    for weights in wanted:
        path = weights_folder() / weights.file
        if not path.exists() and store.exists(_name(weights)):
            with replacing(path) as partial:
                shutil.copyfile(store.file(_name(weights)), partial)


def _name(weights: Weights) -> str:
    return f"weights/{weights.file}"
