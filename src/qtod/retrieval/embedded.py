"""The embedded back end: words from tantivy, numbers from mapped columns, and the two joined as sets of bits."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import assert_never

import polars as pl

from qtod.retrieval import bitsets
from qtod.retrieval import protocol as where
from qtod.retrieval.arrays import Arrays, open_arrays, save_arrays
from qtod.retrieval.bitsets import Bits
from qtod.retrieval.postings import Postings
from qtod.retrieval.protocol import EVERY_ROW, Filter, Order, Selection
from qtod.retrieval.ranks import Ranks
from qtod.retrieval.terms import FILLED, fields_of, numbers_of
from qtod.tables import Table


class EmbeddedIndex:
    def __init__(self, table: Table, postings: Postings, ranks: Arrays) -> None:
        self._table, self._postings, self._arrays = table, postings, ranks
        self._numbers = {column.header: number for number, column in enumerate(table.columns)}
        self._every_row = bitsets.every_row(len(table))

    @classmethod
    def build(cls, table: Table, batches: Iterable[pl.DataFrame], folder: Path | None = None) -> EmbeddedIndex:
        """Index `terms.documents`, in memory unless a new folder is given."""
        if folder:
            folder.mkdir()
        postings = Postings.build([field for field in fields_of(table) if field[0] in "tk"], batches, folder)
        ranks: Arrays = {}
        for field, numbers in numbers_of(table):
            ranks[f"{field} values"], ranks[f"{field} places"] = Ranks.of(numbers)
        if folder:
            save_arrays(ranks, folder / "ranks.bin")
        return cls(table, postings, ranks)

    @classmethod
    def open(cls, table: Table, folder: Path) -> EmbeddedIndex:
        return cls(table, Postings.open(folder), open_arrays(folder / "ranks.bin"))

    def select(self, where: Filter, order: Order | None = None, limit: int | None = None) -> Selection:
        size = len(self._table)
        if where == EVERY_ROW and order is None:
            return Selection(size, range(size)[:limit])
        matches = self._matching(where)
        total = bitsets.count(matches)
        if order:
            rows = self._ranks("v", order.header).best(matches, order.descending, total if limit is None else limit)
        else:
            rows = bitsets.rows_of(matches, limit)
        return Selection(total, rows.data if limit is None else rows.tolist())  # a view spares an object a row

    def _matching(self, filter: Filter) -> Bits:
        match filter:
            case where.Equals(header, key):
                return self._postings.with_term(f"k{self._numbers[header]}", key)
            case where.Filled(header):
                return self._postings.with_term(f"k{self._numbers[header]}", FILLED)
            case where.Contains(header, terms, adjacent):
                field = f"t{self._numbers[header]}"
                if adjacent and len(terms) > 1:
                    return self._postings.with_phrase(field, terms)
                return self._all(self._postings.with_term(field, term) for term in terms)
            case where.Between(header, low, high):
                if self._table.column(header).ranged:
                    reaching = self._ranks("u", header).within([(low, math.inf)])
                    return reaching & self._ranks("v", header).within([(-math.inf, high)])
                return self._ranks("v", header).within([(low, high)])
            case where.Ids(ids):
                return self._postings.with_ids(ids)
            case where.Not(inner):
                return self._every_row ^ self._matching(inner)
            case where.AnyOf(filters):
                return self._any(filters)
            case where.AllOf(filters):
                return self._all(map(self._matching, filters))
        assert_never(filter)

    def _all(self, sets: Iterable[Bits]) -> Bits:
        return reduce(operator.and_, sets, self._every_row)

    def _any(self, filters: Sequence[Filter]) -> Bits:
        """ "On a Friday" is hundreds of ranges of one column, which take one pass together."""
        spans: dict[str, list[tuple[float, float]]] = {}
        matches = bitsets.no_rows(len(self._table))
        for filter in filters:
            if isinstance(filter, where.Between) and not self._table.column(filter.header).ranged:
                spans.setdefault(filter.header, []).append((filter.low, filter.high))
            else:
                matches |= self._matching(filter)
        for header, found in spans.items():
            matches |= self._ranks("v", header).within(found)
        return matches

    def _ranks(self, letter: str, header: str) -> Ranks:
        field = f"{letter}{self._numbers[header]}"
        return Ranks(self._arrays[f"{field} values"], self._arrays[f"{field} places"])
