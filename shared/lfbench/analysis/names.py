"""Names as people type them, and as scaling and evaluation must both read them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from unicodedata import normalize

from lfbench.errors import InputError

REFERENCE = "reference"
CENTRED = "centred: the scene has no reference"
"""The note by which a scale tells an evaluation that each scene has a zero of its own."""


def name_key(name: str) -> str:
    """What the ways of typing one name share."""
    return " ".join(normalize("NFKC", name).casefold().split()).rstrip(".")


def matches(name: str, pattern: str) -> bool:
    """In any letter case; `*` stands for any text."""
    return name_key(name) == name_key(pattern) or fnmatchcase(name_key(name), name_key(pattern))


def check_spellings(kind: str, names: Iterable[str]) -> None:
    spellings: dict[str, str] = {}
    for name in sorted(names):
        if (other := spellings.setdefault(name_key(name), name)) != name:
            raise InputError(f"the {kind} {other!r} and {name!r} differ only in case or typing; use one spelling")
