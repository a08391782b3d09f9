"""Names for indexes, which change when the data does, or the code that reads and analyses it."""

import hashlib
import json
from functools import cache as remembered
from pathlib import Path

import polars as pl
import tantivy

from qtod import cache
from qtod.errors import TableError
from qtod.settings import Settings
from qtod.tables import Table, split_source

_INDEXING_CODE = (
    "text.py",
    "units.py",
    "tables/**/*.py",
    "retrieval/**/*.py",
    "catalog/hiding.py",
    "catalog/indexing.py",
)
_HASHED_ROWS = 100_000


def file_owner(source: str | Path) -> str:
    """What every version of one file, or of one sheet in it, shares."""
    path, part = split_source(source)
    return str(path.resolve()) + (f"#{part}" if part else "")


def file_key(source: str | Path, name: str | None, settings: Settings) -> str:
    path, part = split_source(source)
    hidden = sorted(settings.hidden_columns), {header: sorted(cells) for header, cells in settings.hidden_rows.items()}
    return json.dumps(
        [_code_key(), _content_key(path), path.name, part, name, settings.naming_column, hidden], sort_keys=True
    )


def hiding_key(settings: Settings, content_key: str) -> str:
    """Where rows are hidden by their cells, any change to the content may hide another."""
    return content_key if settings.hidden_rows else json.dumps(sorted(settings.hidden_columns))


def table_key(table: Table) -> str:
    digest = hashlib.sha256(repr((_code_key(), table.columns, table.naming)).encode())
    for frame in (table.cells, table.values, table.uppers, table.ids.to_frame()):
        for batch in frame.iter_slices(_HASHED_ROWS):
            digest.update(batch.write_ndjson().encode())
    return digest.hexdigest()


def _content_key(path: Path) -> str:
    try:
        # SQLite keeps its newest rows in a second file until a checkpoint.
        logs = [log for log in (path.with_name(path.name + "-wal"),) if log.exists()]
        return "".join(map(cache.content_key, (path, *logs)))
    except OSError as error:
        raise TableError(f"cannot read {path}: {error.strerror}") from error


@remembered
def _code_key() -> str:
    """By the text of the code, so two installs of one version share an index and any edit drops it."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{pl.__version__} {tantivy.__version__}".encode())  # type: ignore[attr-defined]
    for pattern in _INDEXING_CODE:
        for source in sorted(package.glob(pattern)):
            digest.update(source.read_bytes())
    return digest.hexdigest()
