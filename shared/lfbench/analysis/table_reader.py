"""Reading CSV and xlsx as people and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lfbench.analysis.table import UNCOMPUTED, Table, column_key, is_number
from lfbench.analysis.tables import unguarded
from lfbench.errors import InputError, about

MAX_BYTES = 32 * 2**20
MAX_TITLE_ROWS = 50
_ZIP = b"PK\x03\x04"
_SEPARATORS = ",;\t"
_SAVE_AS_CSV = 'save the table as "CSV UTF-8"'
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_ODD_SPACES = re.compile(r"[\u00a0\u2000-\u200a\u202f]")
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


class _Record(NamedTuple):
    line: int
    cells: list[str]


def read_table(path: Path, landmarks: Collection[str], *, has_header: bool = True, max_bytes: int = MAX_BYTES) -> Table:
    """Read the CSV or xlsx file at `path`.

    `landmarks` are names of columns that the caller hopes for. The header is the row that has most of them, which tells
    it from titles above it and settles the separator or the sheet. Without a header, columns are named 1, 2, 3 and on.
    """
    with about(path):
        data, keys = _bytes(path, max_bytes), {column_key(name) for name in landmarks}
        header, *rows = _sheet_records(data, keys) if data.startswith(_ZIP) else _csv_records(_text(data), keys)
        if not has_header:
            rows.insert(0, header)
            width = max(place for row in rows for place, cell in enumerate(row.cells, 1) if cell)
            header = _Record(header.line, [str(place + 1) for place in range(width)])
        else:
            # Files that were joined end to end repeat their header.
            rows = [row for row in rows if row.cells != header.cells]
        if not rows:
            raise InputError(f"no rows below the header on line {header.line}; add the data")
        places = _column_places(header)
        _check_rows(rows, header, places.values())
        cells: dict[str, Sequence[str]] = {name: [row.cells[place] for row in rows] for name, place in places.items()}
        return Table(cells, [row.line for row in rows])


def as_seen(text: str) -> str:
    """`text` with one spelling for accents and spaces that look alike, so that such names are equal."""
    return unicodedata.normalize("NFC", _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text)))


def _bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); give the path of a CSV or xlsx file") from error
    if len(data) > limit:
        raise InputError(f"larger than the limit of {limit // 2**20} MiB for a table; split it")
    return data


def _text(data: bytes) -> str:
    try:
        text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.end].splitlines())
        raise InputError(f"line {line} is not UTF-8 text; {_SAVE_AS_CSV}") from error
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(f"line {line} has the control character {control[0]!r}; remove it, or {_SAVE_AS_CSV}")
    return as_seen(text)


def _records(text: str, separator: str, first_line: int = 1) -> Iterator[_Record]:
    """The rows that are not blank, from `first_line` on."""
    # A quote that is never closed would swallow the rest of the file: it shows by swallowing this last blank line too.
    lines = [*io.StringIO(text), "\n", "\n"][first_line - 1 :]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = first_line
    try:
        for raw in reader:
            if raw and reader.line_num == len(lines):
                raise csv.Error("a quote is never closed")
            cells = [unguarded(cell.strip()) for cell in raw]
            if any(cells):
                yield _Record(start, cells)
            start = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {start}: {error}; check the quotation marks there") from error


def _csv_records(text: str, landmarks: set[str]) -> Iterator[_Record]:
    """The header, then the rows."""
    declared = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    candidates: list[tuple[str, _Record]] = []
    for separator in declared[1].replace('"', ",") if declared else _SEPARATORS:
        # The wrong separator can upset the quoting; with the right one, the fault comes up again in the rows.
        with suppress(InputError):
            for record in islice(_records(text, separator), MAX_TITLE_ROWS + 1):
                candidates.append((separator, record))
    separator, header = _likeliest_header(candidates, landmarks)
    return _records(text, separator, header.line)


def _sheet_records(data: bytes, landmarks: set[str]) -> list[_Record]:
    """The header, then the rows, of the one sheet that holds the table."""
    from lfbench.analysis.workbook import sheet_rows

    sheets = {
        name: [_Record(line, cells) for line, raw in rows.items() if any(cells := list(map(_sheet_cell, raw)))]
        for name, rows in sheet_rows(data).items()
    }
    candidates = [(name, record) for name, records in sheets.items() for record in records[: MAX_TITLE_ROWS + 1]]
    sheet, header = _likeliest_header(candidates, landmarks)
    for name, record in candidates:
        if name != sheet and _landmark_count(record, landmarks) == _landmark_count(header, landmarks):
            raise InputError(f"the sheets {sheet!r} and {name!r} could both be the table; save each as its own file")
    return [record for record in sheets[sheet] if record.line >= header.line]


def _sheet_cell(cell: str) -> str:
    return unguarded(as_seen(_CONTROL.sub(" ", cell)).strip()) if cell else cell


def _likeliest_header(candidates: Sequence[tuple[str, _Record]], landmarks: set[str]) -> tuple[str, _Record]:
    if not candidates:
        raise InputError("no header row; the file should start with the names of its columns")

    def likelihood(candidate: tuple[str, _Record]) -> tuple[int, int, int]:
        record = candidate[1]
        return _landmark_count(record, landmarks), min(sum(map(bool, record.cells)), 3), -record.line

    return max(candidates, key=likelihood)


def _landmark_count(record: _Record, landmarks: set[str]) -> int:
    return len(landmarks.intersection(map(column_key, record.cells)))


def _column_places(header: _Record) -> dict[str, int]:
    """The index of each column that has a name."""
    places: dict[str, int] = {}
    for place, name in enumerate(header.cells):
        if name == UNCOMPUTED:
            raise Table({str(place + 1): [name]}, [header.line]).fault(str(place + 1), 0, "")
        if name and places.setdefault(column_key(name), place) != place:
            if is_number(name):
                remedy = "add a header, or give `lfbench scale` a bare matrix of ratings with --no-header"
                raise InputError(f"line {header.line} holds numbers, and not the names of columns; {remedy}")
            raise InputError(f"line {header.line}: two columns are named {name!r}; rename or delete one")
    return {header.cells[place]: place for place in places.values()}


def _check_rows(rows: Sequence[_Record], header: _Record, places: Collection[int]) -> None:
    """Refuse rows whose cells may have slipped into other columns."""
    width = max(places) + 1
    expected = {0, *places}  # pandas and R number the rows in a first column without a name
    for line, cells in rows:
        if len(cells) < width:
            raise InputError(
                f"line {line}, which starts {cells[0]!r:.60}, has {len(cells)} of the {width} cells that the header on "
                f"line {header.line} names; complete the row or delete it"
            )
        for place, cell in enumerate(cells):
            if cell and place not in expected:
                raise InputError(
                    f"line {line}: {cell!r:.60} is in column {place + 1}, which has no name on line {header.line}; "
                    "name the column, or put quotes around cells that hold the separator, such as decimal commas"
                )
