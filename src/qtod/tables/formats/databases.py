"""The tables of a SQLite file, opened read-only."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl

from qtod.errors import TableError
from qtod.tables import limits
from qtod.tables.sheets.records import sheet_of_columns
from qtod.tables.sheets.sheet import Sheet

_BATCH = 100_000


def table_names(path: Path) -> list[str]:
    """Those that have rows. Views are left out, since one can run for ever."""
    query = "select name from sqlite_master where type = 'table' and rootpage > 0 and name not glob 'sqlite_*'"
    with _connect(path) as database:
        names = [name for (name,) in database.execute(query)]
        return [name for name in names if database.execute(f"select 1 from {_quoted(name)} limit 1").fetchone()]


def read_database(path: Path, table: str) -> Sheet:
    with _connect(path) as database:
        (count,) = database.execute(f"select count(*) from {_quoted(table)}").fetchone()
        cursor = database.execute(f"select * from {_quoted(table)}")
        headers = [column[0] for column in cursor.description]
        limits.check_shape(count, len(headers))
        parts = []
        while rows := cursor.fetchmany(_BATCH):
            parts.append(sheet_of_columns(headers, zip(*rows, strict=True)))
    if len(parts) == 1:
        return parts[0]
    cells = {header: pl.concat([part.cells[header] for part in parts]) for header in parts[0].cells}
    numbers = {h for h in cells if all(h in part.numbers or not part.cells[h].count() for part in parts)}
    return Sheet(cells, numbers=numbers)


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path.resolve().as_uri() + "?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise TableError(f"SQLite cannot read it: {error}") from error


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
