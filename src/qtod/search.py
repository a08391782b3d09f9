"""A query run on its own, for scripts: no model, no conversation, and only rows that match."""

from dataclasses import replace

from qtod import turn
from qtod.catalog import Catalog
from qtod.dialogue import Reply, State
from qtod.errors import QueryError
from qtod.request import Head, Request, Top


def run_query(catalog: Catalog, request: Request) -> tuple[Reply, State]:
    """Raises `QueryError` where a conversation would explain that it cannot answer."""
    if request.head == Head.CHAT:
        raise QueryError('"chat" looks nothing up; try "find"')
    _, reply, state = turn.run(catalog, request, State(), str(request))
    if reply.missing_column:
        labels = ", ".join(column.label for column in catalog.table.columns)
        raise QueryError(f'{catalog.table.name} has no column "{reply.missing_column}"; its columns are {labels}')
    if reply.total is None:
        raise QueryError(reply.text)
    if not reply.total:  # a conversation would offer the nearest rows, which a script would take for matches
        reply = replace(reply, text="No rows match.", records=[])
    return reply, state


def run_limited(catalog: Catalog, request: Request, limit: int) -> Reply:
    """With up to `limit` rows or groups, which may be more than a reply would name."""
    request = request.with_clauses([*(clause for clause in request.clauses if not isinstance(clause, Top)), Top(limit)])
    reply, _ = run_query(catalog, request)
    if reply.records and len(reply.records) < min(limit, reply.total or 0):
        query = catalog.reader.read(request)
        rows = catalog.retriever.select(query.where, query.order, limit).rows
        return replace(reply, records=catalog.table.records(rows))
    return replace(reply, records=reply.records[:limit])
