"""Slips in a query that have only one sensible reading."""

from dataclasses import replace

from qtod.request import Bound, Clause, Head, Named, Request, Sort, Value
from qtod.tables import Kind
from qtod.understanding.context import Context

_SIDES = {"under": "upper", "at most": "upper", "over": "lower", "at least": "lower"}
_SHARED_ROWS = 4  # a part of this many names is a maker or a series


def tidied(request: Request, context: Context) -> Request:
    request = _names_as_values(request, context)
    request = request.with_clauses([_as_before(clause, context) for clause in request.clauses])
    new = [clause for clause in request.clauses if clause not in context.state.search]
    stale = [old for old in request.clauses if old not in new and any(_replaces(c, old, context) for c in new)]
    return request.with_clauses([clause for clause in request.clauses if clause not in stale])


def _as_before(clause: Clause, context: Context) -> Clause:
    """ "colour is red" is no new condition after "red"."""
    if not isinstance(clause, Value) or clause.text in ("yes", "no"):
        return clause
    alike = (
        old for old in context.state.search if isinstance(old, Value) and replace(old, column=clause.column) == clause
    )
    return next((old for old in alike if context.column_of(old) == context.column_of(clause)), clause)


def _names_as_values(request: Request, context: Context) -> Request:
    """ "named acme" is a search, if Acme makes many rows and is the name of none."""
    named = [clause for clause in request.clauses if isinstance(clause, Named)]
    if not named or not all(_is_shared(clause.name, request.head, context) for clause in named):
        return request
    others = [clause for clause in request.clauses if not isinstance(clause, Named)]
    return request.with_clauses([Value(" or ".join(clause.name for clause in named)), *others])


def _is_shared(name: str, head: Head, context: Context) -> bool:
    matches, naming = context.reader.values.find(name), context.reader.table.naming
    if not matches or (head == Head.CELLS and any(match.column == naming and match.whole for match in matches)):
        return False
    best = matches[0]
    if best.column == naming:
        return not best.whole and best.rows >= _SHARED_ROWS and head != Head.CELLS
    in_names = any(match.column == naming for match in matches)
    return best.rows > 1 and (best.whole or not in_names or head != Head.CELLS)


def _replaces(new: Clause, old: Clause, context: Context) -> bool:
    """Whether the two cannot both be meant: two upper limits, two sorts, two values of a one-value cell."""
    if isinstance(new, Sort) and isinstance(old, Sort):
        return True
    column = context.column_of(new)
    if column is None or column != context.column_of(old) or isinstance(new, Sort) or isinstance(old, Sort):
        return False
    if isinstance(new, Bound) and isinstance(old, Bound) and _SIDES.get(new.operator) == _SIDES.get(old.operator):
        return True
    both = context.reader.read(Request(Head.FIND, (), (old, new)))
    alone = context.reader.read(Request(Head.FIND, (), (new,)))
    single_valued = column.kind not in (Kind.LIST, Kind.PROSE) and column != context.reader.table.naming
    return single_valued and not context.count(both) and bool(context.count(alone))
