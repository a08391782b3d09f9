"""Starting a server."""

import socket
from collections.abc import Callable

import uvicorn

from qtod import progress
from qtod.generation import Engine
from qtod.server.addresses import is_loopback
from qtod.server.app import create_app
from qtod.server.config import Config
from qtod.server.disk import data_folder
from qtod.server.errors import ServerError
from qtod.server.service import Service

_KEEP_ALIVE_SECONDS = 75  # longer than a proxy's usual minute, so that the proxy closes first


def run(config: Config, load_engine: Callable[[], Engine]) -> None:
    with bind(config.host, config.port) as listener:  # first, so that a taken port is reported at once
        service = Service(config, load_engine)
        server = create_server(service)
        listener.listen()
        for line in _welcome(service, listener.getsockname()[1]):
            progress.notice(line)
        server.run([listener])


def create_server(service: Service) -> uvicorn.Server:
    # An access log would hold the ids of conversations, which are secrets.
    return uvicorn.Server(
        uvicorn.Config(
            create_app(service),
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=20,
        )
    )


def bind(host: str, port: int) -> socket.socket:
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        # asyncio turns off Nagle's delay, 40 ms a reply, only on a socket that names its protocol.
        listener = socket.socket(family, kind, protocol)
        if hasattr(socket, "SO_REUSEPORT"):  # not on Windows, where the next option lets two servers share a port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise ServerError(f"cannot listen on {host}:{port}: {error.strerror}") from error
    return listener


def _welcome(service: Service, port: int) -> list[str]:
    config = service.config
    lines = [line for live in service.tables for line in live.columns_notice()]
    lines.append(f"The token for edits and the report is in {service.token_place}.")
    if config.redis:
        lines.append(f"Redis shares conversations. API edits reach only the servers that share {data_folder()}.")
    if not is_loopback(config.host):
        lines.append("Anyone who can reach this port can read every public column.")
    host = f"[{config.host}]" if ":" in config.host else config.host
    return [*lines, f"Serving on http://{host}:{port} (the API is described at /openapi.json). Ctrl-C stops it."]
