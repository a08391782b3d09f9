"""What to offer when a search finds nothing, or too much."""

import math
from collections import Counter
from collections.abc import Sequence

from qtod.answering.findings import Findings
from qtod.reading.query import NO_ROW, Condition, Query
from qtod.retrieval.protocol import AllOf, AnyOf, Between, Order, Retriever
from qtod.tables import Column, Kind, Table

SAMPLE_ROWS = 100
_MAX_CHOICES = 12  # a column with more values than this is no better a question than one with this many


def nearest(retriever: Retriever, query: Query, lasting: Sequence[Condition], limit: int) -> Findings:
    """The condition to blame for no match, and rows that meet the others. A lasting condition is never relaxed."""
    own = [condition for condition in query.conditions if condition not in lasting]
    absent = [condition for condition in own if condition.filter == NO_ROW]
    for failed in absent[:1] or reversed(own):  # the newest is the likeliest to have gone too far
        others = [condition for condition in query.conditions if condition is not failed]
        order = _closest_first(failed)
        filters = [condition.filter for condition in others] + [AnyOf(query.picks)] * bool(query.picks)
        if order is None and len(own) == 1 and not query.picks:
            return Findings(query, 0, failed=failed)  # any row at all would be no answer
        if rows := retriever.select(AllOf(tuple(filters)), order, limit).rows:
            return Findings(query, 0, tuple(rows), failed=failed)
    return Findings(query, 0, failed=absent[0] if absent else None)


def best_narrowing(table: Table, query: Query, sample: Sequence[int]) -> Column | None:
    """The unused column whose values split a sample of the matches most evenly."""
    used = {condition.column for condition in query.conditions}
    options = [column for column in table.columns if column.kind in (Kind.CATEGORY, Kind.FLAG) and column not in used]
    cells = table.cells.select(column.header for column in options)[list(sample)] if options else None
    scores = {column: _evenness(cells[column.header].to_list()) for column in options if cells is not None}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > 0 else None


def _evenness(cells: list[str | None]) -> float:
    counts = Counter(filter(None, cells))
    entropy = -sum(count / len(cells) * math.log(count / len(cells)) for count in counts.values())
    return entropy * min(1, _MAX_CHOICES / len(counts)) if len(counts) > 1 else 0


def _closest_first(condition: Condition) -> Order | None:
    bound = condition.filter
    if isinstance(bound, Between) and math.isinf(bound.low) != math.isinf(bound.high):
        return Order(bound.header, descending=math.isinf(bound.high))
    return None
