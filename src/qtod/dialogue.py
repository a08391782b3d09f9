"""What a conversation remembers, and what a turn gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from qtod.errors import MessageError, QtodError
from qtod.request import Clause, Request, parse_clause

MAX_MESSAGE_CHARACTERS = 2000
STATE_FORMAT = 1

RowIds = tuple[str, ...]


@dataclass(frozen=True)
class Shown:
    """The rows that replies have named, by their stable ids."""

    listings: tuple[RowIds, ...] = ()  # the latest few, newest last, each in the order named
    focus: RowIds = ()  # what "it" or "them" means
    seen: RowIds = ()  # since the last new search


@dataclass(frozen=True)
class State:
    """All that one turn passes to the next, so the fiftieth turn costs what the first does."""

    table: str = ""
    search: tuple[Clause, ...] = ()  # the conditions of the last search
    request: Request | None = None  # the last look-up, which may have been about single rows
    lasting: tuple[Clause, ...] = ()  # personal constraints, which outlive topics
    shown: Shown = Shown()

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": STATE_FORMAT,
            "table": self.table,
            "search": [str(clause) for clause in self.search],
            "request": self.request and str(self.request),
            "lasting": [str(clause) for clause in self.lasting],
            "listings": [list(ids) for ids in self.shown.listings],
            "focus": list(self.shown.focus),
            "seen": list(self.shown.seen),
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> State:
        try:
            if saved["format"] != STATE_FORMAT:
                raise QtodError(f"this conversation was saved in format {saved['format']}; upgrade qtod to open it")
            return cls(
                saved["table"],
                tuple(map(parse_clause, saved["search"])),
                saved["request"] and Request.parse(saved["request"]),
                tuple(map(parse_clause, saved["lasting"])),
                Shown(tuple(map(tuple, saved["listings"])), tuple(saved["focus"]), tuple(saved["seen"])),
            )
        except (KeyError, TypeError, AttributeError) as error:
            raise QtodError(f"this is not a saved conversation: {error!r}") from error


@dataclass(frozen=True)
class Reply:
    text: str
    query: str | None = None  # None when nothing was looked up
    records: list[dict[str, Any]] = field(default_factory=list)  # the rows that the text names, in its order
    total: int | None = None  # how many rows match, exactly
    table: str = ""
    reading: list[str] = field(default_factory=list)  # the query's clauses, in the table's own spelling
    columns: list[str] = field(default_factory=list)  # the headers that matter most to this turn
    missing_column: str | None = None  # one that was asked for and that the table lacks
    plain: bool = False  # the model's wording failed the check, so the plain statement stands in
    timings: dict[str, float] = field(default_factory=dict)  # seconds, by step


def check_message(message: str) -> None:
    if not message.strip():
        raise MessageError("the message is empty")
    if len(message) > MAX_MESSAGE_CHARACTERS:
        raise MessageError(f"the message has {len(message):,} characters; the limit is {MAX_MESSAGE_CHARACTERS:,}")
