"""Ways in which a query sits badly with its message or with the table.

Each doubt has a cost, in the units of the model's log-probability: a rival query without the doubt wins unless the
model finds it that much less likely.
"""

import math
import re
from collections.abc import Callable

from qtod.reading.bounds import holds_years
from qtod.reading.query import MissingColumn
from qtod.request import SAME, Act, Bound, Group, Head, Named, Reference, Sort, Times, Value
from qtod.retrieval.protocol import Between
from qtod.tables import Kind
from qtod.text import content_words, tokens, words
from qtod.understanding import cues
from qtod.understanding.review import Review

_FIGURE_CUES = (cues.HOW_MANY, cues.AVERAGE, cues.SUM)
_OFF_TOPIC_COST = 9
_FAR, _FAR_UNNAMED = 4, 2  # a bound this many times beyond a column's values was meant for another column


def ignores_column(review: Review) -> int:
    context = review.context
    in_values = " ".join([*(c.text for c in review.clauses(Value)), *(c.name for c in review.clauses(Named))])
    used = review.columns | {plain for plain, _ in review.qualified.values()}
    used |= set(filter(None, map(context.column_of, review.lost)))  # "any colour"
    used |= {link.column for link in context.links if link.column.money and any(column.money for column in used)}
    heard = {word for link in context.links if link.column in used for word in link.said}
    named = (link for link in context.links if link.complete and link.column != context.reader.table.naming)
    unheard = {frozenset(words(" ".join(link.said - heard))) - set(words(in_values)) for link in named}
    return 0 if review.says(cues.DROPPING) else min(sum(map(bool, unheard)), 2)


def takes_a_sibling(review: Review) -> bool:
    """The message names "pieces", and the query "unique pieces"."""
    named = {link.column for link in review.context.links if link.complete}
    return any(plain in named and column not in named for column, (plain, _) in review.qualified.items())


def ignores_values(review: Review) -> int:
    context = review.context
    searched = " ".join(map(str, context.state.search))
    # A value of the last search that the message now rules out is rightly gone.
    wanted = (
        m.text
        for m in context.mentions
        if (m.text not in searched if cues.excludes(context.message, m.text) else m.firm)
    )
    lifted = words(" ".join(c.text for c in review.lost if isinstance(c, Value) and c.negated))  # "nuts are fine"
    ignored = sum(review.words.union(lifted).isdisjoint(content_words(text) or words(text)) for text in wanted)
    return 0 if review.says(cues.DROPPING) else ignored


def ignores_number(review: Review) -> bool:
    context = review.context
    limits = (n for n in context.numbers if not re.search(rf"\bth[eo]se {re.escape(n.text)}", context.message))
    typed = {number.digits for number in limits if number.text[0].isdigit() or number.value > 2}
    uses_one = any(char.isdigit() for clause in review.new for char in str(clause))
    excused = uses_one or review.request.picks_rows or review.says(cues.DROPPING)
    return not excused and bool(
        typed - review.words - set(words(" ".join(map(str, context.carried)))) - set(cues.places(context.message))
    )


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


def sorts_unasked(review: Review) -> bool:
    """The message has a superlative only as part of a label, as in "highest point"."""
    message, labels = review.context.message, [clause.column for clause in review.new if isinstance(clause, Sort)]
    rests = [message.replace(label, "", 1) for label in labels if label in message and cues.SUPERLATIVE.search(label)]
    return any(not re.search(rf"{cues.SUPERLATIVE.pattern}|\b(which|who|sort|has the)\b", rest) for rest in rests)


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
        or (head == Head.TOTAL and any(c.identifier or holds_years(c) for c in review.targets))
        or (head == Head.AVERAGE and review.says(cues.COMMONEST) and not grouped)
        or (head == Head.TOTAL and not review.clauses(Times) and not _asks_for_a_sum(review))
        or (grouped and _groups_unasked(review))
        or (review.request.picks_rows and _seeks_an_extreme(review))
    )


def misses_the_question(review: Review) -> bool:
    """The message names a column, and the query only repeats the last one, or ignores the row that "it" means."""
    request, state = review.request, review.context.state
    repeats = request == state.request and request.head == Head.FIND and bool(request.clauses)
    of_one_row = len(state.shown.focus) == 1 and review.says(cues.THAT_ONE)
    ignores_it = request.head == Head.VALUES and not request.clauses and of_one_row
    asks = review.says(cues.WHICH_OR_WHAT) and any(link.complete for link in review.context.links)
    return asks and (repeats or ignores_it)


def changes_nothing(review: Review) -> bool:
    """The rows have been listed or counted, and the query lists them whatever the message says."""
    request, state = review.request, review.context.state
    same = request.head == Head.FIND and bool(request.clauses) and request.clauses == state.search
    listed = state.request == request or review.says(cues.ASKS_OF_A_COLUMN)
    return same and listed and not review.says(cues.SHOW)


def buries_a_value(review: Review) -> bool:
    """ "sold at acme" is found in a description, though Acme is a value of its own column."""
    prose = [c.clause for c in review.query.conditions if c.column and c.column.kind == Kind.PROSE]
    shared = [m.text for m in review.context.mentions if m.firm and m.match.column not in review.columns]
    return any(isinstance(clause, Value) and text in clause.text for clause in prose for text in shared)


