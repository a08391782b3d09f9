"""Finds the table in a grid of cells: its header under any titles, and its rows without totals or footnotes."""

import re

import polars as pl

from qtod.errors import TableError
from qtod.tables.sheets.header_row import find_header
from qtod.tables.sheets.headers import tidy_headers
from qtod.tables.sheets.rows import HEAD_ROWS, figure_columns, is_figure
from qtod.tables.sheets.sections import SECTION, with_sections
from qtod.tables.sheets.sheet import Sheet
from qtod.tables.sheets.shops import with_whole_variants
from qtod.tables.sheets.totals import extra_rows


def sheet_of_grid(grid: pl.DataFrame, *, spills: bool = False) -> Sheet:
    """`spills` says that a separator inside a cell could have pushed the rest of its row to the right."""
    cell = pl.all().str.strip_chars()
    grid = grid.select(pl.when(cell != "").then(cell))
    grid = grid[[series.name for series in grid if series.null_count() < grid.height]]
    if grid.is_empty():
        raise TableError("it is empty")
    lines = _filled_rows(grid)
    grid = grid if len(lines) == grid.height else grid[lines]
    header, start = find_header(grid.head(HEAD_ROWS).rows(), lines)
    notes = []
    if header is None:
        header = [f"column {n}" for n in range(1, grid.width + 1)]
        notes.append("The first row looks like data, so the columns have no names.")
    body, lines = grid.slice(start), lines.slice(start)

    width = len(header)
    while width > 1 and header[width - 1] is None and body[:, width - 1].count() <= body.height / 2:
        width -= 1
    if width < len(header) and len(strays := _filled_rows(body[:, width:])):
        if spills:
            _refuse_shifted_rows(body, width, strays, lines)
        notes.append(f"Cells beyond the last header are left out, starting in row {lines[strays[0]] + 1}.")
    kept = [n for n in range(width) if header[n] or body[:, n].count()]
    body, header = body[:, kept], [header[n] for n in kept]

    if extras := extra_rows(body, header, lines):
        notes.append(f"Totals, footnotes or repeated headers are left out, starting in row {lines[min(extras)] + 1}.")
        body = body.filter(~pl.int_range(pl.len()).is_in(list(extras)))
    if (sectioned := with_sections(body)) is not None:
        notes.append(f'The headings between the rows are the column "{SECTION}".')
        body, header = sectioned, [*header, SECTION]
    body.columns = tidy_headers([name or "" for name in header])
    return Sheet(with_whole_variants(body).to_dict(), notes=notes)


def _filled_rows(frame: pl.DataFrame) -> pl.Series:
    return frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()


def _refuse_shifted_rows(body: pl.DataFrame, width: int, strays: pl.Series, lines: pl.Series) -> None:
    """An extra cell is harmless only if the cells before it are still in their columns."""
    sound = [row[:width] for row in body.head(HEAD_ROWS).rows() if not any(row[width:])]
    figures = figure_columns(sound)
    worded = [n for n in range(width) if sound and not any(is_figure(row[n]) for row in sound)]
    for place, row in zip(strays, body[strays].iter_rows(), strict=True):
        moved = any(row[n] and not re.search(r"\d", row[n]) for n in figures) or any(is_figure(row[n]) for n in worded)
        if moved or (figures and is_figure(row[width]) and width - 1 in figures):
            raise TableError(
                f"row {lines[place] + 1} has more cells than the header; quote any cell that holds a separator"
            )
