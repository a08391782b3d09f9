"""One score of one corpus: of a model's replies, or of replies from a file."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from qtod import cache
from qtod.corpora.annotation import Annotator, Conversation, Turn
from qtod.corpora.corpus import Corpus
from qtod.corpora.favourites import learn_favour
from qtod.errors import CorpusError
from qtod.evaluation.journal import JournalledEngine
from qtod.evaluation.metrics import RESAMPLES, Scorer, Scores
from qtod.evaluation.pipeline import Prediction, Setup, predict
from qtod.generation import Engine


@dataclass(frozen=True)
class Evaluation:
    scores: Scores
    domains: dict[str, Scores]
    signature: str
    replies: list[str]

    def summary(self) -> dict[str, Any]:
        domains = {domain: asdict(scores) for domain, scores in self.domains.items()}
        return asdict(self.scores) | {"domains": domains, "signature": self.signature}


@dataclass(frozen=True)
class Benchmark:
    corpus: Corpus
    split: str = "test"
    limit: int | None = None
    """Take only this many dialogues, from the start."""

    @cached_property
    def favour(self) -> dict[str, float]:
        return learn_favour(self.corpus)

    def conversations(self) -> list[Conversation]:
        annotator = Annotator(self.corpus)
        return [annotator.annotate(dialogue) for dialogue in self.corpus.split(self.split)[: self.limit]]

    def run(self, engine: Engine, setup: Setup) -> Evaluation:
        """After a kill, the same call goes on from a journal in the cache folder."""
        signature = self.signature(model=engine.identity, **asdict(setup))
        journal = cache.root() / f"evaluation-{hashlib.sha256(signature.encode()).hexdigest()[:32]}.jsonl"
        predictions = predict(JournalledEngine(engine, journal), self.conversations(), setup, self.favour)
        journal.unlink(missing_ok=True)
        return self._evaluate(predictions, signature)

    def score_file(self, path: Path) -> Evaluation:
        """`path` holds a JSON list with one reply for each system turn, in order."""
        replies, dialogues = _read_replies(path), self.corpus.split(self.split)[: self.limit]
        turns = sum(len(dialogue.reply_positions) for dialogue in dialogues)
        if len(replies) != turns:
            raise CorpusError(f"{path} has {len(replies)} replies, but there are {turns} system turns to score.")
        remaining = iter(replies)
        predictions = [
            [Prediction(Turn(dialogue, position, "", []), next(remaining)) for position in dialogue.reply_positions]
            for dialogue in dialogues
        ]
        return self._evaluate(predictions, self.signature(predictions=_checksum(path)))

    def signature(self, **settings: object) -> str:
        """How a score was made. Two scores compare only if the parts before the model's are the same."""
        parts = {
            "corpus": self.corpus.name,
            "split": self.split,
            "limit": self.limit or "none",
            "data": _checksum(self.corpus.path(self.split)),
            "entities": _checksum(self.corpus.path("entities")) if self.corpus.has("entities") else "cells",
            "bleu": f"lower,untokenised,unsmoothed,sacrebleu-{version('sacrebleu')}",
            "resamples": RESAMPLES,
            **settings,
            "qtod": version("qtod"),
        }
        return "|".join(f"{name}:{value}" for name, value in parts.items())

    def _evaluate(self, predictions: list[list[Prediction]], signature: str) -> Evaluation:
        scorer = Scorer(self.corpus)
        replies = [prediction.reply for conversation in predictions for prediction in conversation]
        return Evaluation(scorer.score(predictions), scorer.by_domain(predictions), signature, replies)


def _read_replies(path: Path) -> list[str]:
    try:
        replies = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise CorpusError(f"Cannot read the predictions in {path}: {error}.") from error
    if not isinstance(replies, list) or not all(isinstance(reply, str) for reply in replies):
        raise CorpusError(f"{path} must hold a JSON list of replies, each a string.")
    return replies


def _checksum(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()[:8]
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}.") from error
