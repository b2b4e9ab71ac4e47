"""The error that bad input raises, and the wording that its messages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """Input that the user can mend. The message names the file, the cause and the remedy."""


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Put `subject`, such as a file's name, in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one if there is any."""
    choices = list(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    return InputError(f"unknown {kind} {name!r}{hint}; choose from {', '.join(choices)}")


def invalid(error: "ValidationError") -> InputError:
    """The faults that pydantic found as one message, each behind the key that it concerns."""
    faults = []
    for fault in error.errors():
        place = ".".join(str(part) for part in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "unknown key; remove it or check its spelling"
        elif fault["type"] != "value_error" and isinstance(fault["input"], str | int | float):
            cause += f", not {fault['input']!r:.60}"
        faults.append(f"{place}: {cause}" if place else cause)
    return InputError("; ".join(faults[:10]))
