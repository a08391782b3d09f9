"""How a reply is decoded for a benchmark. Queries are always greedy."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from qtod.corpora.annotation import says
from qtod.corpora.corpus import Row
from qtod.corpora.forecast import WEEKDAYS
from qtod.corpora.overlap import Query
from qtod.corpora.spelling import for_model
from qtod.errors import SettingsError


class _Voting(NamedTuple):
    rank_weight: float = 0.8  # of a candidate's vote, to that of the one before it
    fact_cost: float = 0.1  # a fact with a smaller share of the votes is better left unsaid


# These figures were chosen on the dev splits.
_VOTING = {"smd": _Voting(1.0, 0.25)}
_RECALL_WEIGHT = 0.75  # beams run short, so wording that others have counts for more than wording that they lack


class Decoding(NamedTuple):
    beam: int
    candidates: int = 1


PRESETS = {"greedy": Decoding(1), "beam": Decoding(4), "mbr": Decoding(8, candidates=8)}


def preset(name: str) -> Decoding:
    if name not in PRESETS:
        raise SettingsError(f"There is no decoding {name!r}; choose from {', '.join(PRESETS)}.")
    return PRESETS[name]


def least_risky(replies: Sequence[str], query_text: str, rows: Sequence[Row], corpus: str = "") -> str:
    """Of a beam's replies, best first, the one that agrees best with them all in its facts and its wording.

    It knows neither the reference nor the metric's list of entities.
    """
    known, voting = _facts(Query.parse(query_text), rows), _VOTING.get(corpus, _Voting())
    weights = [voting.rank_weight**rank for rank in range(len(replies))]
    stated, wordings = [_stated(reply, known) for reply in replies], list(map(_wording, replies))

    def gain(at: int) -> float:
        votes = (
            weight * (len(stated[at] & facts) + _likeness(wordings[at], wording))
            for weight, facts, wording in zip(weights, stated, wordings, strict=True)
        )
        return sum(votes) / sum(weights) - voting.fact_cost * len(stated[at])

    return replies[max(range(len(replies)), key=gain)]


def _facts(query: Query, rows: Sequence[Row]) -> set[str]:
    """The cells, a forecast's days and figures, and what the user asked for."""
    cells = (part for row in rows for cell in row.values() for part in re.split(r", \w+ of ", cell))
    days = (column for row in rows for column in row if column in WEEKDAYS)
    return {for_model(fact).removeprefix("the ") for fact in (*cells, *days, query.kind, *query.wishes)}


def _stated(reply: str, facts: set[str]) -> set[str]:
    text = re.sub(r"(\d0)-(?=\d+f)", r"\1f-", re.sub(r"(\d) ([ap]m)", r"\1\2", reply))
    found = {fact for fact in facts if says(text, fact)}
    return {fact for fact in found if not any(fact in longer for longer in found - {fact})}


def _wording(reply: str) -> list[str]:
    tokens = reply.split()
    return [*tokens, *map(" ".join, pairwise(tokens))]


def _likeness(one: list[str], other: list[str]) -> float:
    return len(set(one) & set(other)) / max(1, (1 - _RECALL_WEIGHT) * len(one) + _RECALL_WEIGHT * len(other))
