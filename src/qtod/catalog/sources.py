"""From whatever a user gives as tables to one catalog for each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from qtod.catalog.catalog import Catalog
from qtod.errors import TableError
from qtod.settings import Settings
from qtod.tables import table_sources


def open_catalogs(
    tables: Sequence[Any], name: str | None, settings: str | Path | Settings | None, retriever: str | None = None
) -> list[Catalog]:
    """One for each table, sheet of a workbook, or table of a database."""
    if isinstance(settings, str | Path):
        settings = Settings.load(Path(settings))
    catalogs = [Catalog.from_source(source, name, settings, retriever) for name, source in _sources(tables, name)]
    distinct_names(catalogs)
    return catalogs


def distinct_names(catalogs: Iterable[Catalog]) -> list[str]:
    """Raises unless there are some, and they all differ."""
    names = [catalog.table.name for catalog in catalogs]
    if not names:
        raise TableError("no table was given")
    if len(set(names)) < len(names):
        raise TableError(f"the tables need different names, but they are called {', '.join(names)}")
    return names


def _sources(tables: Sequence[Any], name: str | None) -> Iterator[tuple[str | None, Any]]:
    for table in tables:
        if isinstance(table, Mapping):
            for key, source in table.items():
                yield from _sources([source], key)
        elif isinstance(table, str | Path):
            parts = table_sources(table)
            yield from ((name if len(parts) == 1 else None, part) for part in parts)
        elif isinstance(table, list | tuple) and table and not isinstance(table[0], Mapping):
            yield from _sources(table, None)
        else:
            yield name, table
