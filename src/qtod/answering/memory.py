"""What a turn leaves for the next."""

from dataclasses import replace

from qtod.answering.findings import Findings
from qtod.dialogue import Shown, State
from qtod.reading.query import AmbiguousColumn, MixedCurrencies, Unreadable
from qtod.request import Bound, Head, Named, Request, Sort, Value
from qtod.tables import Table

MAX_LISTINGS, MAX_SEEN = 4, 1000


def remember(state: State, request: Request, findings: Findings, table: Table) -> State:
    named = tuple(table.ids[row] for row in findings.rows)
    shown = state.shown
    if request.picks_rows and findings.total and not named:  # a sum over rows leaves them the ones discussed
        return replace(state, request=request)
    if request.picks_rows:
        new_list = len(named) > 1 and any(isinstance(clause, Named) for clause in request.clauses)
        return replace(state, request=request, shown=_after(shown, named, new_list, shown.seen))
    search = tuple(
        c
        for c in request.clauses
        if isinstance(c, Value | Bound | Sort) and not (findings.query.group and isinstance(c, Sort))
    )
    same_search = request.head == Head.MORE or (not named and search == state.search)
    seen = (*shown.seen, *named)[-MAX_SEEN:] if same_search else named
    winner = findings.query.order is not None and len(named) == 1
    return replace(state, search=search, request=request, shown=_after(shown, named, bool(named) and not winner, seen))


def remember_unanswered(state: State, request: Request, cause: Unreadable) -> State:
    # A question about the request needs all of it, to finish it with the answer.
    whole = request.picks_rows or isinstance(cause, AmbiguousColumn | MixedCurrencies)
    return replace(state, request=request if whole else request.with_clauses([]))


def _after(shown: Shown, named: tuple[str, ...], new_list: bool, seen: tuple[str, ...]) -> Shown:
    listings = (*shown.listings, named)[-MAX_LISTINGS:] if new_list else shown.listings
    return Shown(listings, named, seen)
