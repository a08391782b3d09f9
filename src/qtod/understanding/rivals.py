"""Small changes to a doubtful query. Those that lessen the doubt go back to the model to be scored."""

from collections.abc import Iterator
from dataclasses import replace

from qtod.reading.query import MissingColumn
from qtod.request import SAME, Act, Bound, Clause, Group, Head, Named, Reference, Request, Sort, Top, Value
from qtod.tables import ORDERED_KINDS, Kind
from qtod.text import fold, words
from qtod.understanding import cues, doubts
from qtod.understanding.review import Review

_MAX_NUMBER_COLUMNS = 12


def rivals(review: Review) -> Iterator[Request]:
    yield from _other_searches(review)
    if review.says(cues.GREETING) and not any(mention.firm for mention in review.context.mentions):
        yield Request.chat(Act.GREETING)
    if review.request.head != Head.CHAT:
        for change in (_other_columns, _other_values, _other_rows, _other_heads):
            yield from change(review)
    elif doubts.asks_for_a_cell(review):
        yield from _other_rows(review)


def _other_searches(review: Review) -> Iterator[Request]:
    """With less of the last search, or more."""
    request = Request(Head.FIND) if review.request.head == Head.CHAT else review.request
    if review.says(cues.DROPPING):
        for dropped in review.earlier:
            yield request.with_clauses([clause for clause in review.context.state.search if clause != dropped])
    yield request.with_clauses(review.new)
    yield request.with_clauses([*(c for c in review.earlier if c in review.lost + review.kept), *request.clauses])


def _other_columns(review: Review) -> Iterator[Request]:
    request, context = review.request, review.context
    used = () if doubts.misses_the_question(review) else review.columns
    labels = [fold(link.column.label) for link in context.links if link.column not in used]
    labels += [fold(plain.label) for plain, _ in review.qualified.values()]
    for label in labels:
        if request.targets:
            yield replace(request, targets=(*request.targets[:-1], label))
        elif request.picks_rows:
            yield replace(request, head=Head.CELLS, targets=(label,))
        else:
            yield replace(request, head=Head.VALUES, targets=(label,))
    if doubts.has_far_bound(review):
        numeric = (column for column in context.reader.table.columns if column.kind == Kind.NUMBER)
        fitting = (c for c in numeric if any((c.lowest or 0) <= n.value <= (c.highest or 0) for n in context.numbers))
        labels += [fold(column.label) for column in fitting][:_MAX_NUMBER_COLUMNS]
    for clause in review.new:
        if isinstance(clause, Sort) and doubts.sorts_unasked(review):
            limits = ((cues.operator_for(context.message, n.text), n.digits) for n in context.numbers)
            bounds = (Bound(clause.column, operator, limit) for operator, limit in limits if operator)
            yield from (_swapped(request, clause, bound) for bound in bounds)
        if isinstance(clause, Value | Bound | Sort | Group) and clause.column:
            yield from (_swapped(request, clause, replace(clause, column=label)) for label in labels)


