"""Spreadsheets: the values of their visible sheets, with merged cells spread over their range."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import fastexcel
import polars as pl

from qtod.errors import TableError
from qtod.tables import limits
from qtod.tables.formats.xlsx import Survey, survey_sheet
from qtod.tables.sheets.grids import sheet_of_grid
from qtod.tables.sheets.sheet import Sheet

_NUMBER = r"^-?(?:0|[1-9]\d{0,14})(?:\.\d*[1-9])?$"  # as fastexcel spells one, so "1.200" was typed as text


def sheet_names(path: Path) -> list[str]:
    """The visible sheets that have more than a header. Beside a wider sheet, one column is taken for notes."""
    with _open(path) as book:
        widths = {}
        for name in book.sheet_names:
            survey_sheet(path, name)  # refuses a sheet that is too large to load
            sheet = book.load_sheet(name, header_row=None, dtypes="string")
            if sheet.visible == "visible" and sheet.height > 1:
                widths[name] = sheet.width
    return [name for name, width in widths.items() if width > 1] or list(widths)


def read_workbook(path: Path, name: str) -> Sheet:
    with _open(path) as book:
        survey = survey_sheet(path, name)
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


def _with_percents(grid: pl.DataFrame, survey: Survey) -> pl.DataFrame:
    """A cell that is shown as 15% is saved as 0.15."""
    for place, rows in survey.percents.items():
        if place - survey.left < grid.width:
            cell = pl.nth(place - survey.left)
            percent = (cell.cast(pl.Float64, strict=False) * 100).round(9).cast(pl.String).str.strip_suffix(".0") + "%"
            is_percent = pl.int_range(pl.len()).is_in(list(rows)) & percent.is_not_null()
            grid = grid.with_columns(pl.when(is_percent).then(percent).otherwise(cell))
    return grid


def _spread(grid: pl.DataFrame, survey: Survey) -> pl.DataFrame:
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
