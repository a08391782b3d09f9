"""One candidate query beside its message, its table and the last search."""

import re
from functools import cached_property
from typing import TypeVar

from qtod.reading.query import NO_ROW, Query, Unreadable
from qtod.reading.siblings import plainer
from qtod.request import Bound, Clause, Group, Head, Request, Sort, Value
from qtod.tables import Column
from qtod.text import words
from qtod.understanding.context import Context

_Kind = TypeVar("_Kind")


class Review:
    def __init__(self, request: Request, context: Context) -> None:
        self.request, self.context = request, context
        self.query = Query(Head.CHAT)
        self.obstacle: Unreadable | None = None
        if request.head != Head.CHAT:
            try:
                self.query = context.reader.read(request, context.state.shown)
            except Unreadable as obstacle:
                self.obstacle = obstacle

    def says(self, cue: re.Pattern[str]) -> bool:
        """Whether the message has the cue."""
        return bool(cue.search(self.context.message))

    def clauses(self, kind: type[_Kind]) -> list[_Kind]:
        return [clause for clause in self.request.clauses if isinstance(clause, kind)]

    @cached_property
    def words(self) -> set[str]:
        return set(words(str(self.request)))

    @cached_property
    def columns(self) -> set[Column]:
        """Those that the query uses."""
        named = [clause.column for clause in self.request.clauses if isinstance(clause, Value | Bound | Sort | Group)]
        texts = filter(None, (*self.request.targets, *named))
        matched = {condition.column for condition in self.query.conditions if condition.column}
        return matched | {column for text in texts for column in self.context.reader.columns.all(text)}

    @cached_property
    def targets(self) -> list[Column]:
        return [column for text in self.request.targets if (column := self.context.only_column(text))]

    @cached_property
    def qualified(self) -> dict[Column, tuple[Column, set[str]]]:
        """The columns that it newly uses and that have a plainer sibling, with `plainer`'s answer."""
        used = [*self.targets, *filter(None, map(self.context.column_of, self.new))]
        return {column: found for column in used if (found := plainer(column, self.context.reader.table))}

    @cached_property
    def unmatched(self) -> list[Clause]:
        return [each.clause for each in self.query.conditions if each.filter == NO_ROW or not each.column]

    @cached_property
    def new(self) -> list[Clause]:
        return [clause for clause in self.request.clauses if clause not in self.context.state.search]

    @cached_property
    def earlier(self) -> list[Clause]:
        """The conditions of the last search, unless this query is no search."""
        search = () if self.request.picks_rows else self.context.state.search
        return [clause for clause in search if not isinstance(clause, Sort) and not self.context.is_spent(clause)]

    @cached_property
    def kept(self) -> list[Clause]:
        return [clause for clause in self.earlier if clause in self.request.clauses]

    @cached_property
    def lost(self) -> list[Clause]:
        """The earlier conditions that are neither kept nor replaced."""
        column_of = self.context.column_of
        replaced = {column_of(clause) for clause in self.new if not isinstance(clause, Sort)}
        return [clause for clause in self.earlier if clause not in self.kept and column_of(clause) not in replaced]
