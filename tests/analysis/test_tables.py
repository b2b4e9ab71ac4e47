import csv
import io
import math
import re
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from lfbench.analysis.table_reader import MAX_BYTES, read_table
from lfbench.analysis.tables import csv_text, unguarded
from lfbench.errors import InputError

CLEAN = "scene,bpp,psnr\n007,0.125,30.125\nNA,0.25,\ncafé,1,-4.5\n"
SEMICOLONS = CLEAN.replace(",", ";")
SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "titles": 'Results; final, really,\n"Scene:",all\n\n,Rate,Quality\n' + CLEAN,
    "invisible characters": CLEAN.replace("NA", "N\u200bA"),
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "quotes after spaces": CLEAN.replace("0.25", ' "0.25" '),
    "header case": CLEAN.replace("scene,bpp,psnr", "Scene,BPP,PSNR"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": 'scene,bpp,psnr\n007,"0,125","30,125"\nNA,"0,25",\ncafé,1,"-4,5"\n',
    "other spellings of numbers": CLEAN.replace(",0.125", ",1.25E-01")
    .replace("-4", "\u22124")
    .replace("5,\n", "5,N/A\n"),
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "row numbers": "".join(f"{number or ''},{line}\n" for number, line in enumerate(CLEAN.splitlines())),
    "repeated header": CLEAN.replace("NA,", "\ufeffscene,bpp,psnr\nNA,"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ["scene", "bpp"])

    return read


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_tables_as_people_save_them(read, text):
    table = read(text)
    assert len(table.columns) == 3
    assert table.names(table.column("scene")) == ["007", "NA", "café"]
    assert table.numbers(table.column("bpp")) == [0.125, 0.25, 1]
    assert table.numbers(table.column("psnr")) == [30.125, None, -4.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("scene,bpp\n\n", "no rows"),
        (CLEAN.encode("cp1252"), "line 4 is not UTF-8.*CSV UTF-8"),
        (CLEAN.encode("utf-16"), "line 1 is not UTF-8"),
        (CLEAN.replace("NA", "NA\0"), "line 3 has the control character"),
        (CLEAN.replace("NA", "\x1b[31mNA"), "line 3 has the control character"),
        (CLEAN.replace(",0.125", ",0,125"), "line 2: '30.125' is in column 4.*decimal commas"),
        (f"```csv\n{CLEAN}```\n", "line 6, which starts '```'"),
        (CLEAN + "shop,0.5", "line 5.*'shop'.*2 of the 3 cells"),
        (CLEAN.replace("-4.5", '"-4.5') + "shop,1,2\n", "line 4: a quote is never closed"),
        (CLEAN.replace("psnr", "BPP"), "two columns are named 'BPP'"),
    ],
)
def test_broken_files_name_the_place_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize("cell", ["3O.5", "30 dB", "#DIV/0!", "1_000", "1,234.5", "1 234"])
def test_a_cell_that_is_no_number_is_named(read, cell):
    with pytest.raises(InputError, match=f"line 5, column 'bpp': '{cell}' is not a number"):
        read(f'scene;bpp\n\n"two\nlines";1\nb;{cell}\n').numbers("bpp")


@pytest.mark.parametrize(("cell", "other"), [("1,234", "30"), ("1,234", "30.5"), ("1.234", "30,5")])
def test_thousands_are_never_taken_for_decimals(read, cell, other):
    with pytest.raises(InputError, match=f"line 2.*'{cell}' is ambiguous; write 1234"):
        read(f"scene;bpp;psnr\na;{cell};{other}\n").numbers("bpp")


def test_another_column_can_settle_the_decimal_mark(read):
    assert read("scene;bpp;psnr\na;1,234;30,5\n").numbers("bpp") == [1.234]


def test_huge_and_absent_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path / "huge.csv", [])
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 32 MiB"):
        read_table(tmp_path / "huge.csv", [])


ROWS = [["scene", "bpp", "psnr"], ["007", 0.125, 30.125], ["NA", 0.25], [" café", 1.0, -4.5]]


def workbook(change=lambda book: None, **sheets):
    book, file = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


