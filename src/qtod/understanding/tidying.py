"""Slips in a query that have only one sensible reading."""

import re
from dataclasses import replace
from itertools import pairwise

from qtod.answering.figures import MAX_VALUES
from qtod.answering.lookup import LISTED_ROWS
from qtod.reading.bounds import holds_years
from qtod.reading.values import SORTS
from qtod.request import SAME, Bound, Clause, Group, Head, Named, Reference, Request, Sort, Value
from qtod.tables import Kind
from qtod.text import fold, stem, tokens, words
from qtod.understanding import cues
from qtod.understanding.context import Context
from qtod.understanding.retyping import SIDES, as_typed, target_as_typed

_START_OVER = re.compile(r"(let'?s )?(start (again|over|afresh)|new search|reset)\W*")
_RECURRING = 0.8  # of a column's cells, the most that are distinct
_OR = re.compile(r"\b(or|either|and|also|too|as well|plus|fine|vs)\b|[/,&]")
_HAVING = cues.phrases(r"with|ha(s|ve|ving)|contain\w*")
_WHICH, _AMOUNT = cues.phrases("which"), cues.phrases("many|much|number|count|total|more|most|fewer|fewest|or")
_WAIVER = re.compile(r"(?:\w,|\b(?:by|in|of|from|at)) any ((?:\w+ )?\w+)")
_SHARED_ROWS = 4  # a part of this many names is a maker or a series


def tidied(request: Request, context: Context) -> Request:
    if request.head == Head.CHAT:
        return Request(Head.FIND) if _START_OVER.fullmatch(context.message) else request
    targets = (target_as_typed(text, request, context) for text in request.targets)
    request = replace(request, targets=tuple(dict.fromkeys(targets)))
    clauses = [as_typed(_as_before(clause, context), request, context) for clause in request.clauses]
    request = request.with_clauses([part for clause in clauses for part in _parted(clause, context)])
    request = _values_as_names(_names_as_values(request, context), context)
    request = _with_alternatives_joined(request, context)
    new = [clause for clause in request.clauses if clause not in context.state.search]
    stale = [old for old in request.clauses if old not in new and any(_replaces(c, old, context) for c in new)]
    stale += [clause for clause in new if _is_waived(clause, context) or (new[1:] and _is_a_label(clause, context))]
    stale += [old for old in request.clauses if old not in new and new and context.is_spent(old)]
    return _with_fitting_head(request.with_clauses([c for c in request.clauses if c not in stale]), context)


def _is_waived(clause: Clause, context: Context) -> bool:
    """ "Sofas, any colour" and "in any city" set no condition on the colour or the city."""
    column = context.only_column(clause.column) if isinstance(clause, Value | Group) else None
    waived = {word for found in _WAIVER.finditer(context.message) for word in found[1].split()}
    if clause.negated if isinstance(clause, Value) else cues.SUPERLATIVE.search(context.message):
        return False  # "free of any nuts", "the highest average of any maker"
    if isinstance(clause, Value) and clause.text != "yes":
        return clause.text in waived and stem(clause.text) in SORTS
    said = any(link.column == column and waived & link.said for link in context.links)
    return said and column is not None and column.kind != Kind.FLAG


def _is_a_label(clause: Clause, context: Context) -> bool:
    """In "acme graphics", the second word only says where the first is."""
    if not isinstance(clause, Value) or clause.column or clause.negated:
        return False
    labelled = {link.column for link in context.links if set(tokens(clause.text)) <= link.said}
    matches = context.reader.values.literal(clause.text)
    of_the_rows = context.reader.columns.noun_words.intersection(words(clause.text))
    if of_the_rows and matches and all(match.column.kind == Kind.PROSE for match in matches):
        return True  # "national parks", of a table of parks
    in_passing = all(
        m.rows < _SHARED_ROWS if m.whole else m.column.distinct > MAX_VALUES or m.column in labelled for m in matches
    )
    return in_passing and any(m.match.column in labelled and m.text != clause.text for m in context.mentions)


def _parted(clause: Clause, context: Context) -> list[Clause]:
    """ "red or not blue" is meant as two conditions, and so is "gin or lime" after "with lime as well"."""
    if not isinstance(clause, Value) or " or " not in clause.text:
        return [clause]
    sought, _, excluded = clause.text.partition(" or not ")
    if excluded:
        return [replace(clause, text=sought), replace(clause, text=excluded, negated=True)]
    sides: list[Clause] = [replace(clause, text=side) for side in clause.text.split(" or ")]
    if re.search(rf"\b(no|wait|sorry),? (make (it|that)|i meant?) {re.escape(str(sides[-1]))}", context.message):
        return sides[-1:]
    columns = set(map(context.column_of, sides))
    or_unsaid = not _OR.search(context.message) and not any(" or " in str(old) for old in context.carried)
    if or_unsaid and not clause.column and not clause.negated and len(columns - {None}) == len(sides):
        return sides  # they are in different columns
    column = context.column_of(clause)
    adds = _HAVING.search(context.message) and "or" not in context.message.split() and sides[0] in context.carried
    return sides if adds and not clause.negated and column and column.kind == Kind.LIST else [clause]


def _with_alternatives_joined(request: Request, context: Context) -> Request:
    """Nothing is both red and blue, so "red and blue ones" are either."""
    sought = [c for c in request.clauses if isinstance(c, Value) and not c.negated and c not in context.state.search]
    for one, other in pairwise(sought):
        if _replaces(other, one, context) and not cues.CORRECTING.search(context.message):
            either = replace(one, text=f"{one.text} or {other.text}")
            return request.with_clauses([either if clause in (one, other) else clause for clause in request.clauses])
    return request


