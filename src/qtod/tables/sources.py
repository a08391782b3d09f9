"""From a file, a frame or a list of dicts to a typed table."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from qtod.errors import TableError
from qtod.tables import limits
from qtod.tables.build import Hide, build_table
from qtod.tables.formats.files import parts_of, read_file
from qtod.tables.sheets.frames import sheet_of_frame, sheet_of_pandas
from qtod.tables.sheets.records import sheet_of_records
from qtod.tables.sheets.sheet import Sheet
from qtod.tables.table import Table


def read_table(source: Any, name: str | None = None, *, hide: Hide | None = None, naming: str | None = None) -> Table:
    """Read a path, a pandas or polars DataFrame, or a list of dicts.

    `book.xlsx#Sheet` picks one table of a file that has several. `hide` takes the cleaned strings and gives back the
    rows and columns to keep, before anything is typed or counted. `naming` is the header of the naming column.
    """
    is_file = isinstance(source, str | os.PathLike)
    with _naming_the_source(source if is_file else "the table"):
        sheet, own_name = read_file(*split_source(source)) if is_file else (_read_object(source), "table")
        return build_table(sheet, name or own_name, hide, naming)


def split_source(source: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """The file, and the sheet or table named after a "#". Either name may hold a "#" of its own."""
    text = os.path.expanduser(source)  # noqa: PTH111 (Path.expanduser raises for a file named "~draft.csv")
    for end in reversed(range(len(text) + 1)):
        if text[end : end + 1] in ("", "#") and os.path.isfile(text[:end]):  # noqa: PTH113 (never raises)
            return Path(text[:end]), text[end + 1 :] or None
    return Path(text), None


def table_sources(source: str | os.PathLike[str]) -> list[str]:
    """One source for each sheet or database table that has rows, or only this one for any other file."""
    path, part = split_source(source)
    with _naming_the_source(source):
        parts = parts_of(path) if part is None else None
    return [os.fspath(source)] if parts is None else [f"{os.fspath(source)}#{part}" for part in parts]


@contextmanager
def _naming_the_source(source: object) -> Iterator[None]:
    """The readers give only the cause, and this says of what."""
    try:
        try:
            yield
        except RecursionError:
            limits.check_nesting(limits.NESTING + 1)
    except (TableError, OSError, UnicodeError, pl.exceptions.PolarsError) as error:
        if isinstance(error, UnicodeError):
            cause = "it mixes encodings or holds broken text; save it as UTF-8"
        else:
            cause = (getattr(error, "strerror", "") or str(error)).partition("\n")[0]
        raise TableError(f"Cannot read {source}: {cause}.") from error


def _read_object(source: Any) -> Sheet:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return sheet_of_frame(source.lazy().collect())
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return sheet_of_pandas(source)
    if isinstance(source, Iterable):
        return sheet_of_records(source)
    raise TableError(f"a table is a path, a DataFrame or a list of dicts, not {type(source).__name__}")
