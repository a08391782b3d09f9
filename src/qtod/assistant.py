"""The three steps of a turn: write a query, look it up, write a reply."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from qtod import turn
from qtod.catalog import Catalog, open_catalogs
from qtod.dialogue import Reply, State, check_message
from qtod.generation import Engine, load_engine
from qtod.grounding.check import is_faithful
from qtod.settings import Settings
from qtod.understanding.context import Context
from qtod.understanding.interpreter import interpret
from qtod.understanding.personal import with_personal
from qtod.understanding.routing import choose_table


class Assistant:
    """Tables and a model. It holds no conversation's state, so threads and users can share one."""

    def __init__(self, catalogs: Sequence[Catalog], engine: Engine) -> None:
        self.catalogs, self.engine = catalogs, engine
        # A reply's prompt holds slots and no cells, so the same prompts recur, and greedy decoding has one answer.
        self._write = lru_cache(4096)(engine.complete)

    @classmethod
    def from_table(
        cls,
        *tables: Any,
        name: str | None = None,
        model: str | Path | Engine | None = None,
        settings: str | Path | Settings | None = None,
        retriever: str | None = None,
    ) -> Assistant:
        """Each table is a path, a DataFrame or a list of dicts; a dict of those names them."""
        catalogs = open_catalogs(tables, name, settings, retriever)
        return cls(catalogs, load_engine(model) if isinstance(model, str | Path | None) else model)

    def conversation(self, saved: dict[str, Any] | None = None) -> Conversation:
        """A new conversation, or the one that `Conversation.to_dict` saved."""
        return Conversation(self, State() if saved is None else State.from_dict(saved))

    def answer(self, message: str, state: State) -> tuple[Reply, State]:
        check_message(message)
        started = time.perf_counter()
        catalog = choose_table(self.catalogs, state.table, message, self.engine)
        if catalog.table.name != state.table:
            state = State(catalog.table.name, lasting=state.lasting)

        context = Context.of(catalog.settings.in_table_words(message), catalog.reader, state)
        request = turn.nearest_answer(catalog, context.message) or interpret(self.engine, context)
        request, state = with_personal(context.message, request, state)
        lifted = [clause for clause in context.state.lasting if clause not in state.lasting]
        understood = time.perf_counter()

        statement, reply, state = turn.run(catalog, request, state, context.message, lifted)
        looked_up = time.perf_counter()

        written = self._write(self.engine.prompts["reply"] + statement.outline, statement.template)
        reply = (
            replace(reply, text=statement.fill(written))
            if is_faithful(written, statement)
            else replace(reply, plain=True)
        )
        done = time.perf_counter()

        steps = {"query": understood - started, "retrieval": looked_up - understood, "reply": done - looked_up}
        return replace(reply, timings=steps | {"total": done - started}), state


class Conversation:
    def __init__(self, assistant: Assistant, state: State) -> None:
        self._assistant, self.state = assistant, state

    def send(self, message: str) -> Reply:
        reply, self.state = self._assistant.answer(message, self.state)
        return reply

    def reset(self) -> None:
        self.state = State()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, for `Assistant.conversation`."""
        return self.state.to_dict()
