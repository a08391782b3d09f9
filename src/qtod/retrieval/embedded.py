"""The embedded back end, on tantivy."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import assert_never

import polars as pl
import tantivy
from tantivy import Occur, Query

from qtod.retrieval import protocol as where
from qtod.retrieval.protocol import EVERY_ROW, Filter, Order, Selection
from qtod.retrieval.terms import FILLED, is_text
from qtod.tables import Table

_WRITER_BYTES = 400_000_000


class EmbeddedIndex:
    def __init__(self, table: Table, index: tantivy.Index) -> None:
        self._table = table
        self._schema = index.schema
        index.config_reader("manual")
        self._searcher = index.searcher()
        self._numbers = {column.header: number for number, column in enumerate(table.columns)}

    @classmethod
    def build(cls, table: Table, batches: Iterable[pl.DataFrame], folder: Path | None = None) -> EmbeddedIndex:
        """Index `terms.documents`, in memory unless a folder is given."""
        if folder:
            folder.mkdir()
        index = tantivy.Index(_schema(table), str(folder) if folder else None)
        writer = index.writer(_WRITER_BYTES, num_threads=1)
        for batch in batches:
            for line in batch.write_ndjson().split("\n")[:-1]:
                writer.add_json(line)
        writer.commit()
        writer.wait_merging_threads()
        return cls(table, index)

    @classmethod
    def open(cls, table: Table, folder: Path) -> EmbeddedIndex:
        return cls(table, tantivy.Index.open(str(folder)))

    def select(self, where: Filter, order: Order | None = None, limit: int | None = None) -> Selection:
        size = len(self._table)
        if where == EVERY_ROW and order is None:
            return Selection(size, range(size)[:limit])
        query = self._translate(where)
        if limit is None:
            limit = self._first(query, 0).total
        return self._ordered(query, order, limit) if order else self._first(query, limit)

    def _first(self, query: Query, limit: int) -> Selection:
        found = self._searcher.search(query, max(limit, 1), order_by_field="row", order=tantivy.Order.Asc)
        return Selection(found.count, [row for row, _ in found.hits[:limit]])  # type: ignore[attr-defined]

    def _ordered(self, query: Query, order: Order, limit: int) -> Selection:
        field = f"v{self._numbers[order.header]}"
        direction = tantivy.Order.Desc if order.descending else tantivy.Order.Asc
        found = self._searcher.search(query, limit + 1, order_by_field=field, order=direction)
        hits = [(value, address) for value, address in found.hits if value is not None]
        rows = self._searcher.fast_field_values("row", [address for _, address in hits])
        sign = -1 if order.descending else 1
        ranked = sorted((sign * value, int(row or 0)) for (value, _), row in zip(hits, rows, strict=True))
        best = [row for _, row in ranked[:limit]]
        if 0 < limit < len(ranked) and ranked[limit][0] == ranked[limit - 1][0]:
            # tantivy breaks ties by segment, so the tie at the cut is asked for again in the table's order.
            edge = ranked[limit][0]
            best = [row for value, row in ranked if value < edge]
            tied = _all([query, self._range(field, sign * edge, sign * edge)])
            best += self._first(tied, limit - len(best)).rows
        return Selection(found.count, best)  # type: ignore[attr-defined]

    def _translate(self, filter: Filter) -> Query:
        match filter:
            case where.Equals(header, key):
                return self._term(f"k{self._numbers[header]}", key)
            case where.Filled(header):
                return self._term(f"k{self._numbers[header]}", FILLED)
            case where.Contains(header, terms, adjacent):
                field = f"t{self._numbers[header]}"
                if adjacent and len(terms) > 1:
                    return Query.phrase_query(self._schema, field, list(terms))
                return _all([self._term(field, term) for term in terms])
            case where.Between(header, low, high):
                number = self._numbers[header]
                if self._table.columns[number].ranged:
                    return _all([self._range(f"u{number}", low, math.inf), self._range(f"v{number}", -math.inf, high)])
                return self._range(f"v{number}", low, high)
            case where.Ids(ids):
                return Query.term_set_query(self._schema, "id", list(ids))
            case where.Not(inner):
                return Query.boolean_query([(Occur.Must, Query.all_query()), (Occur.MustNot, self._translate(inner))])
            case where.AnyOf(filters):
                return Query.boolean_query([(Occur.Should, self._translate(inner)) for inner in filters])
            case where.AllOf(filters):
                return _all([self._translate(inner) for inner in filters])
        assert_never(filter)

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, "basic")

    def _range(self, field: str, low: float, high: float) -> Query:
        return Query.range_query(self._schema, field, tantivy.FieldType.Float, low + 0.0, high + 0.0)


def _all(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries]) if queries else Query.all_query()


def _schema(table: Table) -> tantivy.Schema:
    schema = tantivy.SchemaBuilder()
    schema.add_unsigned_field("row", fast=True)
    schema.add_text_field("id", tokenizer_name="raw", index_option="basic")
    for number, column in enumerate(table.columns):
        if is_text(column) or column == table.naming:
            schema.add_text_field(f"t{number}", tokenizer_name="whitespace")
            schema.add_text_field(f"k{number}", tokenizer_name="raw", index_option="basic")
        if not is_text(column):
            for name in "vu" if column.ranged else "v":
                schema.add_float_field(f"{name}{number}", fast=True)
    return schema.build()
