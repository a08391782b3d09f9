"""Spreadsheets: the values of their visible sheets, with merged cells spread over their range."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import fastexcel
import polars as pl

from qtod.errors import TableError
from qtod.tables import limits
from qtod.tables.layout import sheet_of_grid
from qtod.tables.sheet import Sheet

_NUMBER = r"^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$"
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_STYLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*? s="(\d+)"[^<>/]*>')
_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}  # built in, so a workbook does not list them
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_MERGE = re.compile(rb'<mergeCell ref="([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})"')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_BLOCK = 1 << 22


@dataclass
class _Survey:
    """What fastexcel does not report of a sheet. Rows and columns count from 0."""

    left: int = 0
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)  # left, top, right, bottom
    percents: dict[int, set[int]] = field(default_factory=dict)  # the rows of each column that are shown as such
    uncalculated: bool = False


def sheet_names(path: Path) -> list[str]:
    """The visible sheets that have more than a header."""
    with _open(path) as book:
        names = []
        for name in book.sheet_names:
            _survey(path, name)
            sheet = book.load_sheet(name, header_row=None, dtypes="string")
            if sheet.visible == "visible" and sheet.height > 1:
                names.append(name)
        return names


def read_workbook(path: Path, name: str) -> Sheet:
    with _open(path) as book:
        survey = _survey(path, name)
        grid = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    limits.check_shape(grid.height - 1, grid.width)
    # A date has a time of midnight, and a time has the spreadsheet's first day.
    grid = grid.select(pl.all().str.replace(r"^1899-12-3\d (\d\d:\d\d):00$|^1899-12-3\d (\S+)$", "${1}${2}"))
    grid = grid.select(pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}"))
    sheet = sheet_of_grid(_spread(_with_percents(grid, survey), survey))
    sheet.numbers = {header for header, cells in sheet.cells.items() if cells.str.contains(_NUMBER).all()}
    if survey.uncalculated:
        sheet.notes.append("Some formulas have no saved result. Open the workbook and save it again.")
    return sheet


@contextmanager
def _open(path: Path) -> Iterator[fastexcel.ExcelReader]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                limits.check_workbook_size(sum(member.file_size for member in archive.infolist()))
        yield fastexcel.read_excel(path)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError) as error:
        raise TableError("it is damaged, has a password, or is not a workbook") from error


def _survey(path: Path, name: str) -> _Survey:
    """Also refuses a sheet with a far-flung cell, for which the reader would set aside the whole rectangle."""
    survey = _Survey()
    if not zipfile.is_zipfile(path):
        return survey
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return survey
        letters, bottom, rest = set[bytes](), 0, b""
        percent_styles = _percent_styles(archive)
        with archive.open(_member(archive, name)) as file:
            while block := file.read(_BLOCK):
                text, rest = rest + block, block[-100:]
                if cells := _FILLED_CELL.findall(text):
                    letters.update(cell[0] for cell in cells)
                    bottom = max(bottom, int(cells[-1][1]))
                for column, row, style in _STYLED_CELL.findall(text) if percent_styles else ():
                    if int(style) in percent_styles:
                        survey.percents.setdefault(_place(column), set()).add(int(row) - 1)
                survey.merges += [(_place(a), int(b) - 1, _place(c), int(d) - 1) for a, b, c, d in _MERGE.findall(text)]
                survey.uncalculated |= _UNCALCULATED.search(text) is not None
    places = list(map(_place, letters)) or [0]
    survey.left = min(places)
    limits.check_sheet_area(bottom, max(places) - survey.left + 1)
    return survey


def _percent_styles(archive: zipfile.ZipFile) -> set[int]:
    """A "%" in a format multiplies by 100, unless it is quoted or escaped."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {it.get("numFmtId", ""): it.get("formatCode", "") for it in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = _PERCENT_FORMATS | own
    codes = (formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {place for place, code in enumerate(codes) if "%" in _FORMAT_LITERAL.sub("", code)}


def _member(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    links = {s.get("name"): value for s in sheets for key, value in s.items() if key.endswith("}id")}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {relation.get("Id"): relation.get("Target", "") for relation in relations}[links[name]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _place(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _with_percents(grid: pl.DataFrame, survey: _Survey) -> pl.DataFrame:
    """A cell that is shown as 15% is saved as 0.15."""
    for place, rows in survey.percents.items():
        if place - survey.left < grid.width:
            cell = pl.nth(place - survey.left)
            percent = (cell.cast(pl.Float64, strict=False) * 100).round(9).cast(pl.String).str.strip_suffix(".0") + "%"
            is_percent = pl.int_range(pl.len()).is_in(list(rows)) & percent.is_not_null()
            grid = grid.with_columns(pl.when(is_percent).then(percent).otherwise(cell))
    return grid


def _spread(grid: pl.DataFrame, survey: _Survey) -> pl.DataFrame:
    """A range as wide as the sheet is a title, and stays one cell."""
    if not survey.merges:
        return grid
    columns = [series.to_list() for series in grid]
    for left, top, right, bottom in survey.merges:
        left, right = left - survey.left, right - survey.left
        if 0 <= left < grid.width and 0 <= top < grid.height and (left or right < grid.width - 1 or right == left):
            for column in columns[left : right + 1]:
                for row in range(top, min(bottom + 1, grid.height)):
                    column[row] = columns[left][top]
    return pl.DataFrame(dict(zip(grid.columns, columns, strict=True)), schema=grid.schema)
