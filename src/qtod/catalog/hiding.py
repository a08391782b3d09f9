"""Reading a table without the rows and columns that its owner hides."""

from functools import partial
from typing import Any

import polars as pl

from qtod.errors import SettingsError
from qtod.settings import Settings
from qtod.tables import Table, read_table
from qtod.text import label_of


def read_visible(source: Any, name: str | None, settings: Settings) -> Table:
    hide = partial(_hide, settings) if settings.hidden_columns or settings.hidden_rows else None
    return read_table(source, name, hide=hide, naming=settings.naming_column or None)


def _hide(settings: Settings, cells: pl.DataFrame) -> pl.DataFrame:
    """Hidden data is dropped before anything is typed, counted or stored, so no query can reach it."""

    def headers(wanted: str) -> list[str]:
        found = [header for header in cells.columns if label_of(header) == label_of(wanted)]
        if not found:  # a misspelt setting must not leave the data showing
            raise SettingsError(f'the settings hide by "{wanted}", but the table has no such column')
        return found

    for wanted, values in settings.hidden_rows.items():
        for header in headers(wanted):
            hidden = pl.col(header).fill_null("").str.to_lowercase().is_in([value.lower() for value in values])
            cells = cells.filter(~hidden)
    return cells.drop({header for wanted in settings.hidden_columns for header in headers(wanted)})
