"""The query language: the controlled English that the model writes, and its typed form. It knows no table."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from qtod.errors import QueryError

MAX_CLAUSES = 24
DETAILS = "details"
SAME, LAST = "same", "last"


class Head(StrEnum):
    MORE = "find other"
    CELLS = "find the"
    AVERAGE = "average of"
    TOTAL = "total of"
    VALUES = "list each"
    COUNT = "count"
    FIND = "find"
    CHAT = "chat"


class Act(StrEnum):
    """Why a message needs no look-up."""

    GREETING = "greeting"
    THANKS = "thanks"
    BYE = "bye"
    OKAY = "okay"
    HELP = "help"
    ACTION = "action"
    OTHER = "other"
    UNCLEAR = "unclear"  # never the model's choice: no query that it wrote could be trusted


@dataclass(frozen=True)
class Named:
    name: str

    def __str__(self) -> str:
        return f"named {self.name}"


@dataclass(frozen=True)
class Reference:
    """A row that was shown: its place in the latest listing from 1, `LAST`, or `SAME` for the last one discussed."""

    place: str

    def __str__(self) -> str:
        return f"named #{self.place}"


@dataclass(frozen=True)
class Value:
    text: str
    column: str = ""
    negated: bool = False

    def __str__(self) -> str:
        return f"{self.column} is " * bool(self.column) + "not " * self.negated + self.text


@dataclass(frozen=True)
class Bound:
    column: str
    operator: str
    text: str

    def __str__(self) -> str:
        return f"{self.column} {self.operator} {self.text}"


@dataclass(frozen=True)
class Sort:
    column: str  # "first" orders groups
    descending: bool

    def __str__(self) -> str:
        return f"{'highest' if self.descending else 'lowest'} {self.column}"


@dataclass(frozen=True)
class Group:
    column: str

    def __str__(self) -> str:
        return f"by {self.column}"


@dataclass(frozen=True)
class Top:
    count: int

    def __str__(self) -> str:
        return f"top {self.count}"


@dataclass(frozen=True)
class Times:
    count: int

    def __str__(self) -> str:
        return f"times {self.count}"


Clause = Named | Reference | Value | Bound | Sort | Group | Top | Times

_HEAD = re.compile(rf"({'|'.join(Head)})(?: (.+))?")
_BOUND = re.compile(r"(.+?)(?: is)? (under|over|at most|at least|about|between) (.+)")
_LIMIT = re.compile(r" (under|over|at most|at least|about|between|is) \d")
_VALUE = re.compile(r"(?:(.+?) is )?(not )?(.+)")
_NEEDS_TARGET = (Head.CELLS, Head.AVERAGE, Head.TOTAL, Head.VALUES, Head.CHAT)


@dataclass(frozen=True)
class Request:
    head: Head
    targets: tuple[str, ...] = ()  # the columns asked for, or the act of a chat
    clauses: tuple[Clause, ...] = ()

    def __str__(self) -> str:
        return "; ".join([f"{self.head} {', '.join(self.targets)}".strip(), *map(str, self.clauses)])

    @classmethod
    def chat(cls, act: Act) -> Request:
        return cls(Head.CHAT, (act,))

    @classmethod
    def parse(cls, text: str) -> Request:
        head, *clauses = (" ".join(piece.split()) for piece in text.lower().split(";"))
        found = _HEAD.fullmatch(head)
        if not found:
            heads = ", ".join(f'"{head}"' for head in Head if head != Head.CHAT)
            raise QueryError(f'a query starts with one of {heads}, as in "find; red; price under 50"')
        if len(clauses) > MAX_CLAUSES:
            raise QueryError(f"a query has at most {MAX_CLAUSES} clauses")
        kind, rest = Head(found[1]), found[2] or ""
        if kind in _NEEDS_TARGET and not rest.strip(", "):
            raise QueryError(f'"{kind}" must be followed by a column')
        if kind == Head.CHAT:
            if rest not in list(Act):
                raise QueryError(f'"chat" must be followed by one of {", ".join(Act)}')
            return cls.chat(Act(rest))
        if kind not in _NEEDS_TARGET:
            clauses, rest = [rest, *clauses], ""  # "find red" is "find; red"
        targets = dict.fromkeys(filter(None, map(str.strip, rest.split(","))))
        return cls(kind, tuple(targets), tuple(dict.fromkeys(map(parse_clause, filter(None, clauses)))))

    @property
    def picks_rows(self) -> bool:
        """Whether it is about certain rows, rather than a search."""
        return any(isinstance(clause, Named | Reference) for clause in self.clauses)

    def with_clauses(self, clauses: list[Clause]) -> Request:
        return replace(self, clauses=tuple(dict.fromkeys(clauses)))


def parse_clause(text: str) -> Clause:
    word, _, rest = re.sub(r"^top(?=\d)", "top ", text).partition(" ")
    if word == "named" and rest:
        place = re.fullmatch(rf"# ?([1-9]\d?|{SAME}|{LAST})", rest)
        return Reference(place[1]) if place else Named(rest)
    if word in ("lowest", "highest") and rest and not _LIMIT.search(rest):  # a column may be "highest point"
        return Sort(rest, word == "highest")
    if word in ("top", "times") and re.fullmatch(r"[1-9][0-9]{0,8}", rest):
        return Top(int(rest)) if word == "top" else Times(int(rest))
    if word == "by" and rest:
        return Group(rest)
    if bound := _BOUND.fullmatch(text):
        return Bound(*bound.groups())
    value = _VALUE.fullmatch(text)
    assert value, "the pattern takes any line of text"
    return Value(value[3], value[1] or "", bool(value[2]))
