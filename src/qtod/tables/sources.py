"""From a file, a frame or a list of dicts to a typed table."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from qtod.errors import TableError
from qtod.tables import databases, limits
from qtod.tables.build import Hide, build_table
from qtod.tables.delimited import read_delimited
from qtod.tables.frames import sheet_of_frame, sheet_of_pandas
from qtod.tables.jsonfiles import read_json, read_json_lines
from qtod.tables.records import sheet_of_records
from qtod.tables.sheet import Sheet
from qtod.tables.shops import complete_variants
from qtod.tables.table import Table

_SIGNATURES = {
    b"PAR1": "parquet",
    b"SQLite format 3\0": "database",
    b"PK\3\4": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
}
_SUFFIXES = {".json": "json", ".jsonl": "json lines", ".ndjson": "json lines"}
_BINARY_SUFFIXES = frozenset({".parquet", ".xlsx", ".xlsm", ".ods", ".db", ".sqlite", ".sqlite3"})


def read_table(source: Any, name: str | None = None, *, hide: Hide | None = None, naming: str | None = None) -> Table:
    """Read a path, a pandas or polars DataFrame, or a list of dicts.

    `book.xlsx#Sheet` picks one table of a file that has several. `hide` takes the cleaned strings and gives back the
    rows and columns to keep, before anything is typed or counted. `naming` is the header of the naming column.
    """
    is_file = isinstance(source, str | os.PathLike)
    with _naming_the_source(source if is_file else "the table"):
        sheet, own_name = _read_file(*split_source(source)) if is_file else (_read_object(source), "table")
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
        parts = _parts(path, _format(path)) if part is None else None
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


def _read_file(path: Path, part: str | None) -> tuple[Sheet, str]:
    kind = _format(path)
    if (parts := _parts(path, kind)) is not None:
        name = _choose(parts, part)
        if kind == "database":
            return databases.read_database(path, name), name
        from qtod.tables.workbooks import read_workbook

        sheet = read_workbook(path, name)
        own_name = path.stem if len(parts) == 1 and name.rstrip("0123456789 ").lower() == "sheet" else name
    elif part is not None:
        raise TableError("only a workbook or a database has parts to pick with #")
    elif kind == "text":
        sheet, own_name = read_delimited(path), path.stem
    else:
        return {"parquet": _read_parquet, "json": read_json, "json lines": read_json_lines}[kind](path), path.stem
    complete_variants(sheet)
    return sheet, own_name


def _format(path: Path) -> str:
    if not path.is_file():
        raise TableError("it is not a file" if path.exists() else "there is no such file")
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise TableError("it is empty")
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            return kind
    if path.suffix.lower() in _BINARY_SUFFIXES:
        raise TableError(f"it is damaged, or not really a {path.suffix} file")
    return _SUFFIXES.get(path.suffix.lower(), "text")


def _parts(path: Path, kind: str) -> list[str] | None:
    if kind == "database":
        parts = databases.table_names(path)
    elif kind == "workbook":
        from qtod.tables.workbooks import sheet_names

        parts = sheet_names(path)
    else:
        return None
    if not parts:
        raise TableError("it has no table with rows")
    return parts


def _choose(parts: list[str], wanted: str | None) -> str:
    if wanted in parts or (wanted is None and len(parts) == 1):
        return wanted or parts[0]
    if matches := [part for part in parts if wanted and part.casefold() == wanted.casefold()]:
        return matches[0]
    problem = "it has several tables" if wanted is None else f'it has no table "{wanted}" with rows'
    raise TableError(f"{problem}; add one of {', '.join('#' + part for part in parts[:20])} to its name")


def _read_parquet(path: Path) -> Sheet:
    lazy = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    limits.check_shape(lazy.select(pl.len()).collect().item(), len(lazy.collect_schema()))
    return sheet_of_frame(lazy.collect())
