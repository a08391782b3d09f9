"""Everything that a running server holds. The routes only translate to and from it."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy

from qtod.assistant import Assistant
from qtod.catalog import Catalog, distinct_names
from qtod.dialogue import MAX_MESSAGE_CHARACTERS, Reply, State, check_message
from qtod.errors import MessageError
from qtod.generation import Engine
from qtod.server.config import WORKERS, Config
from qtod.server.conversations import Conversations
from qtod.server.disk import absolute, digest
from qtod.server.errors import Refusal, ServerError
from qtod.server.gaps import Gaps
from qtod.server.histories import Histories
from qtod.server.live.table import LiveTable
from qtod.server.metrics import Metrics
from qtod.server.owner import owner_token
from qtod.server.stores import open_store
from qtod.server.workers import Workers
from qtod.tables import table_sources


class Service:
    def __init__(self, config: Config, load_engine: Callable[[], Engine]) -> None:
        """The model is loaded last, so that a fault elsewhere is reported before any download."""
        self.config = config
        self.token, self.token_place = owner_token()
        sources = [source for table in config.tables for source in table_sources(table)]
        self.tables = [LiveTable(source, config.settings, config.retriever) for source in sources]
        names = distinct_names(live.catalog for live in self.tables)

        here = digest(sorted(map(absolute, sources)))
        site = digest(sorted(names)) if config.redis else here  # servers may mount the same tables at other paths
        self._states = open_store(f"conversations-{site}", config.idle_seconds, config.redis)
        transcripts = open_store(f"histories-{site}", config.idle_seconds, config.redis)
        self.conversations = Conversations(self._states, config.max_conversations, self.answer)
        self.histories = Histories(transcripts, config.max_conversations, self.answer)
        self.gaps = Gaps(f"report-{here}", config.store_messages)

        self.workers = Workers(WORKERS, config.queue)
        self.metrics = Metrics()
        self.metrics.queue.set_function(lambda: self.workers.taken)
        self._assistant = Assistant([], load_engine())

    def catalogs(self) -> list[Catalog]:
        return [live.current() for live in self.tables]

    def table(self, name: str | None) -> LiveTable:
        named = {live.catalog.table.name: live for live in self.tables}
        if name is None and len(named) == 1:
            return self.tables[0]
        if name not in named:
            raise Refusal(404 if name else 422, f"name one of these tables: {', '.join(named)}")
        return named[name]

    def answer(self, message: str, state: State) -> tuple[Reply, State]:
        assistant = copy(self._assistant)  # a copy shares the memory of written replies
        assistant.catalogs = self.catalogs()
        return assistant.answer(message, state)

    async def turn(self, message: str, send: Callable[[], tuple[Reply, State]]) -> tuple[Reply, State]:
        """Run `send`, which answers a visitor's new message, on a worker, and keep account of it."""
        try:
            check_message(message)
        except MessageError as error:
            raise Refusal(413 if len(message) > MAX_MESSAGE_CHARACTERS else 422, str(error)) from error

        def work() -> tuple[Reply, State]:
            reply, state = send()
            self.metrics.note(reply)
            with suppress(ServerError):  # the turn is already saved, so a full disk must not cost its answer
                self.gaps.note(message, reply)
            return reply, state

        return await self.workers.run(work)

    def check_store(self) -> None:
        self._states.get("health")
