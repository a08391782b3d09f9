"""A dense retriever, a cross-encoder reranker (the role of RocketQA in the paper), and the reranker's fine-tuning."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils.logging import disable_progress_bar

from qtod import progress
from qtod.corpora.annotation import Turn
from qtod.corpora.corpus import Row
from qtod.errors import CorpusError, ModelError
from qtod.evaluation.retrievers import Bm25Retriever, Indexer, row_text

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_SHORTLIST = 20
_LEARNING_RATE = 2e-5


class DenseRetriever:
    def __init__(self, model: SentenceTransformer, rows: Sequence[Row]) -> None:
        self._encode = partial(model.encode, normalize_embeddings=True, show_progress_bar=False)
        self._vectors = np.asarray(self._encode([row_text(row) for row in rows]))

    def rank(self, query_text: str, n: int) -> list[int]:
        similarities = self._vectors @ np.asarray(self._encode(query_text))
        return [int(at) for at in np.argsort(-similarities, kind="stable")[:n]]


class RerankingRetriever:
    """BM25 makes a shortlist, and a cross-encoder reads the query beside each of its rows."""

    def __init__(self, model: CrossEncoder, rows: Sequence[Row]) -> None:
        self._model, self._rows, self._first_stage = model, rows, Bm25Retriever(rows)

    def rank(self, query_text: str, n: int) -> list[int]:
        shortlist = self._first_stage.rank(query_text, max(n, _SHORTLIST))
        pairs = [(query_text, row_text(self._rows[at])) for at in shortlist]
        scores = np.asarray(self._model.predict(pairs, show_progress_bar=False))
        return [shortlist[at] for at in np.argsort(-scores, kind="stable")[:n]]


def dense_indexer() -> Indexer:
    with _loading(ENCODER):
        return partial(DenseRetriever, SentenceTransformer(ENCODER))


def reranking_indexer(model: str) -> Indexer:
    with _loading(model):
        return partial(RerankingRetriever, CrossEncoder(model))


def fine_tune(turns: Sequence[Turn], folder: Path, size: int, seed: int = 0) -> int:
    """Teach the cross-encoder to pick the used rows from their table, a turn a step. Returns the turns trained on."""
    usable = [turn for turn in turns if turn.used]
    if not usable:
        raise CorpusError("No training reply uses a row, so there is nothing to fine-tune a retriever on.")
    chosen = Random(seed).sample(usable, min(size, len(usable)))
    torch.manual_seed(seed)
    with _loading(CROSS_ENCODER):
        tokenizer = AutoTokenizer.from_pretrained(CROSS_ENCODER)
        model = AutoModelForSequenceClassification.from_pretrained(CROSS_ENCODER).train()
    optimiser = torch.optim.AdamW(model.parameters(), _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(chosen))
    with progress.task("Fine-tuning the retriever", len(chosen)) as advance:
        for turn in chosen:
            rows = turn.dialogue.rows
            texts = [row_text(row) for row in rows]
            pairs = tokenizer([turn.query] * len(rows), texts, padding=True, truncation=True, return_tensors="pt")
            wanted = torch.tensor([float(row in turn.used) for row in rows])
            loss = torch.nn.functional.cross_entropy(model(**pairs).logits[:, 0], wanted / wanted.sum())
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            advance()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return len(chosen)


@contextmanager
def _loading(model: str) -> Iterator[None]:
    disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        with progress.task(f"Loading {model}"):
            yield
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the retriever {model}: {str(error).partition(chr(10))[0]}") from error
