"""Ways in which a query sits badly with its message or with the table.

Each doubt has a cost, in the units of the model's log-probability: a rival query without the doubt wins unless the
model finds it that much less likely.
"""

import math
from collections.abc import Iterator
from enum import Enum
from functools import cached_property

from qtod.reading.query import NO_ROW, MissingColumn, Query, Unreadable
from qtod.request import Bound, Clause, Group, Head, Named, Reference, Request, Sort, Value
from qtod.retrieval.protocol import Between
from qtod.tables import Column
from qtod.text import content_words, words
from qtod.understanding import cues
from qtod.understanding.context import Context

_FAR = 4  # a bound this many times beyond a column's values was meant for another column


class Doubt(Enum):
    IGNORED_COLUMN = "names a column that the query does not use"
    IGNORED_VALUE = "holds a value that the query does not use"
    IGNORED_NUMBER = "holds a number that the query does not use"
    IGNORED_PLACE = "points at a row that the query does not"
    WRONG_HEAD = "asks for another kind of answer"
    WRONG_SIGN = "rules out what the query looks for"
    LOST_SEARCH = "goes on from the last search, which the query drops"
    STALE_SEARCH = "leaves the last search, which the query keeps"
    DEAD_END = "finds nothing only because of earlier conditions"
    FAR_BOUND = "has a bound far from its column's values"
    UNMATCHED = "has words that the table lacks"
    UNREADABLE = "cannot be run"


COSTS = {
    Doubt.IGNORED_COLUMN: 4.0,
    Doubt.IGNORED_VALUE: 3.0,
    Doubt.IGNORED_NUMBER: 3.0,
    Doubt.IGNORED_PLACE: 5.0,
    Doubt.WRONG_HEAD: 4.0,
    Doubt.WRONG_SIGN: 6.0,
    Doubt.LOST_SEARCH: 4.0,
    Doubt.STALE_SEARCH: 5.0,
    Doubt.DEAD_END: 2.5,
    Doubt.FAR_BOUND: 5.0,
    Doubt.UNMATCHED: 2.0,
    Doubt.UNREADABLE: 5.0,
}


