"""The examples that the shipped model learns tables from."""

import random
from collections.abc import Iterator

from qtod import progress
from qtod.catalog import Catalog
from qtod.dialogue import State
from qtod.request import Act, Group, Request, Sort, Top, Value
from qtod.settings import Settings
from qtod.training.example import Example
from qtod.training.table_examples import balanced_replies, play
from qtod.training.written import Script, Turn, packaged_scripts

REPLY_SHARE = 0.15  # reply examples for each query example
_ENLARGED_SHARE, _COPIES = 0.25, 8


def table_examples(rng: random.Random, passes: int = 1, share: float = 1) -> list[Example]:
    """`passes` playings of the written dialogues, or of a `share` of their tables."""
    scripts = [script for script in packaged_scripts() if rng.random() < share]
    queries: list[Example] = []
    replies: list[Example] = []
    with progress.task("Playing the written dialogues", len(scripts)) as advance:
        for script in scripts:
            catalog = Catalog.from_source(script.rows, script.name)
            for conversation in script.conversations * passes:
                for example in play(catalog, conversation, rng):
                    (queries if example.source == "table-query" else replies).append(example)
            if rng.random() < _ENLARGED_SHARE:
                replies += (example for example in _on_a_larger_table(script, rng) if example.source == "table-reply")
            advance()
    return queries + balanced_replies(replies, round(len(queries) * REPLY_SHARE), rng)


def _on_a_larger_table(script: Script, rng: random.Random) -> Iterator[Example]:
    """The written tables are short and whole, so they never call for replies about many matches, ties or gaps."""
    naming = Catalog.from_source(script.rows, script.name).table.naming.header
    rows = [
        {
            header: f"{cell} {copy or ''}" if header == naming else cell * (rng.random() > 0.04)
            for header, cell in row.items()
        }
        for copy in range(_COPIES)
        for row in script.rows
    ]
    catalog = Catalog.from_source(rows, script.name, Settings(greeting="Hello.", contact="Call us."))
    for conversation in script.conversations:
        avoided = rng.choice(list(rng.choice(script.rows).values())).lower() if rng.random() < 0.5 else "nuts"
        state = State(lasting=(Value(avoided, negated=True),) * (rng.random() < 0.1))
        turns = [Turn(message, _as_repaired(request, rng)) for message, request in conversation]
        unclear = [Turn("hm", Request.chat(Act.UNCLEAR))] * (rng.random() < 0.1)
        yield from play(catalog, turns + unclear, rng, state)


def _as_repaired(request: Request, rng: random.Random) -> Request:
    """With the clauses that code, not the model, adds: a comparison's direction, and the one winning group."""
    if request.picks_rows and len(request.clauses) > 1 and request.targets:
        return request.with_clauses([*request.clauses, Sort(request.targets[0], rng.random() < 0.5)])
    if any(isinstance(clause, Group) for clause in request.clauses) and rng.random() < 0.6:
        return request.with_clauses([*request.clauses, Top(1)])
    return request
