"""Entity F1, BLEU, recall and unsupported entities, from counts that add up over turns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU

from qtod.corpora.corpus import Corpus
from qtod.corpora.lexicon import whole_words
from qtod.corpora.spelling import spaced
from qtod.errors import CorpusError
from qtod.evaluation.entities import EntityFinder
from qtod.evaluation.pipeline import Prediction

RESAMPLES = 1000
_BLEU = BLEU(lowercase=True, tokenize="none", smooth_method="none", force=True)
# A vector of counts has these, then BLEU's four matched and four total n-gram counts.
_TURNS, _HITS, _ERRORS, _USED, _RETRIEVED, _UNSUPPORTED, _LENGTH, _REFERENCE_LENGTH, _NGRAMS = range(9)

_Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Scores:
    """In percent. An interval holds the middle 95% of scores over resamples of the dialogues."""

    entity_f1: float
    bleu: float
    turns: int
    entity_f1_interval: tuple[float, float]
    bleu_interval: tuple[float, float]
    recall: float | None
    """Of the rows that the references use, the share retrieved. None where nothing was retrieved or used."""
    unsupported: float
    """The share of replies with an entity that neither their rows nor the dialogue has."""


class Scorer:
    """Scores each turn by the rules of the corpus that it came from."""

    def __init__(self, *corpora: Corpus) -> None:
        self._finders: Mapping[str, EntityFinder] = {corpus.name: EntityFinder(corpus) for corpus in corpora}

    def score(self, conversations: Sequence[Sequence[Prediction]]) -> Scores:
        by_dialogue = np.array([np.sum([self._counts(it) for it in turns], axis=0) for turns in conversations if turns])
        if not len(by_dialogue):
            raise CorpusError("There is no system turn to score.")
        total, size = by_dialogue.sum(axis=0), len(by_dialogue)
        resamples = np.random.default_rng(0).multinomial(size, [1 / size] * size, RESAMPLES) @ by_dialogue
        return Scores(
            entity_f1=round(_entity_f1(total), 2),
            bleu=round(_bleu(total), 2),
            turns=int(total[_TURNS]),
            entity_f1_interval=_interval([_entity_f1(counts) for counts in resamples]),
            bleu_interval=_interval([_bleu(counts) for counts in resamples]),
            recall=_percent(total[_RETRIEVED], total[_USED]) if total[_USED] else None,
            unsupported=_percent(total[_UNSUPPORTED], total[_TURNS]),
        )

    def by_domain(self, conversations: Sequence[Sequence[Prediction]]) -> dict[str, Scores]:
        domains = sorted({it.turn.dialogue.domain for turns in conversations for it in turns})
        return {
            domain: self.score([[it for it in turns if it.turn.dialogue.domain == domain] for turns in conversations])
            for domain in domains
        }

    def _counts(self, prediction: Prediction) -> list[int]:
        turn, corpus = prediction.turn, prediction.turn.dialogue.corpus
        reply = spaced(prediction.reply) if corpus == "mwoz" else prediction.reply
        finder = self._finders[corpus]
        wanted, given = finder.find(turn.reference), finder.find(reply)
        bleu = _BLEU.corpus_score([reply], [[turn.reference]])
        used = [] if prediction.rows is None else turn.used
        return [
            1,
            len(wanted & given),
            len(wanted ^ given) if wanted else 0,  # the metric skips turns whose reference has no entity
            len(used),
            sum(row in (prediction.rows or []) for row in used),
            _has_unsupported(prediction, finder.normalised(reply), given, finder),
            bleu.sys_len,
            bleu.ref_len,
            *bleu.counts,
            *bleu.totals,
        ]


def _has_unsupported(prediction: Prediction, reply: str, entities: set[str], finder: EntityFinder) -> bool:
    dialogue = prediction.turn.dialogue
    rows = [*(dialogue.rows if prediction.rows is None else prediction.rows), dialogue.shared]
    cells = [f"{column} {cell}" for row in rows for column, cell in row.items()]
    evidence = finder.normalised(" | ".join([*cells, *prediction.turn.history]))
    # The metric finds "east" in "least", which is no claim about the table.
    stated = (entity for entity in map(str.strip, entities) if re.search(whole_words(re.escape(entity)), reply))
    return any(entity.removeprefix("the ") not in evidence for entity in stated)


def _entity_f1(counts: _Counts) -> float:
    hits, errors = int(counts[_HITS]), int(counts[_ERRORS])
    return 200 * hits / (2 * hits + errors) if hits else 0.0


def _bleu(counts: _Counts) -> float:
    matched, total = counts[_NGRAMS:].reshape(2, -1).tolist()
    return float(BLEU.compute_bleu(matched, total, int(counts[_LENGTH]), int(counts[_REFERENCE_LENGTH])).score)


def _interval(scores: list[float]) -> tuple[float, float]:
    low, high = np.percentile(scores, [2.5, 97.5])
    return round(float(low), 2), round(float(high), 2)


def _percent(part: Any, whole: Any) -> float:
    return round(100 * int(part) / int(whole), 2)
