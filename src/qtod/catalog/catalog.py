"""One table, ready to be searched: its cells, its index and the reader of queries."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from qtod.answering.findings import Findings
from qtod.answering.lookup import look_up
from qtod.catalog.hiding import read_visible
from qtod.catalog.indexing import index_file, index_table
from qtod.dialogue import Shown
from qtod.reading.reader import Reader
from qtod.request import Clause, Request
from qtod.retrieval.lexicon import Lexicon
from qtod.retrieval.protocol import Retriever
from qtod.settings import Settings
from qtod.tables import Table, split_source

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
    def from_source(
        cls, source: Any, name: str | None = None, settings: Settings | None = None, retriever: str | None = None
    ) -> Catalog:
        """From a file, which is indexed once and then cached, or from a DataFrame or a list of dicts.

        `retriever` is "embedded" (the default), or the URLs of an OpenSearch cluster's nodes, parted by commas.
        """
        if not isinstance(source, str | Path):
            settings = settings or Settings()
            return cls.from_table(read_visible(source, name, settings), settings, retriever=retriever)
        settings = settings or Settings.beside(split_source(source)[0])
        return cls(*index_file(source, name, settings, retriever), settings)

    @classmethod
    def from_table(
        cls,
        table: Table,
        settings: Settings | None = None,
        today: Callable[[], date] = date.today,
        retriever: str | None = None,
        edited_file: str | None = None,
    ) -> Catalog:
        """With nothing written to the cache. On a cluster, a table counts as a version of its `edited_file`."""
        settings = settings or Settings()
        return cls(*index_table(table, settings, retriever, edited_file), settings, today)

    def look_up(self, request: Request, shown: Shown = _NOTHING_SHOWN, lasting: Sequence[Clause] = ()) -> Findings:
        """Raises `Unreadable` where the table cannot answer."""
        query = self.reader.read(request, shown)
        kept = [self.reader.read_lasting(clause) for clause in lasting]
        return look_up(self.table, self.retriever, query, shown.seen, kept)
