"""The checks that every request passes before any route sees it."""

from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from qtod.server.addresses import client_of, is_loopback, parse_address
from qtod.server.config import MAX_BODY_BYTES
from qtod.server.error_responses import refused
from qtod.server.errors import Refusal
from qtod.server.owner import is_owner
from qtod.server.rate import RateLimit
from qtod.server.service import Service

_LIMITED = ("/v1/", "/webhooks/")
_TOO_LARGE = f"the request is larger than {MAX_BODY_BYTES:,} bytes, which is the limit"
_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store"}


class Guard:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service, self._config = app, service, service.config
        self._named = {_host_of(f"//{host}") for host in self._config.allowed_hosts} - {""}
        self._rate = RateLimit(self._config.rate)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        size = 0

        async def receive_within_limit() -> Message:
            """Starlette's own limit answers in plain text, and does not say what the limit is."""
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)  # FastAPI turns any other error of a body into a 400
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                self._service.metrics.requests.labels(message["status"]).inc()
            await send(message)

        try:
            self._check(scope, Headers(scope=scope))
        except Refusal as refusal:
            return await refused(refusal)(scope, receive, send_with_headers)
        return await self._app(scope, receive_within_limit, send_with_headers)

    def _check(self, scope: Scope, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_ours(_host_of(f"//{host}")):
            raise Refusal(400, "this server does not answer to that host name; its owner can add it with --allow-host")
        # A browser sends some requests to another site without asking it first, so closed CORS is not enough.
        if origin and origin.partition("://")[2] != host and not self._is_welcome(origin):
            raise Refusal(403, "that site may not call this server; its owner can add it with --allow-origin")
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > MAX_BODY_BYTES:
            raise Refusal(413, _TOO_LARGE)
        if scope["path"].startswith(_LIMITED) and not is_owner(headers, self._service.token):
            self._rate.take(client_of(scope))

    def _is_ours(self, host: str) -> bool:
        """Only a name can be rebound to this machine, so a public server answers to any address."""
        if is_loopback(host) or host in self._named or host == self._config.host.lower():
            return True
        return not is_loopback(self._config.host) and parse_address(host) is not None

    def _is_welcome(self, origin: str) -> bool:
        return not {origin, "*"}.isdisjoint(self._config.allowed_origins) or _host_of(origin) in self._named


def _host_of(url: str) -> str:
    with suppress(ValueError):
        return urlsplit(url).hostname or ""
    return ""
