"""Follow-ups whose form leaves one reading, though the model may take them for questions about the last row."""

import re
from collections.abc import Sequence

from qtod.answering.figures import MAX_VALUES
from qtod.request import SAME, Clause, Head, Named, Reference, Request, Sort, Value
from qtod.tables import Kind
from qtod.text import content_words, fold, words
from qtod.understanding import cues
from qtod.understanding.context import Context

_ANY_ALONE = re.compile(r"(\w+,? )?any (\w+ ){0,2}\w+( is (fine|ok\w*)| will do| again)?[.!]*")
_SCRAPS_A_PART = re.compile(rf"{cues.DROPPING.pattern}.* (part|bit|thing|filter|condition|requirement)\b")
_ASKS_OF_THOSE = re.compile(r"\b(what|which|who)\b.*\b(those|these|that (set|lot|list|group))\b")
_ASKS_IF_LISTED = re.compile(
    r"(?:\w+,? )?is (?!there\b)(.+?) (?:(?:in|on) (?:here|(?:the|this|your) (?:list|table))|here)\W*"
)
_ASKS_WHAT = cues.phrases(r"what(?! about)|which|who|where|list|how(?! about)")


def followed_up(request: Request, context: Context) -> Request:
    for reading in (_lifted, _scrapped, _is_it_listed, _extreme_of_search, _values_of_search, _search_again):
        if found := reading(request, context):
            return found
    return request


def _conditions(context: Context) -> list[Clause]:
    return [clause for clause in context.state.search if not isinstance(clause, Sort)]


def _lifted(request: Request, context: Context) -> Request | None:
    """ "Any colour" drops the colour."""
    if context.numbers or any(m.firm for m in context.mentions) or not _ANY_ALONE.fullmatch(context.message):
        return None
    linked = {link.column for link in context.links}
    lifted = [clause for clause in _conditions(context) if context.column_of(clause) in linked]
    asked_anew = request.head == Head.FIND and not set(request.clauses) <= set(context.state.search)
    if len(lifted) != 1 or asked_anew or cues.MORE.search(context.message) or cues.SUPERLATIVE.search(context.message):
        return None
    return _without(lifted, context)


def _scrapped(request: Request, context: Context) -> Request | None:
    """ "Scrap the red bit" lifts that condition, and does not turn it round."""
    denied = {clause.text for clause in request.clauses if isinstance(clause, Value) and clause.negated}
    scrapped = [c for c in context.state.search if isinstance(c, Value) and not c.negated and c.text in denied]
    only_that = all(c in context.state.search or (isinstance(c, Value) and c.text in denied) for c in request.clauses)
    return _without(scrapped, context) if scrapped and only_that and _SCRAPS_A_PART.search(context.message) else None


def _is_it_listed(request: Request, context: Context) -> Request | None:
    """ "Is Wingspan in here?" asks for a row, and for no column of the last one."""
    asked = _ASKS_IF_LISTED.fullmatch(context.message)
    mistaken = asked and _asks_one_thing_of_it(request) and not context.links and not cues.THAT_ONE.match(asked[1])
    lacking = mistaken and not context.reader.columns.all(request.targets[0])
    return Request(Head.FIND, (), (Named(asked[1]),)) if asked and lacking else None


def _without(lifted: Sequence[Clause], context: Context) -> Request:
    return Request(Head.FIND, (), tuple(clause for clause in context.state.search if clause not in lifted))


def _asks_one_thing_of_it(request: Request) -> bool:
    return request.clauses == (Reference(SAME),) and len(request.targets) == 1


def _extreme_of_search(request: Request, context: Context) -> Request | None:
    """ "And the cheapest?" asks for no cell called "lowest price"."""
    if not _asks_one_thing_of_it(request):
        return None
    end, _, label = request.targets[0].partition(" ")
    if end not in ("lowest", "highest") or context.reader.columns.all(request.targets[0]):
        return None
    column = context.only_column(label)
    if column is None:
        return None
    return Request(Head.FIND, (), (*_conditions(context), Sort(fold(column.label), end == "highest")))


def _values_of_search(request: Request, context: Context) -> Request | None:
    """ "What colours are those?" is about every match, and not only the three that were named."""
    shown = context.state.shown
    of_the_list = shown.listings[-1:] == (shown.focus,)
    if request.head != Head.CELLS or not _asks_one_thing_of_it(request):
        return None
    column = context.only_column(request.targets[0])
    if not (column and of_the_list and _conditions(context) and _ASKS_OF_THOSE.search(context.message)):
        return None
    values = Request(Head.VALUES, request.targets, tuple(_conditions(context)))
    query = context.read(values)
    recurs = column.kind in (Kind.CATEGORY, Kind.LIST) or column.distinct <= max(MAX_VALUES, column.filled / 5)
    compares = cues.SUPERLATIVE.search(context.message) or re.search(r"\bwhich (one )?of\b", context.message)
    more_than_named = query and context.count(query) > len(shown.focus)
    return values if recurs and not column.money and not compares and more_than_named else None


def _search_again(request: Request, context: Context) -> Request | None:
    """ "And in Leeds?" after a question about one row is a search, and repeats no question."""
    last = context.state.request
    if not last or not last.picks_rows or request.head != Head.VALUES or request.targets != last.targets:
        return None
    new = [clause for clause in request.clauses if isinstance(clause, Value) and clause not in context.state.search]
    unsaid = set(content_words(request.targets[0])).isdisjoint(words(context.message))
    return (
        Request(Head.FIND, (), request.clauses) if new and unsaid and not _ASKS_WHAT.search(context.message) else None
    )
