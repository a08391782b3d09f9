"""Which columns hold each term and each whole value: a sorted list, searched where it lies on disk."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import polars as pl

from qtod.tables import Column, Table, read_arrow

_KEY = "="  # sorts the keys apart from the terms
_MAX_PARTS, _PART_ENTRIES = 32, 200_000
_SCHEMA = pl.Schema({"entry": pl.String, "column": pl.UInt16, "rows": pl.UInt32})


class Lexicon:
    def __init__(self, table: Table, entries: pl.DataFrame) -> None:
        self._table = table
        self._entries = entries
        self._sorted = entries["entry"]
        self._holders = lru_cache(1 << 14)(self._read_holders)
        self.terms_starting = lru_cache(64)(self._read_terms_starting)

    @classmethod
    def open(cls, table: Table, path: Path) -> Lexicon:
        return cls(table, read_arrow(path))

    def save(self, path: Path) -> None:
        self._entries.write_ipc(path, compression="uncompressed")

    def with_term(self, term: str) -> dict[Column, int]:
        """The columns that have this term, and how often."""
        return self._holders(term)

    def with_key(self, key: str) -> dict[Column, int]:
        """The columns that have this whole value, and how often."""
        return self._holders(_KEY + key)

    def keys_starting(self, prefix: str) -> list[str]:
        return [entry.removeprefix(_KEY) for entry in self.terms_starting(_KEY + prefix)]

    def _between(self, first: str, beyond: str) -> pl.DataFrame:
        # polars' own search would first copy a mapped file's chunks into one.
        return self._entries[bisect_left(self._sorted, first) : bisect_left(self._sorted, beyond)]

    def _read_holders(self, entry: str) -> dict[Column, int]:
        return {self._table.columns[column]: rows for _, column, rows in self._between(entry, entry + " ").rows()}

    def _read_terms_starting(self, prefix: str) -> list[str]:
        return self._between(prefix, prefix + "~")["entry"].unique(maintain_order=True).to_list()


class LexiconBuilder:
    """Collects entries from the batches that pass on their way to an index, so that cells are analysed once."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._counts: list[pl.DataFrame] = [pl.DataFrame(schema=_SCHEMA)]

    def add(self, batch: pl.DataFrame) -> None:
        self._counts += pl.collect_all(_count(batch, name) for name in batch.columns if name[0] in "tk")

    def watch(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for batch in batches:
            self.add(batch)
            yield batch

    def finish(self) -> Lexicon:
        """Merged one stretch of the alphabet at a time: all at once takes five times the memory of the result."""
        counts, entry = pl.concat(self._counts), pl.col("entry")
        parts = min(_MAX_PARTS, counts.height // _PART_ENTRIES + 1)
        sample = counts["entry"].gather_every(max(1, counts.height // 4096)).sort()
        edges = ["", *(sample[len(sample) * part // parts] for part in range(1, parts)), "\U0010ffff"]
        stretches = (counts.filter(entry >= first, entry < beyond) for first, beyond in pairwise(edges))
        merged = [stretch.group_by("entry", "column").sum().sort("entry", "column") for stretch in stretches]
        return Lexicon(self._table, pl.concat(merged))


def _count(batch: pl.DataFrame, field: str) -> pl.LazyFrame:
    entries = pl.col(field).explode().drop_nulls()
    entries = entries.str.split(" ").explode() if field[0] == "t" else _KEY + entries
    counts = batch.lazy().select(entry=entries).group_by("entry").len("rows")
    return counts.select("entry", pl.lit(int(field[1:])).alias("column"), "rows").cast(_SCHEMA)
