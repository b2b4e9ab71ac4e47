"""Names as people type them, and as scaling and evaluation must both read them."""

from fnmatch import fnmatchcase
from unicodedata import normalize

REFERENCE = "reference"
CENTRED = "centred: the scene has no reference"
"""The note by which a scale tells an evaluation that each scene has a zero of its own."""


def name_key(name: str) -> str:
    """What the ways of typing one name share."""
    return " ".join(normalize("NFKC", name).casefold().split()).rstrip(".")


def matches(name: str, pattern: str) -> bool:
    """In any letter case; `*` stands for any text."""
    return name_key(name) == name_key(pattern) or fnmatchcase(name_key(name), name_key(pattern))