def _values_as_names(request: Request, context: Context) -> Request:
    """Values that each name one row pick those rows: "list each size; alto; bass" asks about two."""
    names = [c.text for c in request.clauses if isinstance(c, Value) and _is_a_name(c, context)]
    heads = (Head.FIND, Head.VALUES, Head.CELLS, Head.TOTAL) if len(names) > 1 else (Head.FIND,)
    if not names or len(names) < len(request.clauses) or request.head not in heads:
        return request
    sums = request.head == Head.TOTAL and " or " not in context.message
    head = Head.CELLS if request.targets and not sums else request.head
    return Request(head, request.targets, tuple(map(Named, names)))


def _is_a_name(value: Value, context: Context) -> bool:
    best = context.reader.values.literal(value.text) and context.reader.values.find(value.text)[:1]
    return not value.negated and any(m.whole and m.rows == 1 and m.column == context.reader.table.naming for m in best)


def _with_fitting_head(request: Request, context: Context) -> Request:
    state = context.state
    unchanged = set(request.clauses) == set(state.search)
    if request.head == Head.FIND and unchanged and state.shown.seen and cues.MORE.search(context.message):
        return replace(request, head=Head.MORE)
    if (
        request.head == Head.MORE
        and set(request.clauses) < set(state.search)
        and not cues.DROPPING.search(context.message)
    ):
        return replace(request, clauses=state.search)
    counts_all = request.head == Head.COUNT and not any(isinstance(c, Group) for c in request.clauses)
    if counts_all and _WHICH.search(context.message) and not _AMOUNT.search(context.message):
        return replace(request, head=Head.FIND)
    if extreme := _as_extreme(request, context):
        return extreme
    if request.head != Head.CELLS or request.picks_rows or any(isinstance(c, Sort) for c in request.clauses):
        return request
    if not request.clauses and state.shown.focus:
        return request.with_clauses([Reference(SAME)])
    # Of many rows, the few values that a column takes say more than the cells of the first three.
    columns = [column for target in request.targets for column in context.reader.columns.all(target)]
    if len(columns) == len(request.targets) == 1 and columns[0] != context.reader.table.naming and not columns[0].money:
        query = context.read(request)
        few = columns[0].kind in (Kind.CATEGORY, Kind.LIST) or columns[0].distinct <= MAX_VALUES
        if query and any(condition.column == columns[0] for condition in query.conditions):
            return request
        matching = context.count(query) if query else 0
        recurs = columns[0].distinct < _RECURRING * columns[0].filled and columns[0].kind != Kind.PROSE
        if matching > LISTED_ROWS and (few or (recurs and matching <= MAX_VALUES)):
            return replace(request, head=Head.VALUES)
    return request


def _as_extreme(request: Request, context: Context) -> Request | None:
    """ "Who has the most goals?" seeks a row. The model may total the goals, or count the rows for each figure."""
    message, clauses = context.message, request.clauses
    groups = [clause.column for clause in clauses if isinstance(clause, Group)]
    ranks = [clause for clause in clauses if isinstance(clause, Sort) and clause.column == "first"]
    if request.head not in (Head.COUNT, Head.TOTAL) or not (groups or ranks) or not cues.SUPERLATIVE.search(message):
        return None
    measures = {*groups, *request.targets}
    column = context.only_column(measures.pop()) if len(measures) == 1 else None
    if not column or column.kind != Kind.NUMBER or holds_years(column):
        return None
    label = fold(column.label)
    if request.head == Head.COUNT and not re.search(rf"\b(most|fewest) {re.escape(stem(label.split()[0]))}", message):
        return None
    lowest = any(not rank.descending for rank in ranks) or "fewest" in message
    conditions = [clause for clause in clauses if isinstance(clause, Value | Bound)]
    return Request(Head.FIND, (), (*conditions, Sort(label, not lowest)))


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
    whole_name = any(match.column == naming and match.whole for match in context.reader.values.literal(name))
    if not matches or (whole_name and (head == Head.CELLS or matches[0].column == naming)):
        return False
    best = matches[0]
    if best.column == naming:
        return not best.whole and best.rows >= _SHARED_ROWS and head != Head.CELLS
    in_names = any(match.column == naming for match in matches)
    return best.rows > 1 and (best.whole or not in_names or head != Head.CELLS)


def _holds_whole_names(clause: Clause, context: Context) -> bool:
    sides = clause.text.split(" or ") if isinstance(clause, Value) else []
    return bool(sides) and all(any(match.whole for match in context.reader.values.literal(side)) for side in sides)


def _replaces(new: Clause, old: Clause, context: Context) -> bool:
    """Whether the two cannot both be meant: two upper limits, two sorts, two values of a one-value cell."""
    if isinstance(new, Sort) and isinstance(old, Sort):
        return True
    column = context.column_of(new)
    if column is None or column != context.column_of(old) or isinstance(new, Sort) or isinstance(old, Sort):
        return False
    if isinstance(new, Bound) and isinstance(old, Bound) and SIDES.get(new.operator) == SIDES.get(old.operator):
        return True
    both = context.reader.read(Request(Head.FIND, (), (old, new)))
    alone = context.reader.read(Request(Head.FIND, (), (new,)))
    if column == context.reader.table.naming:
        single_valued = all(_holds_whole_names(clause, context) for clause in (old, new))
    else:
        sought = all(isinstance(clause, Value) and not clause.negated for clause in (old, new))
        swaps = sought and cues.SWAPPING.search(context.message) and not cues.ADDING.search(context.message)
        single_valued = column.kind != Kind.PROSE and (column.kind != Kind.LIST or bool(swaps))
    return single_valued and not context.count(both) and bool(context.count(alone))
