"""Files, frames and databases in; typed columns out.

    source --formats/--> grid or values --sheets/--> strings under headers --columns/--> Table

`sources.py` runs the first two steps and `build.py` the last. `parsing/` reads one value, from a cell or a query.
"""

from qtod.tables.columns.naming import name_of
from qtod.tables.parsing.moments import parse_clock, parse_day_part
from qtod.tables.parsing.periods import parse_period
from qtod.tables.parsing.quantities import CURRENCIES, parse_quantity
from qtod.tables.sources import read_table, split_source, table_sources
from qtod.tables.store import open_table, read_arrow, save_table
from qtod.tables.table import ORDERED_KINDS, Column, Kind, Table

__all__ = [
    "CURRENCIES",
    "ORDERED_KINDS",
    "Column",
    "Kind",
    "Table",
    "name_of",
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
