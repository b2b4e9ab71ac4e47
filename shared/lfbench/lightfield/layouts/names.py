"""Which files of a folder are the views, and the numbers in their names."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from lfbench.errors import InputError
from lfbench.lightfield.layouts.files import File, suffix
from lfbench.lightfield.layouts.images import IMAGE_SUFFIXES
from lfbench.lightfield.options import give

# A hyphen is a sign only after a separator: view-1-2 has none, and out_-1.5 has one.
_NUMBER = re.compile(r"((?:(?<![^_ (=,])-)?[0-9]+(?:\.[0-9]+)?)")
_DIGITS = re.compile(r"([0-9]+)")
_AUXILIARY = re.compile(
    r"(?<![a-z])(depth|disp|disparity|mask|preview|thumb|thumbnail|conf|confidence|objectid)(map)?s?(?![a-z])",
    re.IGNORECASE,
)


def is_auxiliary(file: File) -> bool:
    """Whether the name is that of a depth map, a mask, a preview or the like."""
    return _AUXILIARY.search(file.name) is not None


def candidates(files: Sequence[File], suffixes: Sequence[str], pattern: str | None) -> list[File]:
    """The files of the given types that may hold views. `pattern` can pick those that look auxiliary."""
    typed = [file for file in files if suffix(file) in suffixes]
    if pattern is None:
        return [file for file in typed if not is_auxiliary(file)]
    picked = [file for file in typed if fnmatchcase(file.name.lower(), pattern.lower())]
    return [file for file in picked if not is_auxiliary(file)] or picked


def families(files: Sequence[File], pattern: str | None = None) -> list[list[File]]:
    """The images that may be views, grouped by their names with the numbers blanked, the largest group first."""
    groups: dict[str, list[File]] = defaultdict(list)
    for file in candidates(files, IMAGE_SUFFIXES, pattern):
        groups[_NUMBER.sub("/", file.name.lower())].append(file)
    # JPEG Pleno keeps depth maps as .pgm beside the .ppm views.
    kept = (group for name, group in groups.items() if not (name.endswith(".pgm") and f"{name[:-3]}ppm" in groups))
    return sorted(kept, key=len, reverse=True)


def pick_views(files: Sequence[File], pattern: str | None) -> list[File]:
    """The one family that is clearly the views."""
    found = families(files, pattern)
    if not found:
        raise InputError(f"holds no images that could be views; check the path, or {give('pattern', repr('*.png'))}")
    if len(found) > 1 and 2 * len(found[1]) > len(found[0]):
        first, second = (_NUMBER.sub("*", family[0].name) for family in found[:2])
        raise InputError(
            f"{len(found[0])} files named {first} and {len(found[1])} named {second} could each be the views; "
            + give("pattern", repr(first), repr(second))
        )
    return found[0]


@dataclass(frozen=True)
class Names:
    """A family's names, taken apart into numeric fields and the text around them."""

    files: Sequence[File]
    texts: Sequence[str]
    """What stands before each field, and after the last."""
    fields: Sequence[Sequence[str]]
    """For each field, how each file writes it."""

    @classmethod
    def parse(cls, files: Sequence[File]) -> "Names":
        """Dots are decimal points, unless that leaves no index, as in view.01.02.png."""
        names = cls._split(files, _NUMBER)
        plain = len({len(_DIGITS.findall(file.name)) for file in files}) == 1
        return cls._split(files, _DIGITS) if plain and not names.varying() else names

    @classmethod
    def _split(cls, files: Sequence[File], number: re.Pattern[str]) -> "Names":
        parts = [number.split(file.name) for file in files]
        return cls(files, parts[0][::2], list(zip(*(part[1::2] for part in parts), strict=True)))

    def integers(self) -> list[int]:
        """The fields that hold a whole number in every name."""
        return [field for field, texts in enumerate(self.fields) if not any("." in text for text in texts)]

    def varying(self) -> list[int]:
        """The whole-number fields that differ between names."""
        return [field for field in self.integers() if len(set(self.values(field))) > 1]

    def values(self, field: int) -> list[int]:
        return [int(text) for text in self.fields[field]]

    def labelled(self, label: str) -> int | None:
        """The whole-number field that follows a word matching `label`."""
        word = re.compile(rf"(?<![a-z])({label})[_ =-]?$", re.IGNORECASE)
        return next((field for field in self.integers() if word.search(self.texts[field])), None)

    def name_for(self, values: Mapping[int, int]) -> str:
        """The name that a file with these values in these fields would have, with * for what cannot be known."""
        name = self.texts[0]
        for field, texts in enumerate(self.fields):
            if field in values:
                name += str(values[field]).zfill(min(map(len, texts)))
            else:
                name += texts[0] if len(set(texts)) == 1 else "*"
            name += self.texts[field + 1]
        return name
