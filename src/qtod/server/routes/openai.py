"""OpenAI's chat protocol."""

import json
import secrets
import time
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from qtod.server.disk import digest
from qtod.server.errors import Refusal
from qtod.server.histories import Exchange
from qtod.server.routes.common import Answer, Served, Text

router = APIRouter(prefix="/v1", tags=["OpenAI"])

MODEL = "qtod"
MAX_MESSAGES = 1000
_CARD = {"id": MODEL, "object": "model", "created": int(time.time()), "owned_by": MODEL}
_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}  # tokens are not counted


class Part(BaseModel):
    type: str
    text: Text = ""


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Text | list[Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return " ".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class Completion(BaseModel):
    """Other fields, such as the temperature and tools, are accepted and ignored."""

    model: str = MODEL
    messages: list[Message] = Field(min_length=1, max_length=MAX_MESSAGES)
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = 1
    user: str | None = None
    safety_identifier: str | None = None


@router.get("/models")
async def list_models() -> dict[str, Any]:
    return {"object": "list", "data": [_CARD]}


@router.get("/models/{model}")
async def read_model(model: str) -> dict[str, Any]:
    if model != MODEL:
        raise Refusal(404, f'the only model is "{MODEL}"')
    return _CARD


@router.post("/chat/completions")
async def complete(body: Completion, service: Served, authorization: Annotated[str, Header()] = "") -> Response:
    """Any model name will do, and system messages are ignored. The extra field `qtod` has the query and the rows."""
    earlier, message = _transcript(body.messages)
    caller = digest(authorization, body.user, body.safety_identifier)
    answer = Answer.of(*await service.turn(message, partial(service.histories.send, caller, earlier, message)))
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": MODEL}
    if body.stream:
        with_usage = bool(body.stream_options and body.stream_options.include_usage)
        return Response(_events(head, answer, with_usage), media_type="text/event-stream")
    said = {"role": "assistant", "content": answer.text, "refusal": None}
    rest = {"choices": [_choice("stop", message=said)], "usage": _USAGE, MODEL: answer.model_dump(mode="json")}
    return JSONResponse({**head, "object": "chat.completion", **rest})


def _transcript(messages: list[Message]) -> tuple[list[Exchange], str]:
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user":
        raise Refusal(400, "the last message must be the user's")
    exchanges: list[Exchange] = []
    for message in spoken[:-1]:
        if message.role == "user":
            exchanges.append(Exchange(message.text, ""))
        elif exchanges:
            exchanges[-1] = exchanges[-1]._replace(reply=f"{exchanges[-1].reply} {message.text}")
    return exchanges, spoken[-1].text


def _events(head: dict[str, Any], answer: Answer, with_usage: bool) -> str:
    """The check needs the whole reply, so the text is one chunk: nothing unchecked is ever sent."""
    chunks: list[dict[str, Any]] = [
        {"choices": [_choice(None, delta={"role": "assistant", "content": ""})]},
        {"choices": [_choice(None, delta={"content": answer.text})]},
        {"choices": [_choice("stop", delta={})], MODEL: answer.model_dump(mode="json")},
    ]
    if with_usage:
        chunks = [*(chunk | {"usage": None} for chunk in chunks), {"choices": [], "usage": _USAGE}]
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])


def _choice(finish_reason: str | None, **content: object) -> dict[str, Any]:
    return {"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}
