"""Where a question about a row may mean either of two columns, the reply gives both."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from qtod.request import DETAILS, Head, Request
from qtod.text import fold
from qtod.understanding.context import Context

Beam = Callable[[], Iterable[tuple[Request, float]]]
"""Decodes the model's best few queries, with their log-probabilities."""

_SURE = math.log(0.9)  # of the model's first query
_CLOSE = math.log(0.1)  # of a second reading's likelihood, to the first query's
_MOST_TWINS = 3


def hedged(request: Request, likelihood: float, beam: Beam, context: Context) -> Request:
    """The second column may be one that the table lacks. The reply then says so, before it gives the other's cell."""
    if request.head != Head.CELLS or len(request.targets) != 1 or DETAILS in request.targets or not request.picks_rows:
        return request
    columns = context.reader.columns.all(request.targets[0])
    link = next((link for link in context.links if link.column in columns), None)
    if link and link.complete:
        return request
    twins = [fold(other.column.label) for other in context.links if link and other.said == link.said]
    if 1 < len(twins) <= _MOST_TWINS:
        return replace(request, targets=tuple(dict.fromkeys((*request.targets, *twins))))
    for other, score in beam() if likelihood < _SURE else ():
        if other.head == Head.CELLS and other.clauses == request.clauses and score - likelihood > _CLOSE:
            text, *more = other.targets
            others = context.reader.columns.all(text)
            if not more and text != DETAILS and others != columns and (others or not link):
                return replace(request, targets=(*request.targets, text))
    return request
