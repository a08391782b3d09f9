"""`qtod serve`."""

import re
from functools import partial
from importlib.util import find_spec
from typing import Annotated

import typer

from qtod.cli.options import ModelOption, RetrieverOption, SettingsOption, TablesArgument
from qtod.errors import SettingsError, how_to_install
from qtod.server.config import REMOTE_RATE, Config
from qtod.server.errors import ServerError

_EXTRA = ("fastapi", "prometheus_client", "redis", "uvicorn")
_ORIGIN = re.compile(r"\*|https?://([a-z\d.-]+|\[[a-f\d:]+\])(:\d+)?")
_RATE = f"Requests a minute from one address; 0 for no limit. Default: {REMOTE_RATE}, and none for this machine."


def serve(
    tables: TablesArgument,
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 lets other machines in.")] = Config.host,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = Config.port,
    model: ModelOption = None,
    retriever: RetrieverOption = None,
    settings: SettingsOption = None,
    redis: Annotated[
        str | None, typer.Option(envvar="QTOD_REDIS", metavar="URL", help="Keep conversations in Redis, not SQLite.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A host name to answer to; may be repeated.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A site that may embed the page or call the API; may be repeated."),
    ] = None,
    rate: Annotated[int | None, typer.Option(min=0, help=_RATE)] = None,
    queue: Annotated[int, typer.Option(min=1, help="The most turns in progress or waiting.")] = Config.queue,
    max_conversations: Annotated[
        int, typer.Option(min=1, help="The most live conversations.")
    ] = Config.max_conversations,
    idle_seconds: Annotated[
        int, typer.Option(min=1, max=10**8, help="A conversation ends after this long with no message.")
    ] = Config.idle_seconds,
    store_messages: Annotated[
        bool, typer.Option("--store-messages", help="Keep the wording of unanswered questions, for the report.")
    ] = False,
) -> None:
    """Serve a chat page and an HTTP API. Changes to the tables are served as they are made."""
    if not all(map(find_spec, _EXTRA)):
        raise ServerError(f'serving needs the "server" extra; {how_to_install("server")}')
    origins = [origin.lower().rstrip("/") for origin in allow_origin or ()]
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            raise SettingsError(f'--allow-origin takes a site with no path, as in https://shop.example, not "{origin}"')

    from qtod.generation import load_engine
    from qtod.server.run import run

    config = Config(
        tables=tables,
        settings=settings,
        retriever=retriever,
        redis=redis,
        host=host,
        port=port,
        allowed_hosts=allow_host or (),
        allowed_origins=origins,
        rate=rate,
        queue=queue,
        max_conversations=max_conversations,
        idle_seconds=idle_seconds,
        store_messages=store_messages,
    )
    run(config, partial(load_engine, model))