def keeps_the_old_topic(review: Review) -> bool:
    leaving = review.says(cues.NEW_TOPIC) or (review.says(cues.WHOLE_TABLE) and not review.says(cues.OF_THOSE))
    return leaving and review.kept == review.earlier and not all(map(review.context.speaks_of, review.kept))


def drops_the_wrong_condition(review: Review) -> bool:
    if not review.says(cues.DROPPING) or review.says(cues.NEW_TOPIC) or not review.earlier:
        return False
    # A limit may be named loosely, as "the budget"; a value that is to go is named, or its column is.
    unnamed = any(isinstance(clause, Value) and not review.context.speaks_of(clause) for clause in review.lost)
    return review.kept == review.earlier or (unnamed and any(isinstance(clause, Bound) for clause in review.kept))


def loses_the_search(review: Review) -> bool:
    widening = any(map(review.says, (cues.NEW_TOPIC, cues.WHOLE_TABLE, cues.DROPPING, cues.ANY)))
    lost = [c for c in review.lost if not (isinstance(c, Value) and c.negated and review.context.speaks_of(c))]
    return bool(lost) and (_goes_on(review) or _only_narrows(review)) and not widening


def _only_narrows(review: Review) -> bool:
    """A few bare words straight after a list, which some of its matches meet."""
    context, last = review.context, review.context.state.request
    if not last or last.head != Head.FIND or last.picks_rows or not cues.FRAGMENT.fullmatch(context.message):
        return False
    both = context.read(review.request.with_clauses([*review.earlier, *review.new]))
    return bool(review.new and both and context.count(both))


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
            far = _FAR if any(link.column == condition.column for link in review.context.links) else _FAR_UNNAMED
            if ends and highest > 0 and all(end > highest * far or 0 < end < lowest / far for end in ends):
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
    ignores_column: 5,
    takes_a_sibling: 10,
    ignores_values: 5,
    ignores_number: 3,
    ignores_place: 5,
    seeks_the_excluded: 6,
    denies_unasked: 3,
    sorts_unasked: 8,
    has_wrong_head: 4,
    misses_the_question: 6,
    changes_nothing: 3,
    buries_a_value: 5,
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
        on_topic = _is_on_topic(review) or asks_for_a_cell(review)
        return COSTS[drops_the_wrong_condition] * lifts_a_condition + _OFF_TOPIC_COST * on_topic
    return sum(cost * doubt(review) for doubt, cost in COSTS.items())


def asks_for_a_cell(review: Review) -> bool:
    """The message is no more than a column's name and a row: "postcode for the second"."""
    context = review.context
    said = " ".join(t for link in context.links[:1] if link.complete for t in tokens(context.message) if t in link.said)
    rest = set(content_words(context.message)) - set(words(f"{said} number 1st 2nd 3rd"))
    is_a_verb = re.search(rf"\b{re.escape(said)} (the|it|them|me|that|number)\b", context.message)  # "email it"
    return bool(said and context.state.shown.focus) and not rest and not is_a_verb


def _asks_for_a_sum(review: Review) -> bool:
    earlier = review.context.state.request
    cued = any(map(review.says, (cues.SUM, cues.HOW_MANY, cues.HOW_MUCH, cues.WHOLE_TABLE, cues.SUPERLATIVE)))
    return cued or bool(earlier and earlier.head == Head.TOTAL)


def _groups_unasked(review: Review) -> bool:
    cued = any(map(review.says, (cues.GROUPING, cues.SUPERLATIVE, cues.COMMONEST)))
    return not cued and not any(isinstance(clause, Group) for clause in review.context.carried)


def _seeks_an_extreme(review: Review) -> bool:
    """ "And the cheapest?" is not about the row last discussed."""
    labelled = any(cues.SUPERLATIVE.search(text) for text in review.request.targets)
    only_that_row = review.request.clauses == (Reference(SAME),) and len(review.query.picks) == 1
    return only_that_row and review.says(cues.SUPERLATIVE) and not labelled and not review.says(cues.THAT_ONE)


def _is_on_topic(review: Review) -> bool:
    """It was taken for off topic, yet it names a value or asks whether there is one."""
    about_rows = review.says(cues.SEEKING) or any(m.firm and m.match.whole for m in review.context.mentions)
    return review.request.targets[0] == Act.OTHER and about_rows


def _names_target(review: Review) -> bool:
    return review.says(cues.AVERAGE) or any(link.column in review.query.targets for link in review.context.links)


def _goes_on(review: Review) -> bool:
    """Whether the message narrows the last search: it says so, or it has no subject of its own."""
    values = [clause for clause in review.new if isinstance(clause, Value)]
    names_table = not review.context.reader.columns.noun_words.isdisjoint(words(review.context.message))
    narrows = bool(values) or any(isinstance(clause, Sort) for clause in review.new)
    return review.says(cues.THOSE) or (narrows and all(value.negated for value in values) and not names_table)
