"""What a back end is asked, and what it answers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


@dataclass(frozen=True)
class Equals:
    """The cell, or one of the values in it, has this `terms.key_of`."""

    header: str
    key: str


@dataclass(frozen=True)
class Contains:
    """The cell has all these `terms.terms_of`; side by side and in order if `adjacent`."""

    header: str
    terms: tuple[str, ...]
    adjacent: bool = True


@dataclass(frozen=True)
class Between:
    """The cell's value, or some of its band, lies from `low` to `high`, both included."""

    header: str
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class Filled:
    """A text cell says something, other than a short denial such as "none" or "no pets"."""

    header: str


@dataclass(frozen=True)
class Ids:
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Not:
    filter: Filter


@dataclass(frozen=True)
class AnyOf:
    filters: tuple[Filter, ...]


@dataclass(frozen=True)
class AllOf:
    filters: tuple[Filter, ...]


Filter = Equals | Contains | Between | Filled | Ids | Not | AnyOf | AllOf
EVERY_ROW = AllOf(())


@dataclass(frozen=True)
class Order:
    header: str
    descending: bool


class Selection(NamedTuple):
    total: int  # exact
    rows: Sequence[int]  # positions in the table


class Retriever(Protocol):
    def select(self, where: Filter, order: Order | None = None, limit: int | None = None) -> Selection:
        """The first `limit` matching rows, or all of them.

        Ties keep the table's order. Rows with no value to order by are counted but not returned.
        """
        ...
