"""Rasa's REST channel."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

from qtod.dialogue import Reply, State
from qtod.server.addresses import client_of
from qtod.server.routes.common import Served, Text

router = APIRouter(prefix="/webhooks/rest", tags=["Rasa"])

ANONYMOUS = "default"
_UNGUESSABLE_CHARACTERS = 20


class Incoming(BaseModel):
    sender: Text | int | None = None
    message: Text


class Outgoing(BaseModel):
    recipient_id: str
    text: str


async def _incoming(request: Request) -> Incoming:
    """Rasa reads the body as JSON whatever its content type, and clients count on that."""
    try:
        return Incoming.model_validate_json(await request.body())
    except ValidationError as error:
        raise RequestValidationError([each | {"loc": ("body", *each["loc"])} for each in error.errors()]) from error


_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": Incoming.model_json_schema()}}}}


@router.get("/")
async def channel_health() -> dict[str, str]:
    return {"status": "ok"}


@router.post("/webhook", response_model=list[Outgoing], openapi_extra=_BODY)
async def webhook(
    body: Annotated[Incoming, Depends(_incoming)], request: Request, service: Served, stream: bool = False
) -> list[Outgoing] | Response:
    """The message `/restart` forgets the sender. With no sender, or "default", each message stands alone."""
    sender = ANONYMOUS if body.sender in (None, "") else str(body.sender)
    # Two people may well pick one short name, so such a sender belongs to the address that it came from.
    key = f"rasa:{client_of(request.scope) if len(sender) < _UNGUESSABLE_CHARACTERS else ''}/{sender}"

    def send() -> tuple[Reply, State]:
        if sender == ANONYMOUS:
            return service.answer(body.message, State())
        return service.conversations.send(service.conversations.start(key), body.message)

    messages = []
    if body.message.strip() == "/restart":
        await service.workers.run(partial(service.conversations.end, key))
    elif body.message.strip() != "/session_start":  # which Rasa answers with silence, carrying its slots over
        reply, _ = await service.turn(body.message, send)
        messages.append(Outgoing(recipient_id=sender, text=reply.text))
    if stream:
        return Response("".join(f"{one.model_dump_json()}\n" for one in messages), media_type="text/event-stream")
    return messages
