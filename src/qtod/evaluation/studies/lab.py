"""What the studies share: the corpora, the model, the sizes to run at, and a folder that lets them resume."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from qtod.corpora.annotation import Annotator, Conversation
from qtod.corpora.corpus import Corpus, load_corpus
from qtod.corpora.leaks import safe_training_dialogues
from qtod.evaluation.benchmark import Benchmark
from qtod.evaluation.journal import JournalledEngine
from qtod.evaluation.metrics import Scorer, Scores
from qtod.evaluation.pipeline import Prediction, Setup, predict
from qtod.evaluation.retrievers import needing_extra
from qtod.generation import load_engine
from qtod.generation.example import Example


@dataclass
class Lab:
    data: Path
    """The folder that holds smd, camrest and mwoz."""
    out: Path
    base: str
    """The model that the studies that train start from."""
    model: str | None = None
    split: str | None = None
    """None takes the split that the paper used."""
    limit: int | None = None
    """The most dialogues to score, of each corpus."""
    size: int | None = None
    """The most examples to train each model on."""
    seeds: int = 3
    setup: Setup = field(default_factory=Setup)
    _corpora: dict[str, Corpus] = field(default_factory=dict, init=False)

    def corpus(self, name: str) -> Corpus:
        if name not in self._corpora:
            self._corpora[name] = load_corpus(self.data / name)
        return self._corpora[name]

    def benchmark(self, name: str, split: str = "test") -> Benchmark:
        return Benchmark(self.corpus(name), self.split or split, self.limit)

    def training_conversations(self, name: str) -> list[Conversation]:
        corpus = self.corpus(name)
        return list(map(Annotator(corpus).annotate, safe_training_dialogues(corpus, [])))

    @cached_property
    def engine(self) -> JournalledEngine:
        return self.load(self.model)

    def load(self, model: str | Path | None) -> JournalledEngine:
        return JournalledEngine(load_engine(model), self.out / "work" / "journal.jsonl")

    def run(
        self,
        benchmark: Benchmark,
        conversations: Sequence[Conversation] | None = None,
        engine: JournalledEngine | None = None,
        **changes: Any,
    ) -> "Run":
        """The benchmark's conversations, or others made from them, with `changes` to the setup."""
        conversations = benchmark.conversations() if conversations is None else conversations
        engine, setup = engine or self.engine, replace(self.setup, **changes)
        names = {turn.dialogue.corpus for conversation in conversations for turn in conversation}
        return Run(
            predict(engine, conversations, setup, benchmark.favour),
            Scorer(*map(self.corpus, names)),
            benchmark.signature(model=engine.identity, **asdict(setup)),
        )

    def train(self, examples: Sequence[Example], seed: int = 0, start: Path | None = None) -> tuple[Path, int]:
        """One pass over at most `size` examples. Returns the model's folder and the number of examples."""
        with needing_extra("research", "Training"):
            from qtod.training.settings import TrainingSettings
            from qtod.training.trainer import train

        chosen = Random(seed).sample(examples, min(len(examples), self.size or len(examples)))
        settings = TrainingSettings(start=str(start or self.base), seed=seed, epochs=1)
        # A run that is asked for again finds its folder, and resumes or is done.
        folder = self.out / "work" / f"model-{hashlib.sha256(ascii((chosen, settings)).encode()).hexdigest()[:12]}"
        train(chosen, folder, settings)
        return folder, len(chosen)


@dataclass(frozen=True)
class Run:
    predictions: list[list[Prediction]]
    scorer: Scorer
    signature: str

    @property
    def outcome(self) -> tuple[Scores, str]:
        return self.scorer.score(self.predictions), self.signature
