"""Clauses that follow from a message's form, which code adds more surely than the model would."""

import re

from qtod.answering.lookup import LISTED_ROWS
from qtod.request import SAME, Group, Head, Named, Reference, Request, Sort, Top
from qtod.tables import ORDERED_KINDS
from qtod.understanding import cues
from qtod.understanding.context import Context
from qtod.understanding.retyping import by_age

_RANKING = re.compile(
    r"\b(sort(ed)? (\w+ )?by|rank(ed)? \w+|in order|order(ed)? (\w+ )?by|\w+est (ones|first|few|to \w+est)"
    r"|(low|high) to (low|high)|ascending|descending)\b"
)
_EVERY_GROUP = re.compile(r"\b(each|every|per|by|breakdown|break\w* (\w+ )?down|split|compare|rank\w*)\b")
_ONE_GROUP = re.compile(rf"{cues.SUPERLATIVE.pattern}|\b(main|usual)\b")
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
    of_the_winner = cues.IT_ALONE.search(message)  # which is first already
    both_again = Reference(SAME) in request.clauses and len(context.state.shown.focus) == 2 and not of_the_winner
    compared = both_again or kinds.count(Named) + kinds.count(Reference) > 1
    if compared and request.head == Head.CELLS and len(request.targets) == 1:
        column = context.only_column(request.targets[0])
        if column and column.kind in ORDERED_KINDS:
            # Either direction makes a true sentence, so a wrong guess costs only style.
            sort = by_age(Sort(request.targets[0], not _LESS.search(message)), context)
            return request.with_clauses([*request.clauses, sort])
    return request
