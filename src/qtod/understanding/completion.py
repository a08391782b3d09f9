"""Clauses that follow from a message's form, which code adds more surely than the model would."""

import re

from qtod.answering.lookup import LISTED_ROWS
from qtod.request import SAME, Group, Head, Named, Reference, Request, Sort, Top
from qtod.tables import ORDERED_KINDS
from qtod.understanding.context import Context

_RANKING = re.compile(
    r"\b(sort(ed)? (\w+ )?by|rank(ed)? \w+|in order|order(ed)? (\w+ )?by|\w+est (ones|first|few|to \w+est)"
    r"|(low|high) to (low|high)|ascending|descending)\b"
)
_EVERY_GROUP = re.compile(r"\b(each|every|per|by|breakdown|break\w* (\w+ )?down|split|compare|rank\w*)\b")
_ONE_GROUP = re.compile(r"\b(most|least|best|worst|top|main|usual|\w{3,}est)\b")
_LESS = re.compile(
    r"\b(less|fewer|fewest|least|below|before|sooner|first|(low|cheap|light|small|short|earli|clos|near|thinn|narrow|weak|quiet)(er|est))\b"
)


def completed(request: Request, context: Context) -> Request:
    kinds, message = [type(clause) for clause in request.clauses], context.message
    if Top in kinds:
        return request
    if Group in kinds:
        earlier = context.state.request.clauses if context.state.request else ()
        one = _ONE_GROUP.search(message) or (Top(1) in earlier and not _EVERY_GROUP.search(message))
        return (
            request.with_clauses([*request.clauses, Top(1)])
            if one and not re.search(r"\b(each|every)\b", message)
            else request
        )
    if Sort in kinds:
        return request.with_clauses([*request.clauses, Top(LISTED_ROWS)]) if _RANKING.search(message) else request
    both_again = Reference(SAME) in request.clauses and len(context.state.shown.focus) == 2
    compared = both_again or kinds.count(Named) + kinds.count(Reference) > 1
    if compared and request.head == Head.CELLS and len(request.targets) == 1:
        columns = context.reader.columns.all(request.targets[0])
        if len(columns) == 1 and columns[0].kind in ORDERED_KINDS:
            # Either direction makes a true sentence, so a wrong guess costs only style.
            return request.with_clauses([*request.clauses, Sort(request.targets[0], not _LESS.search(message))])
    return request
