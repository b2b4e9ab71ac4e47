"""The cells of an xlsx workbook as text, within limits on what a small file can unpack to."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from typing import Any
from zipfile import ZipFile

# With defusedxml installed, openpyxl refuses XML entities, which could unpack further.
from openpyxl import load_workbook

from lfbench.analysis.table import UNCOMPUTED
from lfbench.errors import InputError

MAX_UNPACKED_BYTES = 64 * 2**20
MAX_CELLS = 3_000_000
_FORMULA = re.compile(rb"<(\w+:)?f[\s/>]")
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')
_REMEDY = 'delete what lies outside the table, or save it as "CSV UTF-8"'


def sheet_rows(data: bytes) -> dict[str, dict[int, list[str]]]:
    """Each visible sheet's rows by their numbers, all of one length. A formula gives its saved value or UNCOMPUTED."""
    try:
        sheets = _read(data)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises anything from KeyError to zlib.error.
        raise InputError(f"not a readable xlsx workbook ({error!s:.100}); save it again as xlsx or CSV") from error
    widths = {name: max(map(len, rows.values()), default=0) for name, rows in sheets.items()}
    _check_size(sum(widths[name] * len(rows) for name, rows in sheets.items()), 0)
    for name, rows in sheets.items():
        for row in rows.values():
            row.extend([""] * (widths[name] - len(row)))
    return sheets


def _read(data: bytes) -> dict[str, dict[int, list[str]]]:
    with ZipFile(io.BytesIO(data)) as archive:
        _check_size(0, sum(member.file_size for member in archive.infolist()))
        parts = [archive.read(member) for member in archive.infolist() if member.filename.endswith(".xml")]
    has_formulas, placeholders = (any(map(mark.search, parts)) for mark in (_FORMULA, _NEVER_CALCULATED))
    sheets: dict[str, dict[int, list[str]]] = {}
    cells = letters = 0
    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions that a saved copy would lose.
        for name, line, row in _computed_rows(data, placeholders) if has_formulas else _plain_rows(data):
            # Gaps cost a file nothing, and one long text can stand in any number of cells.
            cells, letters = cells + max(len(row), 1), letters + sum(map(len, row))
            _check_size(cells, letters)
            if any(row):
                sheets.setdefault(name, {})[line] = row
    return sheets


def _plain_rows(data: bytes) -> Iterator[tuple[str, int, list[str]]]:
    return ((name, line, list(map(_text, row))) for name, line, row in _rows(data, values=True))


def _computed_rows(data: bytes, placeholders: bool) -> Iterator[tuple[str, int, list[str]]]:
    """openpyxl gives values or formulas, never both. Scripts save a formula with no value, or a placeholder of 0."""

    def text(cell: Any, written: Any) -> str:
        unsaved = (cell.value is None and cell.data_type != "str") or (placeholders and cell.value == 0)
        return UNCOMPUTED if unsaved and written.data_type == "f" else _text(cell)

    for (name, line, row), (_, _, formulas) in zip(_rows(data, values=True), _rows(data, values=False), strict=True):
        yield name, line, list(map(text, row, formulas))


def _rows(data: bytes, *, values: bool) -> Iterator[tuple[str, int, tuple[Any, ...]]]:
    with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)) as workbook:
        sheet: Any
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some writers state too small a size, which would drop rows.
                for line, row in enumerate(sheet.iter_rows(), 1):
                    yield sheet.title, line, row


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("0{2,20}", cell.number_format):  # 7, shown as 007
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def _check_size(cells: int, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MiB; {_REMEDY}")
    if cells > MAX_CELLS:
        raise InputError(f"spans more than the limit of {MAX_CELLS:,} cells; {_REMEDY}")
