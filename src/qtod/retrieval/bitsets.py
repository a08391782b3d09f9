"""Sets of rows as bits, 64 to a word, so that ten million rows are joined or counted in a fraction of a millisecond."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]
Rows = NDArray[np.intp]


def no_rows(size: int) -> Bits:
    return np.zeros(-(-size // 64), np.uint64)


def every_row(size: int) -> Bits:
    return from_flags(np.ones(size, np.bool_))


def from_flags(flags: NDArray[np.bool_]) -> Bits:
    bits, packed = no_rows(len(flags)), np.packbits(flags, bitorder="little")
    bits.view(np.uint8)[: len(packed)] = packed
    return bits


def from_rows(rows: Sequence[int], size: int) -> Bits:
    bits, places = no_rows(size), np.array(rows, np.intp)
    np.bitwise_or.at(bits.view(np.uint8), places >> 3, (1 << (places & 7)).astype(np.uint8))
    return bits


def count(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


def rows_of(bits: Bits, limit: int | None = None) -> Rows:
    """The first `limit` rows, in order."""
    words = np.flatnonzero(bits != 0)[:limit]
    if 2 * len(words) > len(bits):
        return _places(bits)[:limit]
    places = _places(bits[words])[:limit]
    rows: Rows = words[places >> 6] * 64 + (places & 63)
    return rows


def _places(bits: Bits) -> Rows:
    return np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little").view(np.bool_))
