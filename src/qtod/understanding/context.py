"""One message, with all that is known of it before the model reads it."""

from __future__ import annotations

import random
from dataclasses import dataclass, field

from qtod.dialogue import State
from qtod.generation.prompts import plain, query_prompt
from qtod.grounding.numbers import Number, numbers_in
from qtod.reading.links import Link
from qtod.reading.mentions import Mention
from qtod.reading.query import Query, Unreadable
from qtod.reading.reader import Reader
from qtod.request import Bound, Clause, Head, Request, Sort, Value
from qtod.tables import Column
from qtod.text import content_words, words

_SPELT_OUT = 10  # the model knows the numbers up to here as words


@dataclass(frozen=True)
class Context:
    reader: Reader
    state: State
    message: str  # as the model sees it
    mentions: list[Mention]
    numbers: list[Number]
    links: list[Link]
    _queries: dict[Request, Query | None] = field(default_factory=dict)

    @classmethod
    def of(cls, message: str, reader: Reader, state: State) -> Context:
        text = plain(message)
        return cls(reader, state, text, reader.mentions(message), numbers_in(text), reader.links(text))

    @property
    def carried(self) -> tuple[Clause, ...]:
        """The clauses that earlier turns have vouched for."""
        return (*self.state.search, *(self.state.request.clauses if self.state.request else ()))

    def read(self, request: Request) -> Query | None:
        if request not in self._queries:
            try:
                self._queries[request] = self.reader.read(request, self.state.shown)
            except Unreadable:
                self._queries[request] = None
        return self._queries[request]

    def only_column(self, text: str) -> Column | None:
        columns = self.reader.columns.all(text) if text else []
        return columns[0] if len(columns) == 1 else None

    def column_of(self, clause: Clause) -> Column | None:
        """The column that a condition or a sort falls on."""
        query = self.read(Request(Head.FIND, (), (clause,))) if isinstance(clause, Value | Bound | Sort) else None
        if query is None:
            return None
        if query.order:
            return self.reader.table.column(query.order.header)
        return query.conditions[0].column if query.conditions else None

    def speaks_of(self, clause: Clause) -> bool:
        """Whether the message has an earlier condition's value, or names its column."""
        by_value = isinstance(clause, Value) and not set(content_words(clause.text)).isdisjoint(words(self.message))
        return by_value or any(link.column == self.column_of(clause) for link in self.links)

    def is_spent(self, clause: Clause) -> bool:
        """An earlier value that the table lacks. The user has been told so, and it must not spoil later searches."""
        sought = isinstance(clause, Value) and not clause.negated
        return sought and not self.finds(clause) and not self.speaks_of(clause)

    def finds(self, clause: Clause) -> bool:
        query = self.read(Request(Head.FIND, (), (clause,)))
        return bool(query and query.conditions and self.count(query))

    def count(self, query: Query) -> int:
        return self.reader.retriever.select(query.where, limit=0).total

    def hints(self) -> list[str]:
        earlier = ", ".join(c.text for c in self.state.search if isinstance(c, Value) and not c.column)
        hints = [plain(str(mention)) for mention in (*self.reader.mentions(earlier), *self.mentions)]
        hints += [
            f"{n.text} = {n.digits}"
            for n in self.numbers
            if n.value > _SPELT_OUT and not n.text.replace(".", "").isdigit()
        ]
        return list(dict.fromkeys(hints))

    def prompt(self, hints: list[str] | None = None, rng: random.Random | None = None) -> str:
        search, request = self.state.search, self.state.request
        turn = request and request.with_clauses([c for c in request.clauses if request.picks_rows or c not in search])
        hints = self.hints() if hints is None else hints
        named = [link.column for link in self.links]
        last_search = "; ".join(map(str, search))
        return query_prompt(self.reader.table, last_search, str(turn or ""), hints, named, self.message, rng)
