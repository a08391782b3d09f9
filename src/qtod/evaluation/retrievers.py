"""The retrievers that can be compared on a corpus, behind one protocol."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import tantivy

from qtod.corpora.corpus import Row
from qtod.corpora.overlap import OverlapRetriever, Query
from qtod.errors import SettingsError, how_to_install
from qtod.reading.query import Unreadable
from qtod.request import Clause, Head, Request, parse_clause

NAMES = ("overlap", "table", "bm25", "dense", "rerank", "oracle")


class Retriever(Protocol):
    def rank(self, query_text: str, n: int) -> list[int]:
        """The positions of at most n different rows of the table, best first."""


Indexer = Callable[[Sequence[Row]], Retriever]
"""Makes a retriever for a table that has at least one row."""


def load_indexer(name: str) -> Indexer:
    """`name` is one of NAMES, or the folder of a fine-tuned cross-encoder."""
    # The oracle differs from turn to turn, so the pipeline lays it over this index.
    plain: dict[str, Indexer] = {
        "overlap": OverlapRetriever,
        "oracle": OverlapRetriever,
        "table": TableRetriever,
        "bm25": Bm25Retriever,
    }
    if name in plain:
        return plain[name]
    if name not in NAMES and not Path(name, "config.json").is_file():
        raise SettingsError(f"There is no retriever {name!r}; choose from {', '.join(NAMES)}, or a model's folder.")
    with needing_extra("research", f"The retriever {name}"):
        from qtod.evaluation import neural
    if name == "dense":
        return neural.dense_indexer()
    return neural.reranking_indexer(neural.CROSS_ENCODER if name == "rerank" else name)


@contextmanager
def needing_extra(extra: str, feature: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SettingsError(f"{feature} needs {error.name}; {how_to_install(extra)}") from error


def row_text(row: Row) -> str:
    return ", ".join(row.values())


class Bm25Retriever:
    """Rows that share no word with the query come last, in the table's order."""

    def __init__(self, rows: Sequence[Row]) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("text", tokenizer_name="en_stem")
        schema.add_integer_field("position", stored=True)
        self._index, self._size = tantivy.Index(schema.build()), len(rows)
        self._index.config_reader(reload_policy="manual")
        writer = self._index.writer(num_threads=1)
        for position, row in enumerate(rows):
            writer.add_document(tantivy.Document(text=row_text(row), position=position))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def rank(self, query_text: str, n: int) -> list[int]:
        # Bare words in lower case mean nothing to tantivy's query parser.
        query = self._index.parse_query(" ".join(re.findall(r"[^\W_]+", query_text.lower())), ["text"])
        searcher = self._index.searcher()
        found = [searcher.doc(address)["position"][0] for _, address in searcher.search(query, n).hits]
        return _filled(found, range(min(n, self._size)), n)


class TableRetriever:
    """The reader that `qtod chat` uses. It gives up clauses from the end, so they are put in order of weight."""

    def __init__(self, rows: Sequence[Row]) -> None:
        from qtod.catalog import Catalog

        self._catalog = Catalog.from_source(list(rows))
        self._has_kinds = any("poi type" in row or "domain" in row for row in rows)

    def rank(self, query_text: str, n: int) -> list[int]:
        query = Query.parse(query_text)
        search = [*([query.kind] if self._has_kinds else []), *reversed(query.wishes)]
        named = self._rank([f"named {name}" for name in query.names], len(query.names)) if query.names else []
        return _filled(named, self._rank(search, n), n)

    def _rank(self, clauses: list[str], n: int) -> list[int]:
        """The rows that meet all the clauses that any row meets, then those that meet the leading ones."""
        usable = [clause for clause in map(parse_clause, filter(None, clauses)) if self._select([clause], 1)]
        found = (row for size in range(len(usable), -1, -1) for row in self._select(usable[:size], n))
        return list(dict.fromkeys(found))[:n]

    def _select(self, clauses: list[Clause], n: int) -> Sequence[int]:
        try:
            query = self._catalog.reader.read(Request(Head.FIND, (), tuple(clauses)))
        except Unreadable:
            return []
        return self._catalog.retriever.select(query.where, query.order, n).rows


class OracleRetriever:
    """For analysis: the rows that the reference reply uses, then another retriever's."""

    def __init__(self, used: Sequence[int], other: Retriever) -> None:
        self._used, self._other = used, other

    def rank(self, query_text: str, n: int) -> list[int]:
        return _filled(self._used, self._other.rank(query_text, n), n)


def _filled(first: Sequence[int], then: Sequence[int], n: int) -> list[int]:
    return list(dict.fromkeys([*first, *then]))[:n]
