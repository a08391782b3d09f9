"""Reading a table without the rows and columns that its owner hides."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from qtod.errors import SettingsError
from qtod.settings import Settings
from qtod.tables import Table, read_table, split_source, table_sources
from qtod.text import label_of


def read_visible(source: Any, name: str | None, settings: Settings) -> Table:
    hide = partial(_hide, source, settings) if settings.hidden_columns or settings.hidden_rows else None
    table = read_table(source, name, hide=hide, naming=settings.naming_column or None)
    if not settings.hidden_rows:
        return table
    cells, values, originals, ids = map(_copied, (table.cells, table.values, table.originals, table.ids.to_frame()))
    return replace(table, cells=cells, values=values, originals=originals, ids=ids.to_series())


def hides_row(settings: Settings, column: pl.Series) -> pl.Series:
    """For each cleaned cell of a column, whether the settings hide its row."""
    lists = (cells for wanted, cells in settings.hidden_rows.items() if label_of(wanted) == label_of(column.name))
    return column.fill_null("").str.to_lowercase().is_in([cell.lower() for cells in lists for cell in cells])


def _copied(frame: pl.DataFrame) -> pl.DataFrame:
    """A filtered column shares its text with the whole one, and saving it would save the hidden rows' text too."""
    return pl.read_ipc(frame.write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue())


def _hide(source: Any, settings: Settings, cells: pl.DataFrame) -> pl.DataFrame:
    """Hidden data is dropped before anything is typed, counted or stored, so no query can reach it."""

    def headers(wanted: str) -> list[str]:
        found = [header for header in cells.columns if label_of(header) == label_of(wanted)]
        if not found and not _another_sheet_has(source, wanted):  # a misspelt setting must not leave the data showing
            raise SettingsError(f'the settings hide by "{wanted}", but the table has no such column')
        return found

    for header in {header for wanted in settings.hidden_rows for header in headers(wanted)}:
        cells = cells.filter(~hides_row(settings, cells[header]))
    return cells.drop({header for wanted in settings.hidden_columns for header in headers(wanted)})


def _another_sheet_has(source: Any, wanted: str) -> bool:
    """One settings file serves every sheet of a workbook, and every table of a database."""
    path, part = split_source(source) if isinstance(source, str | Path) else (Path(), None)
    others = (other for other in table_sources(path) if split_source(other)[1] != part) if part else ()
    return any(label_of(wanted) in map(label_of, read_table(other).cells.columns) for other in others)
