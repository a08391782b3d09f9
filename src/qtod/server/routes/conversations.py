"""The REST API's conversations."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path
from pydantic import BaseModel

from qtod.server.routes.common import Answer, Served, Text

router = APIRouter(prefix="/v1/conversations", tags=["conversations"])

# The pattern keeps out the keys of Rasa's senders, which clients choose for themselves.
Id = Annotated[str, Path(pattern=r"^[\w-]+$")]


class Conversation(BaseModel):
    id: str
    idle_seconds: int


class Message(BaseModel):
    text: Text


@router.post("", status_code=201)
async def start_conversation(service: Served) -> Conversation:
    """Whoever has the id can continue the conversation. It ends after `idle_seconds` with no message."""
    conversation_id = await service.workers.run(service.conversations.start)
    return Conversation(id=conversation_id, idle_seconds=service.config.idle_seconds)


@router.post("/{id}/messages")
async def send_message(id: Id, message: Message, service: Served) -> Answer:
    return Answer.of(*await service.turn(message.text, partial(service.conversations.send, id, message.text)))


@router.get("/{id}")
async def read_conversation(id: Id, service: Served) -> dict[str, Any]:
    """All that the server remembers: the conditions in force and the ids of the rows shown, but no message."""
    return (await service.workers.run(partial(service.conversations.state, id))).to_dict()


@router.delete("/{id}", status_code=204)
async def end_conversation(id: Id, service: Served) -> None:
    await service.workers.run(partial(service.conversations.end, id))
