"""Ways in which a query sits badly with its message or with the table.

Each doubt has a cost, in the units of the model's log-probability: a rival query without the doubt wins unless the
model finds it that much less likely.
"""

import math
from collections.abc import Callable

from qtod.reading.query import MissingColumn
from qtod.request import Bound, Group, Head, Named, Reference, Sort, Value
from qtod.retrieval.protocol import Between
from qtod.text import content_words, words
from qtod.understanding import cues
from qtod.understanding.review import Review

_FIGURE_CUES = (cues.HOW_MANY, cues.AVERAGE, cues.SUM)
_FAR = 4  # a bound this many times beyond a column's values was meant for another column


def ignores_column(review: Review) -> int:
    context = review.context
    in_values = " ".join([*(c.text for c in review.clauses(Value)), *(c.name for c in review.clauses(Named))])
    heard = {word for link in context.links if link.column in review.columns for word in link.said}
    named = (link for link in context.links if link.complete and link.column != context.reader.table.naming)
    unheard = {frozenset(words(" ".join(link.said - heard))) - set(words(in_values)) for link in named}
    return 0 if review.says(cues.DROPPING) else min(sum(map(bool, unheard)), 2)


def ignores_values(review: Review) -> int:
    context = review.context
    searched = " ".join(map(str, context.state.search))
    # A value of the last search that the message now rules out is rightly gone.
    wanted = (
        m.text
        for m in context.mentions
        if (m.text not in searched if cues.excludes(context.message, m.text) else m.firm)
    )
    ignored = sum(review.words.isdisjoint(content_words(text) or words(text)) for text in wanted)
    return 0 if review.says(cues.DROPPING) else ignored


def ignores_number(review: Review) -> bool:
    context = review.context
    typed = {number.digits for number in context.numbers if number.text[0].isdigit() or number.value > 2}
    uses_one = any(char.isdigit() for clause in review.new for char in str(clause))
    excused = uses_one or review.request.picks_rows or review.says(cues.DROPPING)
    return not excused and bool(typed - review.words - set(cues.places(context.message)))


def ignores_place(review: Review) -> bool:
    context, shown = review.context, review.context.state.shown
    if review.says(cues.THAT_OR) and shown.focus and len(review.query.picks) == 1:
        return any(mention.firm for mention in context.mentions)
    places = set(cues.places(context.message)) if shown.listings else set()
    return bool(places) and places.isdisjoint(c.place for c in review.clauses(Reference)) and not review.clauses(Named)


def seeks_the_excluded(review: Review) -> bool:
    sought = [*(c.text for c in review.clauses(Value) if not c.negated), *(c.name for c in review.clauses(Named))]
    excluded = {clause.text for clause in review.clauses(Value) if clause.negated}
    sides = {side for text in sought for side in text.split(" or ")} - excluded
    return any(cues.excludes(review.context.message, side) for side in sides)


def denies_unasked(review: Review) -> bool:
    """It rules something out, or asks for a zero, though nothing in the message is negative."""
    zero = any(
        isinstance(c, Value | Bound) and c.text == "0" and str(c).split()[-2] in ("is", "about")
        for c in review.new
        if " " in str(c)
    )
    denial = any(isinstance(clause, Value) and clause.negated for clause in review.new)
    return (denial or (zero and "0" not in review.context.message)) and not review.says(cues.NEGATIVE)


def has_wrong_head(review: Review) -> bool:
    head, grouped, sorted_ = review.request.head, bool(review.clauses(Group)), bool(review.clauses(Sort))
    figure = head in (Head.AVERAGE, Head.TOTAL, Head.COUNT)
    labelled_average = any(cues.AVERAGE.search(column.label) for column in review.columns)
    return (
        (review.says(cues.AVERAGE) and head != Head.AVERAGE and not labelled_average)
        or (review.says(cues.COMMONEST) and not grouped and not sorted_)
        or (figure and review.says(cues.SHOW) and not grouped and not any(map(review.says, _FIGURE_CUES)))
        or (review.says(cues.COMMONEST) and head in (Head.AVERAGE, Head.TOTAL) and not _names_target(review))
        or (head == Head.AVERAGE and review.says(cues.SUPERLATIVE) and not grouped)
        or (figure and sorted_ and not grouped)
        or (grouped and not figure)
        or (head == Head.COUNT and review.request.picks_rows)
    )


