"""A request as read against one table."""

from dataclasses import dataclass

from qtod.request import Clause, Head
from qtod.retrieval.protocol import AllOf, AnyOf, Filter, Order
from qtod.tables import Column

NO_ROW = AnyOf(())


@dataclass(frozen=True)
class Condition:
    clause: Clause
    filter: Filter
    column: Column | None = None  # None when the table holds the clause's words nowhere
    wording: str = ""  # what follows the column's label: "Dell or HP", "under 700", "not mentioning nuts"

    def __str__(self) -> str:
        return f"{self.column.label} {self.wording}" if self.column else f"{self.clause} (not in the table)"


@dataclass(frozen=True)
class Query:
    head: Head
    targets: tuple[Column, ...] = ()
    missing: tuple[str, ...] = ()  # asked for beside the targets, and no column of the table
    details: bool = False
    conditions: tuple[Condition, ...] = ()
    picks: tuple[Filter, ...] = ()  # rows asked for by name or place, one filter for each
    order: Order | None = None
    group: Column | None = None
    fewest_first: bool = False  # of groups
    top: int | None = None
    times: int | None = None

    @property
    def where(self) -> Filter:
        picked = (AnyOf(self.picks),) if self.picks else ()
        return AllOf((*picked, *(condition.filter for condition in self.conditions)))


class Unreadable(Exception):
    """The request cannot be run on this table. That is an answer, not an error."""


class MissingColumn(Unreadable):
    def __init__(self, text: str) -> None:
        self.text = text


class AmbiguousColumn(Unreadable):
    def __init__(self, text: str, options: list[Column]) -> None:
        self.text, self.options = text, options


class NotComparable(Unreadable):
    def __init__(self, column: Column) -> None:
        self.column = column


class MixedCurrencies(Unreadable):
    def __init__(self, currencies: list[str]) -> None:
        self.currencies = currencies


class NoSuchReference(Unreadable):
    pass
