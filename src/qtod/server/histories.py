"""Conversations that the client sends whole with each request, as in OpenAI's protocol.

The state after a turn is kept under a digest of the entire transcript up to it, replies included, and is never
changed. A request can so reach only the state that its own messages lead to.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from qtod.dialogue import MAX_MESSAGE_CHARACTERS, Reply, State
from qtod.generation.prompts import plain
from qtod.request import Act, Request
from qtod.server.conversations import Answer, dumped, loaded
from qtod.server.disk import digest
from qtod.server.stores import Store
from qtod.understanding.personal import with_personal

MAX_REPLAYED = 6


class Exchange(NamedTuple):
    message: str
    reply: str


class Histories:
    def __init__(self, store: Store, limit: int, answer: Answer) -> None:
        self._store, self._limit, self._answer = store, limit, answer

    def send(self, caller: str, earlier: Sequence[Exchange], message: str) -> tuple[Reply, State]:
        keys = list(accumulate(earlier, _extended, initial=digest(caller)))
        reply, state = self._answer(message, self._rebuilt(keys, earlier))
        self._store.swap(_extended(keys[-1], Exchange(message, reply.text)), None, dumped(state))
        self._store.trim(self._limit)
        return reply, state

    def _rebuilt(self, keys: list[str], earlier: Sequence[Exchange]) -> State:
        known, state = self._latest(keys)
        unknown = [message for message, _ in earlier[known:] if 0 < len(message.strip()) <= MAX_MESSAGE_CHARACTERS]
        for message in unknown[:-MAX_REPLAYED]:  # an allergy must outlast the window, and needs no model
            state = with_personal(plain(message), Request.chat(Act.OKAY), state)[1]
        for message in unknown[-MAX_REPLAYED:]:
            state = self._answer(message.strip(), state)[1]
        if unknown:
            self._store.swap(keys[-1], None, dumped(state))
        return state

    def _latest(self, keys: list[str]) -> tuple[int, State]:
        """The most exchanges whose state is known, and that state."""
        for count in range(len(keys) - 1, 0, -1):
            if saved := self._store.get(keys[count]):
                return count, loaded(saved)
        return 0, State()


def _extended(key: str, exchange: Exchange) -> str:
    return digest(key, exchange.message.split(), exchange.reply.split())