def keeps_the_old_topic(review: Review) -> bool:
    leaving = review.says(cues.NEW_TOPIC) or review.says(cues.WHOLE_TABLE)
    return leaving and review.kept == review.earlier and not all(map(review.context.speaks_of, review.kept))


def drops_the_wrong_condition(review: Review) -> bool:
    if not review.says(cues.DROPPING) or review.says(cues.NEW_TOPIC) or not review.earlier:
        return False
    # A limit may be named loosely, as "the budget"; a value that is to go is named, or its column is.
    unnamed = any(isinstance(clause, Value) and not review.context.speaks_of(clause) for clause in review.lost)
    return review.kept == review.earlier or (unnamed and any(isinstance(clause, Bound) for clause in review.kept))


def loses_the_search(review: Review) -> bool:
    widening = any(map(review.says, (cues.NEW_TOPIC, cues.WHOLE_TABLE, cues.DROPPING, cues.ANY)))
    return bool(review.lost) and _goes_on(review) and not widening


def is_a_dead_end(review: Review) -> bool:
    """A new subject finds nothing, only because of conditions that were about the old one."""
    context = review.context
    replacing = review.kept != review.earlier or review.says(cues.INSTEAD)
    new_subject = replacing and any(isinstance(clause, Value) for clause in review.new)
    if not new_subject or all(map(context.speaks_of, review.kept)) or _goes_on(review) or review.obstacle:
        return False
    fresh = context.read(review.request.with_clauses(review.new))
    return bool(fresh and context.count(fresh) and not context.count(review.query))


def has_far_bound(review: Review) -> bool:
    for condition in review.query.conditions:
        if isinstance(bound := condition.filter, Between) and isinstance(condition.clause, Bound) and condition.column:
            lowest, highest = condition.column.lowest or 0, condition.column.highest or 0
            ends = [end for end in (bound.low, bound.high) if math.isfinite(end) and abs(end) > 1e-9]
            if ends and highest > 0 and all(end > highest * _FAR or 0 < end < lowest / _FAR for end in ends):
                return True
    return False


def asks_for_the_absent(review: Review) -> int:
    """It costs little, because saying that the table lacks something is often the right answer."""
    if isinstance(review.obstacle, MissingColumn):
        return 1 + (Group(review.obstacle.text) in review.request.clauses)  # "per stop" may only mean "each row"
    return len(review.unmatched)


def cannot_run(review: Review) -> bool:
    return review.obstacle is not None and not isinstance(review.obstacle, MissingColumn)


COSTS: dict[Callable[[Review], int], float] = {
    ignores_column: 4,
    ignores_values: 3,
    ignores_number: 3,
    ignores_place: 5,
    seeks_the_excluded: 6,
    denies_unasked: 3,
    has_wrong_head: 4,
    keeps_the_old_topic: 7,
    drops_the_wrong_condition: 5,
    loses_the_search: 4,
    is_a_dead_end: 2.5,
    has_far_bound: 5,
    asks_for_the_absent: 2,
    cannot_run: 5,
}


def cost_of(review: Review) -> float:
    if review.request.head == Head.CHAT:
        lifts_a_condition = review.says(cues.DROPPING) and any(map(review.context.speaks_of, review.earlier))
        return COSTS[drops_the_wrong_condition] * lifts_a_condition
    return sum(cost * doubt(review) for doubt, cost in COSTS.items())


def _names_target(review: Review) -> bool:
    return review.says(cues.AVERAGE) or any(link.column in review.query.targets for link in review.context.links)


def _goes_on(review: Review) -> bool:
    """Whether the message narrows the last search: it says so, or it has no subject of its own."""
    values = [clause for clause in review.new if isinstance(clause, Value)]
    names_table = not review.context.reader.columns.noun_words.isdisjoint(words(review.context.message))
    narrows = bool(values) or any(isinstance(clause, Sort) for clause in review.new)
    return review.says(cues.THOSE) or (narrows and all(value.negated for value in values) and not names_table)
