"""Everything that one reply may state."""

from dataclasses import dataclass, field
from typing import NamedTuple

from qtod.reading.query import Condition, Query
from qtod.tables import Column


class Tally(NamedTuple):
    value: str  # a cell, or one value of a list
    figure: float


@dataclass(frozen=True)
class Findings:
    query: Query
    total: int
    rows: tuple[int, ...] = ()  # to be named, in this order
    namesakes: tuple[int, ...] = ()  # other rows with the names of those compared, from which they must be told apart
    figure: float | None = None  # an average or a total
    gaps: bool = False  # some matching rows had no value to add to the figure
    tallies: tuple[Tally, ...] = ()  # the first few groups or distinct values
    groups: int = 0  # how many of those there are
    tied: bool = False  # the next row or group has the same figure as the last one named
    failed: Condition | None = None  # with no match: the condition that `rows`, the nearest, do not meet
    broken: tuple[Condition, ...] = ()  # lasting conditions that a row asked for by name does not meet
    narrowing: Column | None = None  # the column that would best split many matches
    pointed_at: dict[Column, int] = field(default_factory=dict)  # the rows that a row's id cells stand for
