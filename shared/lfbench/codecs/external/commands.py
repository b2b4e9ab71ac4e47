"""Command templates. One is split into words before it is filled in, and no shell ever sees it."""

import re
import shlex
from collections.abc import Collection, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from lfbench.errors import InputError

GEOMETRY = ("rows", "columns", "views", "width", "height", "bit_depth", "row_positions", "column_positions")
_MAX_CHARACTERS = 2000
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SHELL_WORDS = ("|", "||", "&&", ";", "<", ">", ">>", "2>&1")

Command = Annotated[
    tuple[Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")], ...],
    BeforeValidator(lambda value: shlex.split(value) if isinstance(value, str) else value),
    Field(min_length=1, max_length=200),
]


def placeholders(command: Command) -> set[str]:
    return {name for word in command for name in _PLACEHOLDER.findall(word)}


def check_command(command: Command, required: Collection[str], optional: Collection[str] = ()) -> None:
    allowed, used = [*required, *optional, "package", "threads", *GEOMETRY], placeholders(command)
    if sum(map(len, command)) > _MAX_CHARACTERS:
        raise InputError(f"the command has more than {_MAX_CHARACTERS:,} characters; put it in a script")
    if strays := used.difference(allowed):
        raise InputError(f"{{{min(strays)}}} is not given to this command; it may use {', '.join(allowed)}")
    if lacking := set(required) - used:
        raise InputError(f"the command must use {{{min(lacking)}}}")
    if operator := next((word for word in command if word in _SHELL_WORDS), None):
        raise InputError(f"{operator} needs a shell, and commands run without one; put the steps in a script")


def filled(command: Command, values: Mapping[str, object]) -> list[str]:
    return [_PLACEHOLDER.sub(lambda match: str(values[match[1]]), word) for word in command]