def with_sheet_xml(change):
    file = io.BytesIO()
    with ZipFile(io.BytesIO(workbook(data=ROWS))) as source, ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, change(source.read(name)) if name.endswith("sheet2.xml") else source.read(name))
    return file.getvalue()


def show_seven_as_007(book):
    book["data"]["A2"].value, book["data"]["A2"].number_format = 7, "000"


SAME_WORKBOOK = {
    "clean": workbook(data=ROWS),
    "notes, a title and margins": workbook(notes=[["Read me"]], data=[["Title"], [], *([None, *row] for row in ROWS)]),
    "zeros by format": workbook(show_seven_as_007, data=ROWS),
    "a hidden copy": workbook(lambda book: setattr(book["old"], "sheet_state", "hidden"), old=ROWS[:2], data=ROWS),
    "a wrong stated size": with_sheet_xml(lambda xml: xml.replace(b"A1:C4", b"A1:A1")),
}


@pytest.mark.parametrize("content", SAME_WORKBOOK.values(), ids=SAME_WORKBOOK)
def test_a_workbook_reads_as_its_csv(read, content):
    assert read(content).cells == read(CLEAN).cells


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook(one=ROWS, two=ROWS), "'one' and 'two' could both be the table"),
        (lambda: workbook(data=ROWS)[:-50], "not a readable xlsx"),
        (workbook, "no header"),
        (lambda: with_sheet_xml(lambda xml: xml + b" " * 2**26), "limit of 64 MiB"),
        (lambda: workbook(data=[{"XFD": 1}, *[[1]] * 200]), "limit of 3,000,000 cells"),
        (lambda: with_sheet_xml(lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml), "not a readable xlsx"),
    ],
)
def test_broken_and_swollen_workbooks_are_refused(read, make, message):
    with pytest.raises(InputError, match=message):
        read(make())


def with_formula(cell, calculated):
    """The PSNR of the last row as `cell`, in a workbook that a spreadsheet or only a script has saved."""
    formula = workbook(lambda book: book["data"].cell(4, 3, "=1"), data=ROWS)
    file = io.BytesIO()
    with ZipFile(io.BytesIO(formula)) as source, ZipFile(file, "w") as archive:
        for name in source.namelist():
            xml = re.sub(rb'<c r="C4".*?</c>', cell.encode(), source.read(name))
            archive.writestr(name, xml.replace(b'fullCalcOnLoad="1"', b"") if calculated else xml)
    return file.getvalue()


@pytest.mark.parametrize(
    ("cell", "value"),
    [('<c r="C4"><f>1-1</f><v>0</v></c>', 0), ('<c r="C4" t="str"><f>""</f><v></v></c>', None)],
)
def test_a_formula_gives_its_saved_value(read, cell, value):
    assert read(with_formula(cell, calculated=True)).numbers("psnr")[-1] == value


@pytest.mark.parametrize(("saved", "calculated"), [("", True), ("<v/>", False), ("<v>0</v>", False)])
def test_a_formula_without_its_value_is_refused(read, saved, calculated):
    table = read(with_formula(f'<c r="C4"><f>1+1</f>{saved}</c>', calculated))
    for use in (table.numbers, table.texts):
        with pytest.raises(InputError, match="line 4, column 'psnr': the formula has no saved value"):
            use("psnr")


def test_numbers_are_written_in_full():
    row = dict(zip("abcdef", [0.1 + 0.2, -3, np.float64(-1.5), None, math.nan, "007"], strict=True))
    assert csv_text(list("abcdefg"), [row]) == "a,b,c,d,e,f,g\n0.30000000000000004,-3,-1.5,,,007,\n"


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@SUM(A1)", "'=x", "a;=1", "a\t=1", "a\n=1", '"=1', "'plain"])
def test_text_is_never_a_formula_and_reads_back(read, name):
    text = csv_text(["scene", name], [{"scene": name, name: -1.5}])
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row if cell != "-1.5"]
        assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)
    assert read(text).cells == {"scene": [name], name: ["-1.5"]}


@given(st.text("='\";\t\n -a", min_size=1))
def test_the_guard_can_always_be_undone(name):
    [[cell]] = csv.reader(io.StringIO(csv_text([name], [])))
    assert unguarded(cell) == name
