"""Conversations whose state the server keeps, under an id that the client holds."""

import json
import secrets
from collections.abc import Callable

from qtod.dialogue import Reply, State
from qtod.server.disk import digest
from qtod.server.errors import Refusal
from qtod.server.stores import Store

Answer = Callable[[str, State], tuple[Reply, State]]

_ATTEMPTS = 3


class Conversations:
    """The store holds only a digest of each id, so reading it does not give a way into a conversation."""

    def __init__(self, store: Store, limit: int, answer: Answer) -> None:
        self._store, self._limit, self._answer = store, limit, answer

    def start(self, conversation_id: str | None = None) -> str:
        """Start one with a new id, or with the given one unless it is already live."""
        conversation_id = conversation_id or secrets.token_urlsafe(24)
        if self._store.get(digest(conversation_id)) is None:
            if self._store.count() >= self._limit:
                raise Refusal(503, f"the server has its limit of {self._limit:,} live conversations", retry_seconds=60)
            self._store.swap(digest(conversation_id), None, dumped(State()))
        return conversation_id

    def state(self, conversation_id: str) -> State:
        return loaded(self._saved(conversation_id))

    def send(self, conversation_id: str, message: str) -> tuple[Reply, State]:
        """Of two messages sent at once, the one that finishes later is answered again, after the other."""
        for _ in range(_ATTEMPTS):
            saved = self._saved(conversation_id)
            reply, state = self._answer(message, loaded(saved))
            if self._store.swap(digest(conversation_id), saved, dumped(state)):
                return reply, state
        raise Refusal(409, "other messages of this conversation are being answered; send one at a time")

    def end(self, conversation_id: str) -> None:
        self._store.delete(digest(conversation_id))

    def _saved(self, conversation_id: str) -> str:
        if (saved := self._store.get(digest(conversation_id))) is None:
            raise Refusal(404, "there is no such conversation, or it has expired")
        return saved


def dumped(state: State) -> str:
    return json.dumps(state.to_dict())


def loaded(saved: str) -> State:
    return State.from_dict(json.loads(saved))
