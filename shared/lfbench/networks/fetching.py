"""Filling a weights folder ahead of time, for machines that have no internet."""

import shutil
from pathlib import Path

import httpx

from lfbench.atomic import replacing
from lfbench.errors import InputError
from lfbench.networks.weights import Weights, check_hash, published


def fetch(weights: Weights, folder: Path) -> None:
    """Have the checked file in `folder`. One that is there already is checked, and never replaced."""
    path = folder / weights.file
    if path.is_file():
        check_hash(weights, path)
        return
    with replacing(path) as partial:
        if weights.url:
            _download(weights.url, partial, path)
            check_hash(weights, partial, weights.url)
        else:
            source = published(weights)
            check_hash(weights, shutil.copyfile(source, partial), str(source))


def _download(url: str, partial: Path, destination: Path) -> None:
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as response, partial.open("wb") as file:
            if not response.is_success:
                raise httpx.HTTPError(f"status {response.status_code}")
            file.writelines(response.iter_bytes())
    except httpx.HTTPError as error:
        raise InputError(f"{url} could not be fetched ({error}); try again, or save it as {destination}") from error
