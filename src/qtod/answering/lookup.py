"""From a typed query to its findings."""

import re
from collections.abc import Sequence
from dataclasses import replace

from qtod.answering import advice, figures
from qtod.answering.currencies import in_one_currency
from qtod.answering.findings import Findings
from qtod.reading.query import Condition, Query
from qtod.request import Head
from qtod.retrieval.protocol import AllOf, Equals, Ids, Not, Retriever
from qtod.retrieval.terms import is_text, key_of
from qtod.tables import Column, Table

LISTED_ROWS, MAX_ROWS = 3, 25
_MANY_ROWS = 10
_RELATION = re.compile(r"parent|manager|supervisor|reports|replace|supersed|successor|prereq|related|sequel|variant of")


def look_up(
    table: Table, retriever: Retriever, query: Query, seen: Sequence[str] = (), lasting: Sequence[Condition] = ()
) -> Findings:
    """`seen` are the ids that "find other" leaves out; `lasting` conditions bind every search."""
    if not query.picks:
        query = replace(query, conditions=(*query.conditions, *lasting))
    query = in_one_currency(table, retriever, query)
    if query.head == Head.COUNT and not query.group:
        return Findings(query, retriever.select(query.where, limit=0).total)
    if query.head in (Head.COUNT, Head.AVERAGE, Head.TOTAL, Head.VALUES):
        ranked = query.order and query.top and not query.group  # "the three dearest together"
        rows = (retriever.select(query.where, query.order, query.top) if ranked else retriever.select(query.where)).rows
        if not rows:
            return advice.nearest(retriever, query, lasting, 0)
        if query.group or query.head == Head.VALUES:
            return figures.tally(table, query, rows)
        variants = bool(query.times) and (len(rows) > max(len(query.picks), 1) or _share_a_name(table, rows))
        if not variants and (len(rows) > 1 or query.times):
            return figures.aggregate(table, query, rows)
        # The total of one row is its cell; and of a name with several rows, the user must first say which.
        query = replace(query, head=Head.CELLS)
    findings = _picked(table, retriever, query) if len(query.picks) > 1 else _searched(table, retriever, query, seen)
    if not findings.total and not (query.head == Head.MORE and retriever.select(query.where, limit=0).total):
        return advice.nearest(retriever, query, lasting, LISTED_ROWS)
    if len(findings.rows) == 1:
        findings = replace(findings, pointed_at=_pointed_at(table, retriever, query.targets, findings.rows[0]))
    if query.picks:
        named = Ids(tuple(table.ids[row] for row in findings.rows))
        broken = [kept for kept in lasting if retriever.select(AllOf((named, Not(kept.filter))), limit=0).total]
        findings = replace(findings, broken=tuple(broken))
    return findings


def _share_a_name(table: Table, rows: Sequence[int]) -> bool:
    return len({table.cells[row, table.naming.header] for row in rows}) < len(rows)


def _picked(table: Table, retriever: Retriever, query: Query) -> Findings:
    """One row for each name: in the order asked, or the winner of a comparison first."""
    conditions = tuple(condition.filter for condition in query.conditions)
    wheres = [AllOf((pick, *conditions)) for pick in query.picks]
    found = [retriever.select(where, query.order, 2).rows or retriever.select(where, limit=2).rows for where in wheres]
    rows = tuple(dict.fromkeys(row for each in found for row in each[:1]))
    if query.order:
        ranked = retriever.select(Ids(tuple(table.ids[row] for row in rows)), query.order).rows
        rows = tuple(dict.fromkeys((*ranked, *rows)))
    return Findings(query, len(rows), rows, namesakes=tuple(row for each in found for row in each[1:]))


def _searched(table: Table, retriever: Retriever, query: Query, seen: Sequence[str]) -> Findings:
    more = query.head == Head.MORE
    where = AllOf((query.where, Not(Ids(tuple(seen))))) if more and seen else query.where
    limit = min(query.top or (1 if query.order and not more else LISTED_ROWS), MAX_ROWS)
    if query.order:
        total, rows = retriever.select(where, query.order, limit + 1)
        figures = table.values[query.order.header].gather(list(rows)).to_list()
        return Findings(query, total, tuple(rows[:limit]), tied=len(rows) > limit and figures[-1] == figures[-2])
    total, rows = retriever.select(where, limit=advice.SAMPLE_ROWS)
    narrowing = advice.best_narrowing(table, query, rows) if total > _MANY_ROWS and not more else None
    return Findings(query, total, tuple(rows[:limit]), narrowing=narrowing)


def _pointed_at(table: Table, retriever: Retriever, targets: Sequence[Column], row: int) -> dict[Column, int]:
    """The label must say that a column points at this table: a supplier's id may equal a product's by chance."""
    keys = [c for c in table.columns if c.identifier and is_text(c) and c.distinct == len(table)]
    pointed = {}
    for column in targets:
        cell = table.cells[row, column.header]
        if cell and keys and column != keys[0] and _RELATION.search(column.label):
            for other in retriever.select(Equals(keys[0].header, key_of(cell)), limit=1).rows:
                pointed[column] = other
    return pointed
