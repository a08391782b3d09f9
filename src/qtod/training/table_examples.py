"""Training examples from conversations about a table, played through the product's own steps."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from qtod import turn
from qtod.catalog import Catalog
from qtod.dialogue import State
from qtod.generation.card import DEFAULT_PROMPTS
from qtod.generation.example import Example
from qtod.generation.prompts import plain
from qtod.request import Bound, Clause, Group, Head, Request, Sort, Value
from qtod.text import FILLER, label_of, stem
from qtod.training.written import Turn
from qtod.understanding.context import Context

_FRESH = State()
_TYPO, _NO_PUNCTUATION, _NO_HINTS, _FALSE_HINT = 0.1, 0.25, 0.05, 0.07


def play(
    catalog: Catalog, conversation: Sequence[Turn], rng: random.Random, state: State = _FRESH
) -> Iterator[Example]:
    """A query example and a reply example for each turn. Each playing varies the wording and the columns' order."""
    for message, written in conversation:
        request = _in_labels(written, catalog)
        message = _varied(message, str(request), rng)
        context = Context.of(message, catalog.reader, state)
        hints = [] if rng.random() < _NO_HINTS else context.hints() + _false_hints(context, str(request), rng)
        yield Example(DEFAULT_PROMPTS["query"] + context.prompt(hints, rng), str(request), "table-query")
        outcome = turn.run(catalog, request, state, context.message)
        yield Example(DEFAULT_PROMPTS["reply"] + outcome.statement.outline, outcome.statement.template, "table-reply")
        state = outcome.state


def balanced_replies(examples: Iterable[Example], count: int, rng: random.Random) -> list[Example]:
    """Replies come in a few hundred shapes. Drawing them almost evenly teaches the rare ones too."""
    frequency: dict[Example, int] = {}
    for example in examples:
        frequency[example] = frequency.get(example, 0) + 1
    return rng.choices(list(frequency), [times**0.25 for times in frequency.values()], k=count) if frequency else []


def _in_labels(request: Request, catalog: Catalog) -> Request:
    """Columns spelt exactly as the prompt spells them."""
    labels = {re.sub(r"\W", "", plain(column.label)): plain(column.label) for column in catalog.table.columns}

    def spelt(text: str) -> str:
        return labels.get(re.sub(r"\W", "", plain(label_of(text))), text) if text else text

    def respelt(clause: Clause) -> Clause:
        return (
            replace(clause, column=spelt(clause.column)) if isinstance(clause, Value | Bound | Sort | Group) else clause
        )

    targets = request.targets if request.head == Head.CHAT else tuple(map(spelt, request.targets))
    return Request(request.head, targets, tuple(map(respelt, request.clauses)))


def _spare_words(message: str, query: str) -> list[re.Match[str]]:
    return [word for word in re.finditer(r"\b[A-Za-z]{4,}\b", message) if stem(word[0].lower())[:4] not in query]


def _varied(message: str, query: str, rng: random.Random) -> str:
    if rng.random() < _NO_PUNCTUATION:
        message = message.rstrip("?.! ") or message
    if rng.random() < _TYPO and (spare := _spare_words(message, query)):
        word = rng.choice(spare)
        at = rng.randrange(word.start() + 1, word.end() - 1)
        first, second = message[at], message[at + 1]
        message = message[:at] + rng.choice((second + first, second, first + first + second)) + message[at + 2 :]
    return message


def _false_hints(context: Context, query: str, rng: random.Random) -> list[str]:
    """In a long table, some of a message's idle words are in a name by chance. The written tables are short."""
    spare = [word[0] for word in _spare_words(context.message, query) if word[0] not in FILLER]
    if not spare or rng.random() > _FALSE_HINT:
        return []
    return [f"{rng.choice(spare)} {rng.choice(('in', 'in', 'in', '='))} {plain(context.reader.table.naming.label)}"]
