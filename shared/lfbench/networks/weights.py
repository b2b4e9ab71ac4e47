"""Published checkpoints: where each one is found, and the hash that it must have. Importing this loads no torch."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path

from lfbench.errors import InputError
from lfbench.home import home_folder

EXTRA = "the extra `learned`; install it with pip install '.[learned]'"


@dataclass(frozen=True, kw_only=True)
class Weights:
    id: str
    file: str
    """Its name in the weights folder, where it is looked for first."""
    sha256: str | None
    """None if the published file's is not known. Any file of that name is then taken, and results quote its hash."""
    origin: str
    """Who publishes it, where, and under which licence."""
    wheel: tuple[str, str] | None = None
    """The publisher's distribution, and the path in it."""
    hub: tuple[str, str] | None = None
    """A Hugging Face repository and a file in it, which is fetched on first use."""
    url: str | None = None
    """The publisher's address, from which only `lfbench weights` fetches."""
    member: str | None = None
    """Where the file is a zip archive, the checkpoint's path in it."""


def weights_folder() -> Path:
    return Path(os.environ.get("LFBENCH_WEIGHTS") or home_folder() / "weights").expanduser()


def locate(weights: Weights) -> Path:
    """The checkpoint's file, whose hash has been checked."""
    path = weights_folder() / weights.file
    if not path.is_file():
        path = published(weights)
    check_hash(weights, path)
    return path


def fingerprint(weights: Weights) -> str:
    """What tells this checkpoint from any other. Pinned weights have it even where their file is absent."""
    path = weights_folder() / weights.file
    return (weights.sha256 or (_file_hash(path) if path.is_file() else "missing"))[:16]


def check_hash(weights: Weights, path: Path, source: str | None = None) -> None:
    """`source` names the file in the error, if its path would not."""
    if weights.sha256 and (found := _file_hash(path)) != weights.sha256:
        raise InputError(
            f"{source or path}: its SHA-256 is {found}, but the weights {weights.id} have {weights.sha256}; "
            f"replace it with the published file ({weights.origin})"
        )


def on_this_machine(weights: Weights) -> Path | None:
    """The file in the publisher's installed package, or in the hub's cache, found without the network."""
    with suppress(PackageNotFoundError, ModuleNotFoundError):
        if weights.wheel:
            name, member = weights.wheel
            return Path(str(distribution(name).locate_file(member)))
        if weights.hub:
            from huggingface_hub import try_to_load_from_cache

            cached = try_to_load_from_cache(*weights.hub)
            return Path(cached) if isinstance(cached, str) else None
    return None


def published(weights: Weights) -> Path:
    """The file from the publisher's package or from the hub, whose hash is still to be checked."""
    if path := on_this_machine(weights):
        return path
    if weights.wheel or (weights.hub and not find_spec("huggingface_hub")):
        raise InputError(f"the weights {weights.id} need {EXTRA}")
    if weights.hub:
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(*weights.hub))
        except Exception as error:
            raise _missing(weights, f"could not be fetched from Hugging Face ({type(error).__name__})") from error
    raise _missing(weights, "are missing")


def _missing(weights: Weights, fault: str) -> InputError:
    fetch = f"run `lfbench weights {weights.id}` where there is internet, or " if weights.hub or weights.url else ""
    return InputError(
        f"the weights {weights.id} {fault}; {fetch}put {weights.file} in {weights_folder()}, "
        f"which LFBENCH_WEIGHTS moves. They come from {weights.origin}"
    )


def _file_hash(path: Path) -> str:
    status = path.stat()
    return _sha256(path, status.st_size, status.st_ctime_ns)


@cache
def _sha256(path: Path, size: int, changed: int) -> str:
    """`size` and `changed` serve only to renew the cache."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
