"""A query run on its own, for scripts: no model, no conversation, and only rows that match."""

from dataclasses import replace

from qtod import turn
from qtod.catalog import Catalog
from qtod.dialogue import Reply, State
from qtod.errors import QueryError
from qtod.request import Head, Request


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
