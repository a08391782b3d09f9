"""What several routes take or give."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field, StringConstraints

from qtod.dialogue import Reply, State
from qtod.server.errors import Refusal
from qtod.server.owner import is_owner
from qtod.server.service import Service

# Any constraint makes pydantic refuse a lone surrogate, which JSON can carry and UTF-8 cannot.
Text = Annotated[str, StringConstraints(min_length=0)]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


async def require_owner(request: Request, service: Served) -> None:
    if not is_owner(request.headers, service.token):
        raise Refusal(401, "this needs the owner's token, as the header Authorization: Bearer TOKEN")


OWNER_ONLY = [Depends(HTTPBearer(auto_error=False)), Depends(require_owner)]  # the first tells OpenAPI of the scheme


class Answer(BaseModel):
    text: str = Field(description="The reply, already checked against the rows.")
    query: str | None = Field(description="Null when nothing was looked up.")
    records: list[dict[str, Any]] = Field(description="The rows that the text names, keyed by the file's headers.")
    ids: list[str] = Field(description="The id of each record.")
    total: int | None = Field(description="How many rows match. When it is 0, any records are the nearest ones.")
    table: str
    reading: list[str] = Field(description="The query's conditions, in the table's own spelling.")
    columns: list[str] = Field(description="The headers that matter most to this turn.")
    missing_column: str | None = Field(description="One that was asked for and that the table lacks.")
    plain: bool = Field(description="The model's wording failed the check, so the plain statement stands in.")
    timings: dict[str, float] = Field(description="Seconds, by step.")

    @classmethod
    def of(cls, reply: Reply, state: State) -> "Answer":
        return cls(**asdict(reply), ids=list(state.shown.focus) if reply.records else [])
