"""What the typing of one column starts from, and what it gives."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from qtod.tables.columns.headings import Heading
from qtod.tables.table import Kind

SAMPLE_SIZE = 1000
_BATCH = 100_000


class Cells:
    """A column's strings, with a sample that is small enough for Python to judge."""

    def __init__(self, heading: Heading, series: pl.Series, native_number: bool = False) -> None:
        self.heading = heading
        self.series = series
        self.native_number = native_number
        self.filled = len(series) - series.null_count()
        self.whole = len(series) <= SAMPLE_SIZE
        if self.whole:
            self._rows: list[str | None] = series.to_list()
            self.sample = Counter(cell for cell in self._rows if cell is not None)
        else:
            present = series.drop_nulls()
            picks = np.random.default_rng(0).choice(self.filled, min(SAMPLE_SIZE, self.filled), replace=False)
            self.sample = Counter(present.gather(np.sort(picks)).to_list())
        self.size = self.sample.total()

    @cached_property
    def distinct(self) -> int:
        return len(self.sample) if self.whole else self.series.n_unique() - self.series.has_nulls()

    @cached_property
    def mean_words(self) -> float:
        return sum((cell.count(" ") + 1) * count for cell, count in self.sample.items()) / max(self.size, 1)

    def share(self, test: Callable[[str], object]) -> float:
        """The part of the sample that passes a test."""
        return sum(count for cell, count in self.sample.items() if test(cell)) / max(self.size, 1)

    def parse(
        self,
        read: Callable[[str], Sequence[float | None] | None],
        width: int,
        shortcut: Callable[[pl.Series], list[pl.Series]] | None = None,
    ) -> list[pl.Series]:
        """`width` numbers for each row. Python reads each distinct cell once.

        On a long column `shortcut` first reads the usual spelling in polars, and leaves the other cells null.
        """
        if self.whole:
            found = {cell: read(cell) for cell in self.sample}
            return _columns([None if cell is None else found[cell] for cell in self._rows], width)
        quick = shortcut(self.series) if shortcut else None
        left = (self.series.filter(quick[0].is_null()) if quick else self.series).drop_nulls().unique()
        if quick and left.is_empty():
            return quick
        batches = [
            _columns([read(cell) for cell in left.slice(start, _BATCH)], width)
            for start in range(0, len(left) + 1, _BATCH)
        ]
        places = self.series.replace_strict(left, pl.int_range(len(left), dtype=pl.UInt32, eager=True), default=None)
        slow = [pl.concat(parts).gather(places) for parts in zip(*batches, strict=True)]
        return [a.zip_with(a.is_not_null(), b) for a, b in zip(quick, slow, strict=True)] if quick else slow


def _columns(rows: list[Sequence[float | None] | None], width: int) -> list[pl.Series]:
    return [pl.Series([row[part] if row else None for row in rows], dtype=pl.Float64) for part in range(width)]


@dataclass(frozen=True)
class Reading:
    kind: Kind
    values: pl.Series | None = None
    uppers: pl.Series | None = None
    clocks: pl.Series | None = None
    unit: str = ""
    money: bool = False
    identifier: bool = False
    currency_header: str = ""
    note: str = ""


def bands(lows: pl.Series, highs: pl.Series) -> pl.Series | None:
    """The upper ends, where some cell is a band."""
    return None if lows.equals(highs) else highs
