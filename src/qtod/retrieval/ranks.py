"""Ranges and orders over a column of numbers, dates, times or yes/no."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from qtod.retrieval import bitsets
from qtod.retrieval.bitsets import Bits, Rows

_FEW_ROWS = 20_000  # quicker to sort than to narrow by another pass over the column
_WIDENING = 8


class Ranks(NamedTuple):
    """Each cell as its place among the column's values: one to four bytes a row, where a float takes eight."""

    values: NDArray[np.float64]  # distinct and rising
    places: NDArray[Any]  # an empty cell's is one past the last

    @classmethod
    def of(cls, column: pl.Series) -> Ranks:
        values, places = np.unique(column.to_numpy(), return_inverse=True)  # an empty cell is NaN, which sorts last
        values = values[~np.isnan(values)]
        return cls(values, places.astype(np.min_scalar_type(len(values))))

    def within(self, spans: Sequence[tuple[float, float]]) -> Bits:
        """The rows whose value lies in any of the spans, ends included."""
        starts = np.searchsorted(self.values, [low for low, _ in spans], "left").tolist()
        stops = np.searchsorted(self.values, [high for _, high in spans], "right").tolist()
        if len(spans) == 1:
            return self._placed(starts[0], stops[0])
        wanted = np.zeros(len(self.values) + 1, np.bool_)
        for start, stop in zip(starts, stops, strict=True):
            wanted[start:stop] = True
        return bitsets.from_flags(wanted[self.places])

    def best(self, among: Bits, descending: bool, limit: int) -> Rows:
        """The first `limit` of these rows that have a value; ties keep the table's order."""
        rows = bitsets.rows_of(self._contenders(among, descending, limit))
        places = self.places[rows].astype(np.int64)
        keys = (((-places if descending else places) << 32) + rows)[places < len(self.values)]
        if limit < len(keys):
            keys = np.partition(keys, limit)[:limit]
        return np.asarray(np.sort(keys) & 0xFFFFFFFF, np.intp)

    def _contenders(self, among: Bits, descending: bool, limit: int) -> Bits:
        """Of many rows, those in a stretch at the wanted end of the values, widened until it holds enough."""
        total, last = bitsets.count(among), len(self.values)
        width = max(1, last * _FEW_ROWS // max(total, 1))
        while total > _FEW_ROWS and width < last:
            near = among & (self._placed(last - width, last) if descending else self._placed(0, width))
            if bitsets.count(near) >= limit:
                return near
            width *= _WIDENING
        return among

    def _placed(self, start: int, stop: int) -> Bits:
        flags = self.places < stop
        if start:
            flags &= self.places >= start
        return bitsets.from_flags(flags)
