"""Health, metrics, and the owner's report."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from qtod.server.gaps import MAX_ENTRIES, Gap
from qtod.server.routes.common import OWNER_ONLY, Served

router = APIRouter()


class Health(BaseModel):
    status: Literal["ok", "stale"]


class TableStatus(BaseModel):
    name: str
    rows: int
    public_columns: list[str]
    hidden_columns: list[str]
    problem: str | None


class Report(BaseModel):
    found_nothing: list[Gap]
    missing_columns: list[Gap]
    tables: list[TableStatus]


@router.get("/health", tags=["status"])
def health(service: Served) -> Health:
    """It is "stale" while a changed file cannot be served, and answers 503 without the store of conversations."""
    service.check_store()
    service.catalogs()
    return Health(status="stale" if any(live.problem for live in service.tables) else "ok")


@router.get("/metrics", tags=["status"], response_class=Response)
def metrics(service: Served) -> Response:
    for live in service.tables:
        table = live.catalog.table
        service.metrics.rows.labels(table.name).set(len(table))
        service.metrics.stale.labels(table.name).set(bool(live.problem))
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/v1/report", tags=["owner"], dependencies=OWNER_ONLY)
def read_report(service: Served, limit: Annotated[int, Query(ge=1, le=MAX_ENTRIES)] = 100) -> Report:
    """The queries that found nothing and the columns that the tables lack, the commonest first."""
    tables = [
        TableStatus(
            name=catalog.table.name,
            rows=len(catalog.table),
            public_columns=catalog.table.cells.columns,
            hidden_columns=list(catalog.settings.hidden_columns),
            problem=live.problem,
        )
        for live, catalog in zip(service.tables, service.catalogs(), strict=True)
    ]
    return Report(
        found_nothing=service.gaps.commonest("no match", limit),
        missing_columns=service.gaps.commonest("missing column", limit),
        tables=tables,
    )


@router.delete("/v1/report", tags=["owner"], dependencies=OWNER_ONLY, status_code=204)
def clear_report(service: Served) -> None:
    service.gaps.clear()
