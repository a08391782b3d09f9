"""One shape for every error: OpenAI's, so that its clients show the message too."""

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from qtod import progress
from qtod.errors import MessageError, QtodError, QueryError
from qtod.server.errors import Refusal

HANDLED = (QtodError, HTTPException, RequestValidationError)


async def handle(request: Request, error: Exception) -> JSONResponse:
    refusal = _as_refusal(error)
    if refusal.status == 422 and request.url.path == "/v1/chat/completions":
        refusal.status = 400  # as OpenAI answers
    response = refused(refusal)
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def refused(refusal: Refusal) -> JSONResponse:
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    headers = {"Retry-After": str(refusal.retry_seconds)} if refusal.retry_seconds else {}
    if refusal.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    message = str(refusal).encode(errors="replace").decode()
    error = {"message": message, "type": kind, "param": None, "code": None}
    return JSONResponse({"error": error}, refusal.status, headers)


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case HTTPException():
            return Refusal(error.status_code, error.detail)
        case RequestValidationError():
            first = error.errors()[0]
            return Refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
        case MessageError() | QueryError():
            return Refusal(422, str(error))
    progress.notice(f"A request failed: {error}")  # it may name paths and hosts, which are for the owner alone
    return Refusal(503, "something that the server depends on has failed; try again in a moment", retry_seconds=5)