def _other_values(review: Review) -> Iterator[Request]:
    request, context = review.request, review.context
    if isinstance(review.obstacle, MissingColumn) and context.reader.values.find(review.obstacle.text):
        yield Request(Head.FIND, (), (*request.clauses, Value(review.obstacle.text)))
    for clause in review.new:
        text = clause.name if isinstance(clause, Named) else clause.text if isinstance(clause, Value) else ""
        if text and cues.excludes(context.message, text):
            yield _swapped(request, clause, Value(text, negated=True))
        if isinstance(clause, Sort) and not review.says(cues.SUPERLATIVE) and doubts.ignores_values(review):
            values = (Value(mention.text) for mention in context.mentions if mention.firm)
            yield from (_swapped(request, clause, value) for value in values)
        if (clause in review.unmatched and len(request.clauses) > 1) or (review.obstacle and isinstance(clause, Group)):
            yield _swapped(request, clause)
        if doubts.denies_unasked(review) and isinstance(clause, Value) and clause.text == "0":
            yield _swapped(request, clause, Bound(clause.column, "over", "0"))
        if doubts.denies_unasked(review):
            yield _swapped(
                request,
                clause,
                *[replace(clause, negated=False)] if isinstance(clause, Value) and clause.negated else [],
            )
    for clause in review.clauses(Value):
        if sides := [side for side in clause.text.split(" or ") if not cues.excludes(context.message, side)]:
            yield _swapped(request, clause, replace(clause, text=" or ".join(sides)))
    for mention in context.mentions:
        value = Value(mention.text, negated=cues.excludes(context.message, mention.text))
        for clause in review.new if doubts.buries_a_value(review) else review.unmatched:
            if isinstance(clause, Value) and mention.text in clause.text:
                yield _swapped(request, clause, value)
        if value.negated:
            yield request.with_clauses([*request.clauses, value])
        elif mention.firm and review.words.isdisjoint(words(mention.text)):
            rest = [clause for clause in request.clauses if context.column_of(clause) != mention.match.column]
            # The model writes clauses in the message's order, and scores any other order low.
            leads = context.message.find(mention.text) < len(context.message) / 2
            before = [c for c in rest if c in review.kept or not (leads or isinstance(c, Sort | Group | Top))]
            yield request.with_clauses([*before, value, *rest])


def _other_rows(review: Review) -> Iterator[Request]:
    request, context = review.request, review.context
    naming = context.reader.table.naming
    names: list[Clause] = [
        Named(m.text) for m in context.mentions if (m.firm or m.match.whole) and m.match.column == naming
    ]
    places: list[Clause] = [Reference(place) for place in cues.places(context.message)]
    implied = len(context.state.shown.focus) == 1 and not review.clauses(Named)
    same: list[Clause] = [Reference(SAME)] if review.says(cues.THAT_ONE) or implied else []
    asked = [request.targets] if request.head == Head.CELLS else []
    for targets in asked + [(fold(link.column.label),) for link in context.links[:2]]:
        for picks in filter(None, (names + places, same + names)):
            yield Request(Head.CELLS, targets, tuple(picks))


def _other_heads(review: Review) -> Iterator[Request]:
    if not review.obstacle and not doubts.has_wrong_head(review):
        return
    request, linked = review.request, [link.column for link in review.context.links]
    conditions: tuple[Clause, ...] = tuple(c for c in request.clauses if not isinstance(c, Sort | Group))
    measured = [fold(column.label) for column in linked if column.kind in ORDERED_KINDS] + list(request.targets)
    groups = [Group(fold(column.label)) for column in linked if column.kind not in ORDERED_KINDS]
    categories = [column for column in review.context.reader.table.columns if column.kind == Kind.CATEGORY]
    groups = groups or [Group(fold(column.label)) for column in categories[:2] if review.says(cues.AVERAGE)]
    if request.head != Head.CELLS:
        yield Request(Head.FIND, (), tuple(clause for clause in request.clauses if not isinstance(clause, Group)))
    if review.says(cues.HOW_MANY):
        yield Request(Head.COUNT, (), conditions)
    if request.head == Head.TOTAL:
        yield Request(Head.VALUES, request.targets, conditions)
    if request.targets and any(isinstance(clause, Group) for clause in request.clauses):
        yield request.with_clauses(list(conditions))
    if request.picks_rows:
        conditions = tuple(clause for clause in review.context.state.search if not isinstance(clause, Sort))
    for label in dict.fromkeys(measured):
        if review.says(cues.AVERAGE):
            yield Request(Head.AVERAGE, (label,), conditions)
            yield from (Request(Head.AVERAGE, (label,), (*conditions, group)) for group in groups)
        if review.says(cues.SUPERLATIVE):
            yield from (Request(Head.FIND, (), (*conditions, Sort(label, descending))) for descending in (True, False))
    groups += [Group(fold(column.label)) for column in linked if column.kind in ORDERED_KINDS]
    yield from (Request(Head.COUNT, (), (*conditions, group)) for group in groups)


def _swapped(request: Request, old: Clause, *new: Clause) -> Request:
    return request.with_clauses([kept for clause in request.clauses for kept in (new if clause == old else [clause])])
