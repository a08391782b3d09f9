"""The prompt for the query. The reply's prompt is the outline of a `Statement`."""

import random
from collections.abc import Sequence

from qtod.tables import Column, Kind, Table
from qtod.text import content_words, fold, label_of, words

MAX_COLUMNS = 64
_FIELDS = {Kind.NUMBER: "numbers", Kind.FLAG: "yes/no", Kind.DATE: "dates", Kind.TIME: "times"}


def plain(message: str) -> str:
    """A message as the model sees it: spellable, and with none of the prompt's own marks."""
    marks = str.maketrans({";": ",", "|": ",", "<": " under ", "~": " about ", **dict.fromkeys("\\^`{}", " ")})
    return " ".join(fold(message).replace("<=", " at most ").translate(marks).split())


def query_prompt(
    table: Table,
    last_search: str,
    last_turn: str,
    hints: Sequence[str],
    named: Sequence[Column],
    message: str,
    rng: random.Random | None = None,
) -> str:
    """`rng` shuffles the columns, for training."""
    columns = _in_view(table, " ".join([last_search, last_turn, *hints, *(column.label for column in named)]))
    if rng:
        rng.shuffle(columns)
    labels: dict[str, list[str]] = {name: [] for name in ("columns", *_FIELDS.values())}
    for column in sorted(columns, key=lambda column: column != table.naming):
        labels["columns" if column == table.naming else _FIELDS.get(column.kind, "columns")].append(plain(column.label))
    fields = {
        "table": " ".join(word for word in plain(label_of(table.name)).split() if word.isalpha()),
        **{name: ", ".join(found) for name, found in labels.items()},
        "last search": last_search,
        "last turn": last_turn,
        "mentions": ", ".join(hints),
        "columns named": ", ".join(plain(column.label) for column in named),
        "user": message,
    }
    return " ; ".join(f"{name}: {value}" for name, value in fields.items() if value)


def _in_view(table: Table, context: str) -> list[Column]:
    """Of a very wide table, the columns that the conversation names and then the first."""
    said = set(content_words(context))
    kept = sorted(table.columns, key=lambda c: c != table.naming and said.isdisjoint(words(c.label)))[:MAX_COLUMNS]
    return [column for column in table.columns if column in kept]
