"""The first step of a turn: the model writes a query, and code checks it against the message and the table."""

from qtod.errors import QueryError
from qtod.generation import Engine
from qtod.request import Act, Request
from qtod.understanding.completion import completed
from qtod.understanding.context import Context
from qtod.understanding.tracing import Untraceable, traced

_MAX_QUERY_TOKENS = 80
_CANDIDATES = 4


def interpret(engine: Engine, context: Context) -> Request:
    prompt = engine.prompts["query"] + context.prompt()
    request = _checked(engine.complete(prompt, max_tokens=_MAX_QUERY_TOKENS), context)
    if request is None:
        (candidates,) = engine.generate([prompt], candidates=_CANDIDATES, max_tokens=_MAX_QUERY_TOKENS)
        request = next(filter(None, (_checked(candidate.text, context) for candidate in candidates)), None)
    return completed(request, context) if request else Request.chat(Act.UNCLEAR)


def _checked(text: str, context: Context) -> Request | None:
    try:
        return traced(Request.parse(text), context)
    except (QueryError, Untraceable):
        return None
