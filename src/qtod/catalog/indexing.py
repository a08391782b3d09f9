"""Building a table's lexicon and index: in memory, in the cache, or on a cluster."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from qtod import cache, progress
from qtod.catalog.hiding import read_visible
from qtod.catalog.identity import file_key, file_owner, hiding_key, table_key
from qtod.retrieval.embedded import EmbeddedIndex
from qtod.retrieval.lexicon import Lexicon, LexiconBuilder
from qtod.retrieval.opensearch import Cluster, OpenSearchIndex, Version
from qtod.retrieval.protocol import Retriever
from qtod.retrieval.terms import BATCH_ROWS, documents
from qtod.settings import Settings
from qtod.tables import Table, open_table, save_table

EMBEDDED = "embedded"


class Indexed(NamedTuple):
    table: Table
    lexicon: Lexicon
    retriever: Retriever


def index_table(table: Table, settings: Settings, retriever: str | None, edited_file: str | None = None) -> Indexed:
    if cluster := _cluster(retriever):
        owner = file_owner(edited_file) if edited_file else table.name
        return Indexed(table, _lexicon(table), _on_cluster(cluster, table, settings, owner, table_key(table)))
    return _embedded(table, None)


def index_file(source: str | Path, name: str | None, settings: Settings, retriever: str | None) -> Indexed:
    """The file is read only if the cache has nothing for its content."""
    cluster = _cluster(retriever)

    def store(folder: Path) -> None:
        with progress.task(f"Reading {Path(source).name}"):
            save_table(read_visible(source, name, settings), folder / "table")
        table = open_table(folder / "table")  # mapped, which leaves the memory to the index
        lexicon = _lexicon(table) if cluster else _embedded(table, folder / "index").lexicon
        lexicon.save(folder / "lexicon")

    key, owner = file_key(source, name, settings), file_owner(source)
    folder = cache.build_once("tables", key + EMBEDDED * (not cluster), store, owner=owner)
    table = open_table(folder / "table")
    if cluster:
        index = _on_cluster(cluster, table, settings, owner, key)
    else:
        index = EmbeddedIndex.open(table, folder / "index")
    return Indexed(table, Lexicon.open(table, folder / "lexicon"), index)


def _cluster(retriever: str | None) -> Cluster | None:
    return None if retriever in (None, EMBEDDED) else Cluster(str(retriever))


def _on_cluster(cluster: Cluster, table: Table, settings: Settings, owner: str, key: str) -> Retriever:
    return OpenSearchIndex(cluster, table, partial(_batches, table), Version(owner, hiding_key(settings, key), key))


def _embedded(table: Table, folder: Path | None) -> Indexed:
    lexicon = LexiconBuilder(table)
    index = EmbeddedIndex.build(table, lexicon.watch(_batches(table)), folder)
    return Indexed(table, lexicon.finish(), index)


def _lexicon(table: Table) -> Lexicon:
    lexicon = LexiconBuilder(table)
    for batch in _batches(table):
        lexicon.add(batch)
    return lexicon.finish()


def _batches(table: Table) -> Iterator[pl.DataFrame]:
    if len(table) <= BATCH_ROWS:
        yield from documents(table)
        return
    with progress.task(f"Indexing {len(table):,} rows", len(table)) as advance:
        for batch in documents(table):
            yield batch
            advance(batch.height)
