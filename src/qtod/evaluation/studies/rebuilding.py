"""Conversations remade for a study: with larger tables, or joined across domains."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from qtod.corpora.annotation import Conversation
from qtod.corpora.corpus import Dialogue, Row, name_of

# The paper's table 11: a joined conversation has one dialogue from each group.
CROSS_DOMAIN = {
    "smd+camrest": [{("smd", "navigate"), ("smd", "schedule"), ("smd", "weather")}, {("camrest", "restaurant")}],
    "smd+camrest+mwoz": [
        {("smd", "navigate"), ("smd", "schedule")},
        {("camrest", "restaurant"), ("mwoz", "restaurant")},
        {("smd", "weather"), ("mwoz", "attraction"), ("mwoz", "hotel")},
    ],
}


def with_full_table(conversation: Conversation, table: list[Row]) -> Conversation:
    """A row that a reply uses is now the whole table's row of the same name."""
    by_name = {name_of(row): row for row in table}
    return [
        replace(
            turn,
            dialogue=replace(turn.dialogue, rows=table),
            used=[by_name.get(name_of(row), row) for row in turn.used],
        )
        for turn in conversation
    ]


def grown(conversation: Conversation, size: int, donors: Sequence[Dialogue], *, rivals: bool) -> Conversation:
    """The table, filled to `size` with rows of the same domain and shuffled. A dialogue with no table keeps none.

    No new row has the name of an old one, which it would contradict. With `rivals`, new places may be of a kind that
    the table has; the nearest of that kind is then seldom the one in the reference reply.
    """
    if not conversation or not conversation[0].dialogue.rows:
        return conversation
    dialogue = conversation[0].dialogue
    names = set(map(name_of, dialogue.rows))
    kinds = set() if rivals else {row["poi type"] for row in dialogue.rows if "poi type" in row}
    pool = [row for donor in donors if donor.domain == dialogue.domain for row in donor.rows]
    pool = [row for row in pool if name_of(row) not in names and row.get("poi type") not in kinds]
    rng = Random(" ".join(dialogue.utterances))
    rows = dialogue.rows + (rng.choices(pool, k=max(0, size - len(dialogue.rows))) if pool else [])
    rng.shuffle(rows)
    return [replace(turn, dialogue=replace(dialogue, rows=rows)) for turn in conversation]


def cross_domain_set(name: str, conversations: Sequence[Conversation], count: int, rng: Random) -> list[Conversation]:
    """Up to `count` joined conversations. No dialogue is in two of them."""
    groups = []
    for group in CROSS_DOMAIN[name]:
        members = [turns for turns in conversations if turns and _origin(turns) in group]
        groups.append(rng.sample(members, len(members)))
    return [joined(rng.sample(parts, len(parts))) for parts in zip(*groups, strict=False)][:count]


def joined(parts: Sequence[Conversation]) -> Conversation:
    """One conversation over all the parts' tables. Each turn keeps its own corpus's style and rules."""
    table = [_with_domain(row, part[0].dialogue) for part in parts for row in part[0].dialogue.rows]
    earlier: list[str] = []
    turns = []
    for part in parts:
        own = part[0].dialogue
        dialogue = replace(own, utterances=earlier + own.utterances[: part[-1].position + 1], rows=table)
        for turn in part:
            used = [_with_domain(row, own) for row in turn.used]
            turns.append(replace(turn, dialogue=dialogue, position=len(earlier) + turn.position, used=used))
        earlier = dialogue.utterances
    return turns


def _origin(conversation: Conversation) -> tuple[str, str]:
    return conversation[0].dialogue.corpus, conversation[0].dialogue.domain


def _with_domain(row: Row, dialogue: Dialogue) -> Row:
    """As in MultiWOZ's whole table, a row says what it is, in the word that queries use."""
    return row | {"domain": "event" if dialogue.domain == "schedule" else dialogue.domain}
