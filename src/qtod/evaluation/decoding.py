"""How a reply is decoded for a benchmark. Queries are always greedy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from qtod.corpora.corpus import Row
from qtod.corpora.overlap import words
from qtod.errors import SettingsError
from qtod.generation import Candidate

# A beam's best few hold nearly all of its probability, so weights are flattened to give the rest a vote.
_TEMPERATURE = 3.0


@dataclass(frozen=True)
class Decoding:
    beam: int
    candidates: int = 1


PRESETS = {"greedy": Decoding(1), "beam": Decoding(4), "mbr": Decoding(8, candidates=8)}


def preset(name: str) -> Decoding:
    if name not in PRESETS:
        raise SettingsError(f"There is no decoding {name!r}; choose from {', '.join(PRESETS)}.")
    return PRESETS[name]


def least_risky(candidates: Sequence[Candidate], rows: Sequence[Row]) -> str:
    """The candidate that agrees best with all of them, in its wording and in the words that it takes from the rows.

    It knows neither the reference nor the metric's list of entities.
    """
    facts = words(" ".join(cell for row in rows for cell in row.values()))
    best = max(candidate.log_probability for candidate in candidates)
    weights = [math.exp((candidate.log_probability - best) / _TEMPERATURE) for candidate in candidates]
    features = [(_wording(text), words(text) & facts) for text, _ in candidates]

    def gain(at: int) -> float:
        wording, stated = features[at]
        return sum(
            weight * (_dice(wording, other_wording) + _dice(stated, other_stated))
            for weight, (other_wording, other_stated) in zip(weights, features, strict=True)
        )

    return candidates[max(range(len(candidates)), key=gain)].text


def _wording(text: str) -> frozenset[str]:
    tokens = text.split()
    return frozenset([*tokens, *map(" ".join, pairwise(tokens))])


def _dice(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 0.0
