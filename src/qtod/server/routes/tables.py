"""What anyone may read of the tables."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from qtod.catalog import Catalog
from qtod.dialogue import MAX_MESSAGE_CHARACTERS
from qtod.grounding import phrases
from qtod.request import Request
from qtod.search import run_query
from qtod.server.routes.common import Answer, Served
from qtod.suggestions import suggestions
from qtod.tables import Kind
from qtod.text import label_of

router = APIRouter(prefix="/v1", tags=["tables"])


class ColumnInfo(BaseModel):
    header: str
    label: str
    kind: Kind
    unit: str
    money: bool


class TableInfo(BaseModel):
    name: str
    title: str
    rows: int
    naming_column: str
    columns: list[ColumnInfo]
    greeting: str
    suggestions: list[str]


@router.get("/tables")
async def list_tables(service: Served) -> list[TableInfo]:
    return await service.workers.run(lambda: list(map(_described, service.catalogs())))


@router.get("/search")
async def search(
    query: Annotated[str, Query(max_length=MAX_MESSAGE_CHARACTERS, examples=["find; red; price under 50; top 10"])],
    service: Served,
    table: str | None = None,
) -> Answer:
    """Run a query with no model. `table` is needed only where there are several."""
    live, request = service.table(table), Request.parse(query)
    return Answer.of(*await service.workers.run(lambda: run_query(live.current(), request)))


def _described(catalog: Catalog) -> TableInfo:
    table = catalog.table
    return TableInfo(
        name=table.name,
        title=label_of(table.name).capitalize(),
        rows=len(table),
        naming_column=table.naming.header,
        columns=[
            ColumnInfo(header=c.header, label=phrases.label(c), kind=c.kind, unit=c.unit, money=c.money)
            for c in table.columns
        ],
        greeting=catalog.settings.greeting,
        suggestions=suggestions(table),
    )
