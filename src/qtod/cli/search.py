"""`qtod search`."""

import time
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from qtod.cli.options import JsonOption, RetrieverOption, SettingsOption, TableArgument, utf8
from qtod.cli.output import counted, emit, say
from qtod.dialogue import Reply
from qtod.request import Request, Top
from qtod.settings import Settings

if TYPE_CHECKING:
    from qtod.catalog import Catalog

_QUERY = 'Such as "find; red; price under 50; lowest weight", "count; by brand" or "average of price".'


def search(
    table: TableArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help=_QUERY, callback=utf8)],
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**6, help='The most rows to show. Default: 3, 1 for a sort, or "top N".')
    ] = None,
    retriever: RetrieverOption = None,
    settings: SettingsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a query on a table, with no model.

    The JSON object is a reply with no "text". Its "summary" states the count, average, total or groups.
    """
    request = Request.parse(query)

    from qtod.catalog import Catalog

    catalog = Catalog.from_source(table, settings=Settings.load(settings) if settings else None, retriever=retriever)
    started = time.perf_counter()
    reply = _run(catalog, request, limit)
    seconds = time.perf_counter() - started
    if as_json:
        fields = asdict(replace(reply, timings={"retrieval": seconds, "total": seconds}))
        fields["summary"] = fields.pop("text")
        emit(fields)
        return
    say(reply.text)
    if reply.records:
        from qtod.cli.drawing import draw_records

        draw_records(reply.records, reply.columns)


def _run(catalog: "Catalog", request: Request, limit: int | None) -> Reply:
    from qtod.search import run_query

    if limit:
        request = request.with_clauses([*(c for c in request.clauses if not isinstance(c, Top)), Top(limit)])
    reply, _ = run_query(catalog, request)
    if not reply.total or not reply.records:
        return reply
    records = reply.records[:limit]
    if limit and len(records) < min(limit, reply.total):  # a reply names only so many rows
        query = catalog.reader.read(request)
        records = catalog.table.records(catalog.retriever.select(query.where, query.order, limit).rows)
    shown = f"; showing {len(records):,}" * (len(records) < reply.total)
    return replace(reply, text=f"Found {counted(reply.total, 'row')}{shown}.", records=records)
