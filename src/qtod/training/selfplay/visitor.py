"""The simulated visitor: it picks a move, has the table answer it, and goes on from what was shown."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random
from typing import Literal

from qtod.answering.memory import remember, remember_unanswered
from qtod.catalog import Catalog
from qtod.errors import QueryError
from qtod.reading.query import Unreadable
from qtod.request import Act, Head, Named, Request
from qtod.text import fold, label_of
from qtod.training.selfplay import asides, searches
from qtod.training.selfplay.facets import facets_of, things_of
from qtod.training.selfplay.phrasing import MESSAGES, Unsayable, weighted
from qtod.training.selfplay.scene import Move, Scene
from qtod.training.written import Turn

Habits = Literal["everyday", "searching"]

_MOVES: dict[str, Callable[[Scene], Move]] = {
    name: getattr(searches, name, None) or getattr(asides, name) for name in MESSAGES["habits"]["everyday"]["moves"]
}
_TRIES = 6  # of one move, so that those that are hard to word keep their share


def conversations(catalog: Catalog, rng: Random, turns: int, habits: Habits = "everyday") -> Iterator[list[Turn]]:
    """Conversations of `turns` turns in all. Each turn is looked up, so give a large table as `sampled` does."""
    facets, things = facets_of(catalog.table), things_of(catalog)
    while turns > 0 and len(catalog.table):
        scene = Scene(catalog, facets, things, MESSAGES["habits"][habits], rng)
        conversation: list[Turn] = []
        for _ in range(min(turns, rng.randint(4, 9))):
            conversation.append(_next_turn(scene))
            if conversation[-1].request == Request.chat(Act.BYE):
                break
        turns -= len(conversation)
        yield conversation


def _next_turn(scene: Scene) -> Turn:
    while True:  # small talk is always possible
        make = _MOVES[weighted(scene.habits["moves"], scene.rng)]
        for _ in range(_TRIES):
            row = scene.row
            with suppress(Unsayable, QueryError):
                move = make(scene)
                _answer(scene, move, lacking=make in (asides.absent_column, searches.absent_value))
                return Turn(_in_visitor_words(move.message, scene), move.request)
            scene.row = row


def _answer(scene: Scene, move: Move, lacking: bool) -> None:
    """A query is kept only if it reads back as itself, and the table takes each clause as it was meant."""
    request, catalog = move.request, scene.catalog
    if Request.parse(str(request)) != request:
        raise Unsayable
    if request.head == Head.CHAT:
        return
    try:
        findings = catalog.look_up(request, scene.state.shown)
    except Unreadable as cause:
        if not lacking:
            raise Unsayable from None
        scene.state = remember_unanswered(scene.state, request, cause)
        return
    read = [condition.column for condition in findings.query.conditions]
    if not lacking and read != [wish.facet.column for wish in move.wishes or ()]:
        raise Unsayable
    scene.state = remember(scene.state, request, findings, catalog.table)
    if move.wishes is not None:
        scene.wishes, scene.search, scene.matches = move.wishes, request, findings.total
        scene.listed = len(findings.rows) if findings.total > 1 and len(findings.rows) > 1 else 0
    elif any(isinstance(clause, Named) for clause in request.clauses):
        # "Those" and "the second one" could now mean the rows just named, so the visitor leaves the search.
        scene.wishes, scene.search, scene.matches, scene.listed = [], None, findings.total, 0


def _in_visitor_words(message: str, scene: Scene) -> str:
    """The reverse of `Settings.in_table_words`, half of the time."""
    for word, meaning in scene.catalog.settings.synonyms.items():
        if word.strip() and label_of(meaning) and scene.rng.random() < 0.5:
            message = fold(word).join(re.split(rf"(?<!\w){re.escape(label_of(meaning))}(?!\w)", message))
    return message
