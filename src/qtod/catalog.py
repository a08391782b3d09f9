"""One table, ready to be searched: its cells, its index and the reader of queries, cached by the file's content."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from qtod import cache, progress
from qtod.answering.findings import Findings
from qtod.answering.lookup import look_up
from qtod.dialogue import Shown
from qtod.errors import QueryError, SettingsError, TableError
from qtod.reading.query import Unreadable
from qtod.reading.reader import Reader
from qtod.request import Clause, Head, Request
from qtod.retrieval.embedded import EmbeddedIndex
from qtod.retrieval.lexicon import Lexicon, LexiconBuilder
from qtod.retrieval.protocol import Retriever
from qtod.retrieval.terms import BATCH_ROWS, documents
from qtod.settings import Settings
from qtod.tables import Table, open_table, read_table, save_table, split_source, table_sources
from qtod.text import label_of

_NOTHING_SHOWN = Shown()


class Catalog:
    def __init__(
        self,
        table: Table,
        lexicon: Lexicon,
        retriever: Retriever,
        settings: Settings,
        today: Callable[[], date] = date.today,
    ) -> None:
        self.table, self.retriever, self.settings = table, retriever, settings
        self.reader = Reader(table, lexicon, retriever, today)

    @classmethod
    def from_source(cls, source: Any, name: str | None = None, settings: Settings | None = None) -> Catalog:
        """From a file, which is indexed once and then cached, or from a DataFrame or a list of dicts."""
        if not isinstance(source, str | Path):
            settings = settings or Settings()
            return cls.from_table(_read(source, name, settings), settings)
        path, part = split_source(source)
        settings = settings or Settings.beside(path)
        owner = str(path.resolve()) + (f"#{part}" if part else "")
        hidden = (settings.naming_column, list(settings.hidden_columns), dict(settings.hidden_rows))
        key = json.dumps([_code_key(), _content_key(path), path.name, part, name, hidden])
        folder = cache.build_once("tables", key, partial(_store, source, name, settings), owner=owner)
        table = open_table(folder / "table")
        return cls(
            table, Lexicon.open(table, folder / "lexicon.arrow"), EmbeddedIndex.open(table, folder / "index"), settings
        )

    @classmethod
    def from_table(
        cls, table: Table, settings: Settings | None = None, today: Callable[[], date] = date.today
    ) -> Catalog:
        """Indexed in memory."""
        return cls(table, *_index(table, None), settings or Settings(), today)

    def look_up(self, request: Request, shown: Shown = _NOTHING_SHOWN, lasting: Sequence[Clause] = ()) -> Findings:
        """Raises `Unreadable` where the table cannot answer."""
        query = self.reader.read(request, shown)
        kept = [condition for clause in lasting for condition in self.reader.read_lasting(clause)]
        return look_up(self.table, self.retriever, query, shown.seen, kept)

    def rank(self, query: str, n: int) -> list[int]:
        """The `n` rows that best fit a query: those that meet it all, then those that meet its leading clauses."""
        try:
            request = replace(Request.parse(query), head=Head.FIND, targets=())
        except QueryError:
            return []
        rows: dict[int, None] = {}
        clauses = self._matching(request.clauses)
        for size in range(len(clauses), -1, -1):
            read = self.reader.read(request.with_clauses(clauses[:size]))
            rows |= dict.fromkeys(self.retriever.select(read.where, read.order, n).rows)
        return list(rows)[:n]

    def _matching(self, clauses: Sequence[Clause]) -> list[Clause]:
        kept = []
        for clause in clauses:
            try:
                where = self.reader.read(Request(Head.FIND, (), (clause,))).where
            except Unreadable:
                continue
            kept += [clause] if self.retriever.select(where, limit=0).total else []
        return kept


def open_catalogs(tables: Sequence[Any], name: str | None, settings: str | Path | Settings | None) -> list[Catalog]:
    """One for each table, sheet of a workbook, or table of a database."""
    if isinstance(settings, str | Path):
        settings = Settings.load(Path(settings))
    catalogs = [Catalog.from_source(source, name, settings) for name, source in _sources(tables, name)]
    names = [catalog.table.name for catalog in catalogs]
    if not names:
        raise TableError("no table was given")
    if len(set(names)) < len(names):
        raise TableError(f"the tables need different names, but they are called {', '.join(names)}")
    return catalogs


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


def _store(source: str | Path, name: str | None, settings: Settings, folder: Path) -> None:
    with progress.task(f"Reading {Path(source).name}"):
        save_table(_read(source, name, settings), folder / "table")
    (folder / "index").mkdir()
    lexicon, _ = _index(open_table(folder / "table"), folder / "index")
    lexicon.save(folder / "lexicon.arrow")


def _index(table: Table, folder: Path | None) -> tuple[Lexicon, Retriever]:
    lexicon = LexiconBuilder(table)
    index = EmbeddedIndex.build(table, lexicon.watch(_with_progress(table)), folder)
    return lexicon.finish(), index


def _with_progress(table: Table) -> Iterator[pl.DataFrame]:
    if len(table) <= BATCH_ROWS:
        yield from documents(table)
        return
    with progress.task(f"Indexing {len(table):,} rows", len(table)) as advance:
        for batch in documents(table):
            yield batch
            advance(batch.height)


def _read(source: Any, name: str | None, settings: Settings) -> Table:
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


def _content_key(path: Path) -> str:
    try:
        # SQLite keeps its newest rows in a second file until a checkpoint.
        logs = [log for log in (path.with_name(path.name + "-wal"),) if log.exists()]
        return "".join(map(cache.content_key, (path, *logs)))
    except OSError as error:
        raise TableError(f"cannot read {path}: {error.strerror}") from error


def _code_key() -> list[tuple[str, int]]:
    """An index is only good for the code that read and analysed its cells."""
    package = Path(__file__).parent
    sources = [package / "text.py", package / "units.py", *package.glob("tables/*.py"), *package.glob("retrieval/*.py")]
    return sorted((source.name, source.stat().st_mtime_ns) for source in sources)
