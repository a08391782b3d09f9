"""`qtod search`."""

import time
from dataclasses import asdict, replace
from typing import Annotated

import typer

from qtod.cli.options import JsonOption, RetrieverOption, SettingsOption, TableArgument, utf8
from qtod.cli.output import counted, emit, say
from qtod.request import Request
from qtod.settings import Settings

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
    from qtod.search import run_limited, run_query

    catalog = Catalog.from_source(table, settings=Settings.load(settings) if settings else None, retriever=retriever)
    started = time.perf_counter()
    reply = run_limited(catalog, request, limit) if limit else run_query(catalog, request)[0]
    seconds = time.perf_counter() - started
    if reply.total and reply.records:
        shown = f"; showing {len(reply.records):,}" * (len(reply.records) < reply.total)
        reply = replace(reply, text=f"Found {counted(reply.total, 'row')}{shown}.")
    if as_json:
        fields = asdict(replace(reply, timings={"retrieval": seconds, "total": seconds}))
        fields["summary"] = fields.pop("text")
        emit(fields)
        return
    say(reply.text)
    if reply.records:
        from qtod.cli.drawing import draw_records

        draw_records(reply.records, reply.columns)
