"""How a command finds its gateway. The key is taken from the environment alone, to keep it out of process lists."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench.errors import InputError, about
from lfbench_cli.printing import print_json, print_table

if TYPE_CHECKING:
    from pydantic import BaseModel

    from lfbench.api.client import Client
    from lfbench.jobs.conditions import Condition

DEFAULT_URL = "http://127.0.0.1:8000"
Url = Annotated[str, typer.Option(envvar="LFBENCH_URL", help="The gateway. The API key is read from LFBENCH_API_KEY.")]


def connect(url: str) -> "Client":
    from lfbench.api.client import Client

    if not os.environ.get("LFBENCH_API_KEY"):
        raise InputError("set LFBENCH_API_KEY to the key that the lab gave you")
    return Client(url, os.environ["LFBENCH_API_KEY"])


def with_packages_uploaded(
    client: "Client", conditions: Mapping[str, "Condition"], folder: Path
) -> dict[str, "Condition"]:
    """In a file a package is a path from `folder`, or the digest of one that is already uploaded."""
    from lfbench.api.common import DIGEST
    from lfbench.jobs.external_codecs import externals_packaged
    from lfbench.jobs.yaml_file import relative_to_file

    digests: dict[str, str] = {}
    with externals_packaged(conditions, folder) as packaged:
        for name, condition in packaged.items():
            if (given := condition.package) and given not in digests and not re.fullmatch(DIGEST, given):
                with about(f"{name}: {given}"):
                    digests[given] = client.upload_package(relative_to_file(folder, given)).digest
    return {
        name: condition.model_copy(update={"package": digests.get(condition.package or "", condition.package)})
        for name, condition in packaged.items()
    }


def print_list(items: Iterable["BaseModel"], columns: Sequence[str], as_json: bool) -> None:
    if as_json:
        print_json([item.model_dump(mode="json") for item in items])
        return
    rows = [["" if (value := getattr(item, name)) is None else str(value) for name in columns] for item in items]
    print_table([list(columns), *rows], text_columns=len(columns))
