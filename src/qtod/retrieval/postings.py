"""The rows that hold a term, a phrase, a whole value or an id, from a tantivy index."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import tantivy
from tantivy import Query

from qtod.errors import CacheError
from qtod.retrieval import bitsets
from qtod.retrieval.arrays import Arrays, open_arrays, save_arrays
from qtod.retrieval.bitsets import Bits
from qtod.retrieval.terms import id_key

_WRITER_BYTES = 200_000_000
# Each row that tantivy returns costs a Python object, so the rows of a common term are kept as bits instead.
_COMMON_SHARE, _COMMON_ROWS = 1 / 128, 2_000
_MAX_COMMON_TERMS = 512  # of one field


class Postings:
    def __init__(self, index: tantivy.Index, common: Arrays) -> None:
        index.config_reader("manual")
        self._schema, self._searcher, self._common = index.schema, index.searcher(), common
        self._size = self._searcher.num_docs
        self.with_phrase = lru_cache(32)(self._with_phrase)  # a turn asks for one phrase several times

    @classmethod
    def build(cls, fields: Sequence[str], batches: Iterable[pl.DataFrame], folder: Path | None) -> Postings:
        """Index these `t` and `k` fields of `terms.documents`."""
        index = tantivy.Index(_schema(fields), str(folder) if folder else None)
        writer = index.writer(_WRITER_BYTES, num_threads=1)
        for batch in batches:
            for line in batch.select("row", "id", *fields).write_ndjson().split("\n")[:-1]:
                writer.add_json(line)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        common = cls(index, {})._common_terms(fields)
        if folder:
            save_arrays(common, folder / "common.bin")
        return cls(index, common)

    @classmethod
    def open(cls, folder: Path) -> Postings:
        common = open_arrays(folder / "common.bin")
        if os.access(folder, os.W_OK):
            return cls(tantivy.Index.open(str(folder)), common)
        # tantivy writes a lock file even to read, so it is given a folder of links. What it has mapped outlives them.
        try:
            with TemporaryDirectory() as links:
                for file in folder.absolute().iterdir():
                    if file.suffix != ".lock":
                        Path(links, file.name).symlink_to(file)
                return cls(tantivy.Index.open(links), common)
        except OSError as error:
            raise CacheError(f"The read-only index in {folder} needs a temporary folder: {error.strerror}") from error

    def with_term(self, field: str, term: str) -> Bits:
        if (bits := self._common.get(f"{field} {term}")) is not None:
            return bits
        return self._rows(Query.term_query(self._schema, field, term, "basic"), self._searcher.doc_freq(field, term))

    def with_ids(self, ids: Sequence[str]) -> Bits:
        return self._rows(Query.term_set_query(self._schema, "id", list(map(id_key, ids))), len(ids))

    def _with_phrase(self, field: str, terms: tuple[str, ...]) -> Bits:
        at_most = min(self._searcher.doc_freq(field, term) for term in terms)
        return self._rows(Query.phrase_query(self._schema, field, list(terms)), at_most)

    def _rows(self, query: Query, at_most: int) -> Bits:
        hits = self._searcher.search(query, at_most, count=False, order_by_field="row").hits if at_most else []
        return bitsets.from_rows([row for row, _ in hits], self._size)

    def _common_terms(self, fields: Sequence[str]) -> Arrays:
        enough = max(_COMMON_ROWS, self._size * _COMMON_SHARE)
        every_row = bitsets.every_row(self._size)
        return {
            f"{field} {term}": every_row if rows == self._size else self.with_term(field, term)
            for field in (fields if self._size >= enough else ())
            for term, rows in self._searcher.terms_with_prefix(field, "", limit=_MAX_COMMON_TERMS)
            if rows >= enough
        }


def _schema(fields: Sequence[str]) -> tantivy.Schema:
    schema = tantivy.SchemaBuilder()
    schema.add_unsigned_field("row", fast=True)
    for field in ("id", *fields):
        if field[0] == "t":
            schema.add_text_field(field, tokenizer_name="whitespace")
        else:
            schema.add_text_field(field, tokenizer_name="raw", index_option="basic")
    return schema.build()
