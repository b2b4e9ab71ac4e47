"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real

# A spreadsheet set to another separator starts a new cell at a semicolon, a tab or a line end, quoted or not.
_CELL_START = r"(^|[;\t\n])"
# Text that already has apostrophes before a formula gets one more, so that the guard can always be undone.
_FORMULA = r"""(?=['" ]*[-+=@])"""
_UNGUARDED = re.compile(_CELL_START + _FORMULA)
_GUARDED = re.compile(_CELL_START + "'" + _FORMULA)


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """A header and `rows` as CSV. A value that is None, absent or not finite is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def unguarded(cell: str) -> str:
    """`cell` without the apostrophes that `csv_text` puts in front of formulas."""
    return _GUARDED.sub(r"\1", cell) if "'" in cell else cell


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        return repr(float(value)) if math.isfinite(value) else ""
    return _UNGUARDED.sub(r"\1'", re.sub(r"\r\n?", "\n", str(value)))
