"""How a command finds its gateway. The key is taken from the environment alone, to keep it out of process lists."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from lfbench.errors import InputError
from lfbench_cli.printing import print_json, print_table

if TYPE_CHECKING:
    from pydantic import BaseModel

    from lfbench.api.client import Client

DEFAULT_URL = "http://127.0.0.1:8000"
Url = Annotated[str, typer.Option(envvar="LFBENCH_URL", help="The gateway. The API key is read from LFBENCH_API_KEY.")]


def connect(url: str) -> "Client":
    from lfbench.api.client import Client

    if not os.environ.get("LFBENCH_API_KEY"):
        raise InputError("set LFBENCH_API_KEY to the key that the lab gave you")
    return Client(url, os.environ["LFBENCH_API_KEY"])


def print_list(items: Iterable["BaseModel"], columns: Sequence[str], as_json: bool) -> None:
    if as_json:
        print_json([item.model_dump(mode="json") for item in items])
        return
    rows = [["" if (value := getattr(item, name)) is None else str(value) for name in columns] for item in items]
    print_table([list(columns), *rows], text_columns=len(columns))
