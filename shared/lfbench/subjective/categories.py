"""What a rating means: its number, the scale's direction, and which rating says "no difference"."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from lfbench.analysis.table import Table, as_number, column_key, is_missing, is_number
from lfbench.errors import InputError
from lfbench.subjective.options import ScaleOptions

DSCS = ("Same", "Slightly worse", "Worse", "Much worse")
DSIS = ("Imperceptible", "Perceptible but not annoying", "Slightly annoying", "Annoying", "Very annoying")
ACR = ("Excellent", "Good", "Fair", "Poor", "Bad")
_LARGEST = 1e6


def category_key(name: str) -> str:
    return column_key(name.replace(",", " "))


def cell_key(cell: str) -> str | float:
    """What the ways of writing one rating or code share."""
    return as_number(cell) if is_number(cell) else cell.casefold()


@dataclass(frozen=True)
class RatingScale:
    categories: Sequence[str]
    """Best first, and numbered down to 1. Empty for a numeric scale."""
    higher_is_better: bool
    same: float | None
    largest: float = _LARGEST

    def values(self, table: Table, column: str) -> list[float | None]:
        """None where no rating was given."""
        if not self.categories:
            numbers = table.numbers(column)
            for row, number in enumerate(numbers):
                if number is not None and abs(number) > self.largest:
                    raise table.fault(column, row, "is far off the scale; correct it, or empty it if it is no rating")
            return numbers
        known = _numbered(self.categories)
        cells = table.cells[column]
        values = {cell: known.get(category_key(cell)) for cell in dict.fromkeys(cells)}
        for cell, value in values.items():
            if value is None and not is_missing(cell):
                remedy = "correct it, or give your own names, best first, with --categories"
                raise table.fault(column, cells.index(cell), f"is not one of {', '.join(self.categories)}; {remedy}")
        return [values[cell] for cell in cells]


def rating_scale(cells: Counter[str], options: ScaleOptions) -> RatingScale:
    """The scale that most of `cells` are on, so that a stray cell is the one that gets reported."""
    distinct = {cell for cell in cells if not is_missing(cell)}
    keys = {category_key(cell) for cell in distinct}
    names = options.categories or max((DSCS, DSIS, ACR), key=lambda scale: len(keys & _numbered(scale).keys()))
    if not options.categories and sum(map(is_number, distinct)) > len(keys & _numbered(names).keys()):
        return _numeric_scale(cells, options)
    same = float(len(names)) if names in (DSCS, DSIS) else None
    if options.same and (same := _numbered(names).get(category_key(options.same))) is None:
        raise InputError(f"--same {options.same!r} is not one of {', '.join(names)}; give one of those")
    return RatingScale(names, True, same)


def _numeric_scale(cells: Counter[str], options: ScaleOptions) -> RatingScale:
    if options.better is None:
        raise InputError("the ratings are numbers, which can run either way; give --better higher or --better lower")
    if options.same and not is_number(options.same):
        raise InputError(f"--same {options.same!r} is not a number, but the ratings are; give a number")
    same = as_number(options.same) if options.same else None
    return RatingScale((), options.better == "higher", same, _largest_rating(cells))


def _largest_rating(cells: Counter[str]) -> float:
    """A few ratings that are over 10, and four times any other, are slips such as 44, or codes such as -99."""
    sizes = sorted(abs(as_number(cell)) for cell in cells.elements() if is_number(cell))
    gaps = (low for low, high in pairwise(sizes[len(sizes) * 3 // 4 :]) if low and high > 10 and high >= 4 * low)
    return min(next(gaps, _LARGEST), _LARGEST)


def _numbered(categories: Sequence[str]) -> dict[str, float]:
    return {category_key(name): float(len(categories) - place) for place, name in enumerate(categories)}
