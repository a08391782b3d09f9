"""From a request to a typed query on one table."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import assert_never

from qtod.dialogue import Shown
from qtod.reading.avoidance import avoiding
from qtod.reading.columns import ColumnFinder
from qtod.reading.conditions import ConditionReader
from qtod.reading.links import Link, find_links
from qtod.reading.mentions import Mention, find_mentions
from qtod.reading.names import NameFinder, referred_to
from qtod.reading.query import NO_ROW, Condition, MissingColumn, NotComparable, Query
from qtod.reading.values import ValueFinder
from qtod.request import DETAILS, Bound, Clause, Group, Head, Named, Reference, Request, Sort, Times, Top, Value
from qtod.retrieval.lexicon import Lexicon
from qtod.retrieval.protocol import EVERY_ROW, AnyOf, Order, Retriever
from qtod.retrieval.terms import is_text
from qtod.tables import Column, Kind, Table
from qtod.text import content_words

_NOTHING_SHOWN = Shown()


class Reader:
    def __init__(
        self, table: Table, lexicon: Lexicon, retriever: Retriever, today: Callable[[], date] = date.today
    ) -> None:
        self.table, self.retriever = table, retriever
        self.columns = ColumnFinder(table, lexicon)
        self.values = ValueFinder(table, lexicon, retriever, self.columns)
        self._names = NameFinder(table, retriever, self.values)
        self._conditions = ConditionReader(table, self.columns, self.values, today)

    def mentions(self, message: str) -> list[Mention]:
        return find_mentions(message, self.values, self.columns)

    def links(self, message: str) -> list[Link]:
        links = find_links(message, self.table)
        for word in dict.fromkeys(content_words(message)):
            for column in self.columns.called(word):
                if re.search(rf"\b(which|what|the) {word}", message) and all(link.column != column for link in links):
                    links.append(Link(column, frozenset({word}), complete=True))
        return links

    def read(self, request: Request, shown: Shown = _NOTHING_SHOWN) -> Query:
        """Raises `Unreadable` where the table cannot answer."""
        query = Query(request.head, details=DETAILS in request.targets)
        for clause in request.clauses:
            query = self._with(query, clause, shown)
        # That there is no such row matters more than a column that it might lack.
        absent = any(isinstance(each.clause, Named) and each.filter == NO_ROW for each in query.conditions)
        if request.head != Head.CELLS:
            return replace(query, targets=self._target(request))
        return query if absent else self._with_cells(query, request.targets)

    def read_lasting(self, clause: Clause) -> Condition:
        """A personal constraint. One that the table says nothing about keeps every row, and the reply says so."""
        assert isinstance(clause, Value)
        if clause.negated:
            return avoiding(clause, self.table, self.values)
        diets = [clause.text, "vegan"] if clause.text == "vegetarian" else [clause.text]
        found = [condition for diet in diets for condition in self._conditions.read(Value(diet)) if condition.column]
        if not found:
            return Condition(clause, EVERY_ROW)
        wording = found[0].wording
        if found[0].column and found[0].column.kind != Kind.FLAG:
            wording = " or ".join(each.wording for each in found if each.column == found[0].column)
        return Condition(clause, AnyOf(tuple(each.filter for each in found)), found[0].column, wording)

    def _with(self, query: Query, clause: Clause, shown: Shown) -> Query:
        match clause:
            case Value() | Bound():
                return replace(query, conditions=(*query.conditions, *self._conditions.read(clause)))
            case Reference():
                return replace(query, picks=(*query.picks, *referred_to(clause, shown)))
            case Named(name):
                if pick := self._names.find(name, shown):
                    return replace(query, picks=(*query.picks, pick))
                matches = [match for match in self.values.literal(name) if match.column.kind != Kind.PROSE]
                conditions = self._conditions.read(Value(name)) if matches else []
                return replace(query, conditions=(*query.conditions, *(conditions or [Condition(clause, NO_ROW)])))
            case Sort(text, descending):
                if text == "first" and not self.columns.all(text):
                    return replace(query, fewest_first=not descending)
                column = _comparable(self.columns.one(text))
                return replace(query, order=Order(column.header, descending), fewest_first=not descending)
            case Group(text):
                return replace(query, group=self.columns.one(text))
            case Top(count):
                return replace(query, top=count)
            case Times(count):
                return replace(query, times=count)
        assert_never(clause)

    def _target(self, request: Request) -> tuple[Column, ...]:
        if request.head in (Head.AVERAGE, Head.TOTAL):
            column = self.columns.one(request.targets[0])
            if column.kind not in (Kind.NUMBER, Kind.FLAG):
                raise NotComparable(column)
            return (column,)
        return (self.columns.one(request.targets[0]),) if request.head == Head.VALUES else ()

    def _with_cells(self, query: Query, asked: tuple[str, ...]) -> Query:
        """What the table has is answered, even if it lacks the rest."""
        found = {text: self.columns.all(text) for text in asked}
        missing = tuple(text for text, columns in found.items() if not columns and text != DETAILS)
        if len(missing) == len(asked):
            raise MissingColumn(missing[0])
        targets = dict.fromkeys(column for columns in found.values() for column in columns)
        return replace(query, targets=tuple(targets), missing=missing)


def _comparable(column: Column) -> Column:
    if is_text(column):
        raise NotComparable(column)
    return column
