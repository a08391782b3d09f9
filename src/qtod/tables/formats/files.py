"""Which kind of file this is, which tables it has, and which reader takes it."""

from pathlib import Path

import polars as pl

from qtod.errors import TableError
from qtod.tables import limits
from qtod.tables.formats import databases
from qtod.tables.formats.delimited import read_delimited
from qtod.tables.formats.jsonfiles import read_json
from qtod.tables.sheets.frames import sheet_of_frame
from qtod.tables.sheets.sheet import Sheet

_SIGNATURES = {
    b"PAR1": "parquet",
    b"SQLite format 3\0": "database",
    b"PK\3\4": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
}
_JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
_BINARY_SUFFIXES = frozenset({".parquet", ".xlsx", ".xlsm", ".ods", ".db", ".sqlite", ".sqlite3"})


def read_file(path: Path, part: str | None) -> tuple[Sheet, str]:
    """The sheet, and a name for its table."""
    kind, parts = _format(path), parts_of(path)
    if parts is None:
        if part is not None:
            raise TableError("only a workbook or a database has parts to pick with #")
        return {"parquet": _read_parquet, "json": read_json, "text": read_delimited}[kind](path), path.stem
    name = _choose(parts, part)
    if kind == "database":
        return databases.read_database(path, name), name
    from qtod.tables.formats.workbooks import read_workbook

    unnamed = len(parts) == 1 and name.rstrip("0123456789 ").lower() == "sheet"
    return read_workbook(path, name), path.stem if unnamed else name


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
    return "json" if path.suffix.lower() in _JSON_SUFFIXES else "text"


def parts_of(path: Path) -> list[str] | None:
    """The sheets or tables that have rows, or None for a kind of file that holds only one."""
    kind = _format(path)
    if kind == "database":
        parts = databases.table_names(path)
    elif kind == "workbook":
        from qtod.tables.formats.workbooks import sheet_names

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