class Review:
    """One candidate query, held against its message."""

    def __init__(self, request: Request, context: Context) -> None:
        self.request, self.context = request, context
        self.query: Query | None = None
        self.obstacle: Unreadable | None = None
        if request.head != Head.CHAT:
            try:
                self.query = context.reader.read(request, context.state.shown)
            except Unreadable as obstacle:
                self.obstacle = obstacle

    @cached_property
    def doubts(self) -> list[Doubt]:
        if self.request.head == Head.CHAT:
            return [Doubt.WRONG_HEAD] * bool(
                cues.DROPPING.search(self.context.message) and any(map(self._speaks_of, self.context.state.search))
            )
        return [*self._of_coverage(), *self._of_head(), *self._of_state(), *self._of_table()]

    @property
    def cost(self) -> float:
        return sum(COSTS[doubt] for doubt in self.doubts)

    @property
    def new_clauses(self) -> list[Clause]:
        return [clause for clause in self.request.clauses if clause not in self.context.state.search]

    @cached_property
    def columns(self) -> set[Column]:
        """Those that the query uses."""
        finder, request = self.context.reader.columns, self.request
        texts = [*request.targets, *(c.column for c in request.clauses if isinstance(c, Value | Bound | Sort | Group))]
        matched = [condition.column for condition in self.query.conditions] if self.query else []
        return {column for text in texts if text for column in finder.all(text)} | set(filter(None, matched))

    def _of_coverage(self) -> Iterator[Doubt]:
        context, said = self.context, set(words(str(self.request)))
        message, dropping = context.message, cues.DROPPING.search(context.message)
        in_values = {word for c in self.request.clauses if isinstance(c, Named | Value) for word in words(_text(c))}
        heard = {word for link in context.links if link.column in self.columns for word in link.said}
        for link in context.links:
            unheard = any(set(words(word)).isdisjoint(in_values) for word in link.said - heard)
            if link.complete and unheard and not dropping and link.column != context.reader.table.naming:
                yield Doubt.IGNORED_COLUMN
                break
        for mention in context.mentions:
            if mention.firm and said.isdisjoint(content_words(mention.text) or words(mention.text)):
                if not dropping and not cues.excludes(message, mention.text):
                    yield Doubt.IGNORED_VALUE
        places = cues.places(message) if context.state.shown.listings else []
        referred = [clause.place for clause in self.request.clauses if isinstance(clause, Reference)]
        if places and not set(places) & set(referred) and not any(isinstance(c, Named) for c in self.request.clauses):
            yield Doubt.IGNORED_PLACE
        if cues.THAT_OR.search(message) and context.state.shown.focus and self.query and len(self.query.picks) == 1:
            yield from [Doubt.IGNORED_PLACE] * any(mention.firm for mention in context.mentions)
        if (
            not self.request.picks_rows
            and not dropping
            and not any(word[0].isdigit() for word in words(" ".join(map(str, self.new_clauses))))
        ):
            if any(n.text[0].isdigit() and n.digits not in said and n.digits not in places for n in context.numbers):
                yield Doubt.IGNORED_NUMBER
        for clause in self.request.clauses:
            if isinstance(clause, Value | Named) and not (isinstance(clause, Value) and clause.negated):
                yield from [Doubt.WRONG_SIGN] * cues.excludes(message, _text(clause))

    def _of_head(self) -> Iterator[Doubt]:
        request, message, kinds = self.request, self.context.message, {type(c) for c in self.request.clauses}
        figure = request.head in (Head.AVERAGE, Head.TOTAL, Head.COUNT)
        labelled_average = any(cues.AVERAGE.search(column.label) for column in self.columns)
        if (
            (cues.AVERAGE.search(message) and request.head != Head.AVERAGE and not labelled_average)
            or (figure and Sort in kinds and Group not in kinds)
            or (request.head == Head.COUNT and request.picks_rows)
            or (Group in kinds and not figure)
            or (cues.COMMONEST.search(message) and not kinds & {Group, Sort})
            or (
                request.head == Head.FIND
                and cues.MORE.search(message)
                and not self._adds_to_search()
                and self.context.state.search
                and not cues.DROPPING.search(message)
            )
        ):
            yield Doubt.WRONG_HEAD

    def _of_state(self) -> Iterator[Doubt]:
        context, request, message = self.context, self.request, self.context.message
        earlier = [clause for clause in context.state.search if not isinstance(clause, Sort)]
        if request.picks_rows or not earlier:
            return
        kept = [clause for clause in earlier if clause in request.clauses]
        used = {context.column_of(clause) for clause in self.new_clauses if not isinstance(clause, Sort)}
        lost = [clause for clause in earlier if clause not in kept and context.column_of(clause) not in used]
        unsaid = [clause for clause in kept if not self._speaks_of(clause)]
        if cues.NEW_TOPIC.search(message) or cues.WHOLE_TABLE.search(message):
            yield from [Doubt.STALE_SEARCH] * bool(unsaid and len(kept) == len(earlier))
        elif cues.DROPPING.search(message):
            # A limit may be named loosely, as "the budget"; a value that is to go is named, or its column is.
            wrong_one = any(isinstance(c, Value) and not self._speaks_of(c) for c in lost) and any(
                isinstance(c, Bound) for c in kept
            )
            yield from [Doubt.STALE_SEARCH] * (wrong_one or len(kept) == len(earlier))
        elif self._goes_on():
            yield from [Doubt.LOST_SEARCH] * bool(lost and not cues.ANY.search(message))
        elif unsaid and len(kept) < len(earlier) and self.query and not context.count(self.query):
            fresh = context.read(request.with_clauses(self.new_clauses))
            new_subject = any(isinstance(clause, Value) for clause in self.new_clauses)
            yield from [Doubt.DEAD_END] * bool(new_subject and fresh and context.count(fresh))

    def _goes_on(self) -> bool:
        """Whether the message narrows the last search: it says so, or it has no subject of its own."""
        subject = any(isinstance(clause, Value) and not clause.negated for clause in self.new_clauses)
        whole_table = not self.context.reader.columns.noun_words.isdisjoint(words(self.context.message))
        ranks = any(isinstance(c, Sort) or (isinstance(c, Value) and c.negated) for c in self.new_clauses)
        return bool(cues.THOSE.search(self.context.message)) or (ranks and not subject and not whole_table)

    def _speaks_of(self, clause: Clause) -> bool:
        by_value = isinstance(clause, Value) and not set(content_words(clause.text)).isdisjoint(
            words(self.context.message)
        )
        return by_value or any(link.column == self.context.column_of(clause) for link in self.context.links)

    def _of_table(self) -> Iterator[Doubt]:
        if isinstance(self.obstacle, MissingColumn):
            # Saying that a column is missing is often the right answer.
            yield Doubt.UNMATCHED
        elif self.obstacle:
            yield Doubt.UNREADABLE
        for condition in self.query.conditions if self.query else ():
            if condition.filter == NO_ROW or not condition.column:
                yield Doubt.UNMATCHED
            elif isinstance(condition.clause, Bound) and isinstance(condition.filter, Between):
                yield from [Doubt.FAR_BOUND] * _is_far(condition.filter, condition.column)

    def _adds_to_search(self) -> bool:
        return bool(
            self.query
            and (
                self.query.order or self.query.picks or any(c.clause in self.new_clauses for c in self.query.conditions)
            )
        )


def _text(clause: Clause) -> str:
    return clause.name if isinstance(clause, Named) else clause.text if isinstance(clause, Value | Bound) else ""


def _is_far(bound: Between, column: Column) -> bool:
    lowest, highest = column.lowest or 0, column.highest or 0
    ends = [end for end in (bound.low, bound.high) if math.isfinite(end) and abs(end) > 1e-9]
    return highest > 0 and bool(ends) and all(end > highest * _FAR or 0 < end < lowest / _FAR for end in ends)
