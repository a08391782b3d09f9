"""The owner's edits. Each is on the disk, and being served, before it is acknowledged."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, FiniteFloat, StrictBool, StrictInt

from qtod.server.errors import Refusal
from qtod.server.live.edits import Editor, places
from qtod.server.live.log import Edit
from qtod.server.routes.common import OWNER_ONLY, Served, Text
from qtod.tables import Table

router = APIRouter(prefix="/v1/tables/{table}", tags=["owner"], dependencies=OWNER_ONLY)

MAX_BATCH = 1000

Scalar = StrictBool | StrictInt | Text | Annotated[FiniteFloat, Field(strict=True)]
Cells = dict[Text, Scalar | list[Scalar] | None]


class Row(BaseModel):
    id: str
    cells: dict[str, Any] | None = Field(description="Null for a row that is deleted, or that the settings now hide.")


class Rows(BaseModel):
    total: int
    rows: list[Row]


class Step(BaseModel):
    action: Literal["add", "change", "delete"]
    id: Text = ""
    cells: Cells = {}

    def take(self, editor: Editor) -> str:
        if self.action == "add":
            return editor.add(self.cells)
        return editor.change(self.id, self.cells) if self.action == "change" else editor.delete(self.id)


class Batch(BaseModel):
    edits: list[Step] = Field(max_length=MAX_BATCH)


@router.get("/rows")
def list_rows(
    table: str,
    service: Served,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_BATCH)] = 100,
) -> Rows:
    served = service.table(table).current().table
    ids = served.ids.slice(min(offset, len(served)), limit)
    return Rows(total=len(served), rows=_rows(served, ids.to_list()))


@router.get("/rows/{id:path}")
def read_row(table: str, id: str, service: Served) -> Row:
    (row,) = _rows(service.table(table).current().table, [id])
    if row.cells is None:
        raise Refusal(404, f'there is no row "{id}"')
    return row


@router.post("/rows", status_code=201)
def add_row(table: str, cells: Cells, service: Served) -> Row:
    row_id, served = service.table(table).edit(lambda editor: editor.add(cells))
    return _rows(served, [row_id])[0]


@router.patch("/rows/{id:path}")
def change_row(table: str, id: str, cells: Cells, service: Served) -> Row:
    """Only the given cells change, and null empties one."""
    _, served = service.table(table).edit(lambda editor: editor.change(id, cells))
    return _rows(served, [id])[0]


@router.delete("/rows/{id:path}", status_code=204)
def delete_row(table: str, id: str, service: Served) -> None:
    service.table(table).edit(lambda editor: editor.delete(id))


@router.post("/edits")
def edit_rows(table: str, batch: Batch, service: Served) -> list[Row]:
    """Make all of these edits or none, with one rebuild of the index."""
    ids, served = service.table(table).edit(lambda editor: [step.take(editor) for step in batch.edits])
    return _rows(served, ids)


@router.get("/edits")
def list_edits(table: str, service: Served) -> dict[str, Edit]:
    """The edits that the file has not overtaken, by row id."""
    live = service.table(table)
    live.current()
    return live.log.read()


@router.delete("/edits", status_code=204)
def discard_edits(table: str, service: Served) -> None:
    """Serve the file as it is."""
    service.table(table).edit(lambda editor: editor.edits.clear())


def _rows(table: Table, ids: list[str]) -> list[Row]:
    found = places(table, ids)
    records = dict(zip(found, table.records(list(found.values())), strict=True))
    return [Row(id=row_id, cells=records.get(row_id)) for row_id in ids]
