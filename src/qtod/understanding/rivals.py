"""Small changes to a doubtful query. Those that lessen the doubt go back to the model to be scored."""

from collections.abc import Iterator
from dataclasses import replace

from qtod.reading.query import NO_ROW, MissingColumn
from qtod.request import SAME, Bound, Clause, Group, Head, Named, Reference, Request, Sort, Value
from qtod.tables import ORDERED_KINDS, Kind
from qtod.text import fold, words
from qtod.understanding import cues
from qtod.understanding.doubts import Doubt, Review

_MAX_NUMBER_COLUMNS = 12


def rivals(review: Review) -> Iterator[Request]:
    if review.request.head == Head.CHAT:
        yield from _with_less_search(review)
        return
    for change in (_other_columns, _other_values, _other_rows, _other_heads, _with_less_search, _with_more_search):
        yield from change(review)


def _other_columns(review: Review) -> Iterator[Request]:
    request, context = review.request, review.context
    labels = [fold(link.column.label) for link in context.links if link.column not in review.columns]
    for label in labels:
        if request.targets:
            yield replace(request, targets=(*request.targets[:-1], label))
        elif request.picks_rows or request.head == Head.FIND:
            yield replace(request, head=Head.CELLS, targets=(label,))
    numeric = [
        fold(column.label)
        for column in context.reader.table.columns
        if column.kind == Kind.NUMBER
        and any((column.lowest or 0) <= n.value <= (column.highest or 0) for n in context.numbers)
    ]
    for clause in review.new_clauses:
        if isinstance(clause, Value | Bound | Sort | Group) and clause.column:
            far = isinstance(clause, Bound) and Doubt.FAR_BOUND in review.doubts
            for label in labels + numeric[:_MAX_NUMBER_COLUMNS] * far:
                yield _swapped(request, clause, replace(clause, column=label))


def _other_values(review: Review) -> Iterator[Request]:
    request, context = review.request, review.context
    unmatched = (
        [c.clause for c in review.query.conditions if c.filter == NO_ROW or not c.column] if review.query else []
    )
    if isinstance(review.obstacle, MissingColumn) and context.reader.values.find(review.obstacle.text):
        yield Request(Head.FIND, (), (*request.clauses, Value(review.obstacle.text)))
    for clause in review.new_clauses:
        if isinstance(clause, Value | Named):
            text = clause.name if isinstance(clause, Named) else clause.text
            if cues.excludes(context.message, text):
                yield _swapped(request, clause, Value(text, negated=True))
        if clause in unmatched and len(request.clauses) > 1:
            yield _swapped(request, clause)
    for mention in context.mentions:
        value = Value(mention.text, negated=cues.excludes(context.message, mention.text))
        for clause in unmatched:
            yield from [_swapped(request, clause, value)] * (isinstance(clause, Value) and mention.text in clause.text)
        if mention.firm and set(words(mention.text)).isdisjoint(words(str(request))):
            rest = [c for c in request.clauses if context.column_of(c) != mention.match.column]
            old = [clause for clause in rest if clause in context.state.search]
            # The model writes clauses in the message's order, and scores any other order low.
            leads = context.message.find(mention.text) < len(context.message) / 2
            yield request.with_clauses([*old, value, *rest] if leads else [*rest, value])


def _other_rows(review: Review) -> Iterator[Request]:
    request, context = review.request, review.context
    names: list[Clause] = [
        Named(m.text) for m in context.mentions if m.firm and m.match.column == context.reader.table.naming
    ]
    places: list[Clause] = [Reference(place) for place in cues.places(context.message)]
    same: list[Clause] = [Reference(SAME)] * bool(cues.THAT_ONE.search(context.message))
    asked = [(fold(link.column.label),) for link in context.links[:2]]
    for targets in [request.targets] * (request.head == Head.CELLS) + asked:
        for picks in (names + places, same + names):
            yield from [Request(Head.CELLS, targets, tuple(picks))] * bool(picks)


def _other_heads(review: Review) -> Iterator[Request]:
    request, context = review.request, review.context
    if Doubt.WRONG_HEAD not in review.doubts and not review.obstacle:
        return
    conditions = tuple(clause for clause in request.clauses if not isinstance(clause, Sort | Group))
    linked = [link.column for link in context.links]
    measured = [fold(column.label) for column in linked if column.kind in ORDERED_KINDS] + list(request.targets)
    groups = [fold(column.label) for column in linked if column.kind not in ORDERED_KINDS]
    if request.head != Head.CELLS:
        yield Request(Head.FIND, (), tuple(clause for clause in request.clauses if not isinstance(clause, Group)))
    yield Request(Head.MORE, (), context.state.search)
    yield from [Request(Head.COUNT, (), conditions)] * bool(cues.HOW_MANY.search(context.message))
    for label in dict.fromkeys(measured):
        yield Request(Head.AVERAGE, (label,), conditions)
        yield from (Request(Head.AVERAGE, (label,), (*conditions, Group(group))) for group in groups)
        if cues.SUPERLATIVE.search(context.message):
            yield from (Request(Head.FIND, (), (*conditions, Sort(label, descending))) for descending in (True, False))
    yield from (Request(Head.COUNT, (), (*conditions, Group(group))) for group in groups)


def _with_less_search(review: Review) -> Iterator[Request]:
    request, search = review.request, review.context.state.search
    if cues.DROPPING.search(review.context.message):
        request = Request(Head.FIND) if request.head == Head.CHAT else request
        yield from (request.with_clauses([c for c in search if c != dropped]) for dropped in search)
    yield request.with_clauses(review.new_clauses)


def _with_more_search(review: Review) -> Iterator[Request]:
    request, context = review.request, review.context
    used = {context.column_of(clause) for clause in review.new_clauses if not isinstance(clause, Sort)}
    earlier = [c for c in context.state.search if not isinstance(c, Sort) and context.column_of(c) not in used]
    yield request.with_clauses([*earlier, *request.clauses])


def _swapped(request: Request, old: Clause, *new: Clause) -> Request:
    return request.with_clauses([kept for clause in request.clauses for kept in (new if clause == old else [clause])])
