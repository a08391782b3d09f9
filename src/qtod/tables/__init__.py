"""Files, frames and databases in; typed columns out."""

from qtod.tables.moments import parse_clock, parse_day_part
from qtod.tables.periods import parse_period
from qtod.tables.quantities import MONEY_UNITS, Quantity, parse_quantity
from qtod.tables.sources import read_table, split_source, table_sources
from qtod.tables.store import open_table, read_arrow, save_table
from qtod.tables.table import ORDERED_KINDS, Column, Kind, Table

__all__ = [
    "MONEY_UNITS",
    "ORDERED_KINDS",
    "Column",
    "Kind",
    "Quantity",
    "Table",
    "open_table",
    "parse_clock",
    "parse_day_part",
    "parse_period",
    "parse_quantity",
    "read_arrow",
    "read_table",
    "save_table",
    "split_source",
    "table_sources",
]
