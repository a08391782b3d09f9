"""Training examples for both tasks, from the training splits."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

from qtod.corpora.annotation import Annotation, Annotator
from qtod.corpora.corpus import Dialogue, Row, load_corpus
from qtod.corpora.leaks import safe_training_dialogues
from qtod.corpora.overlap import NOTHING, OverlapRetriever
from qtod.corpora.prompts import TOP_N, query_prompt, reply_prompt
from qtod.corpora.spelling import for_model
from qtod.corpora.swapping import value_swapper
from qtod.training.example import Example

# Farewells are a fifth of all turns and are learnt at once, so a pass keeps only this share of them.
_FAREWELL_SHARE = 0.4


def training_examples(folders: Iterable[str | Path], rng: Random, augment: bool = False) -> list[Example]:
    """One shuffled pass over the training splits. `augment` swaps names, addresses and codes for others."""
    corpora, examples = [load_corpus(folder) for folder in folders], []
    for corpus in corpora:
        annotator, dialogues = Annotator(corpus), safe_training_dialogues(corpus, corpora)
        for dialogue in dialogues:
            swap = value_swapper(dialogue, dialogues, rng) if augment else str
            for example in dialogue_examples(dialogue, annotator.annotate(dialogue), rng):
                examples.append(Example(swap(example.prompt), swap(example.target), example.source))
    rng.shuffle(examples)
    return examples


def dialogue_examples(
    dialogue: Dialogue, annotations: Sequence[Annotation], rng: Random, earlier_queries: Sequence[str] = ()
) -> Iterator[Example]:
    queries = list(earlier_queries)
    for turn in annotations:
        query, reply = turn.query, for_model(dialogue.utterances[turn.position])
        if reply and (query != NOTHING or rng.random() < _FAREWELL_SHARE):
            yield Example(query_prompt(dialogue, turn.position, queries), query, f"{dialogue.corpus}-query")
            rows = _training_rows(dialogue, turn, rng)
            yield Example(reply_prompt(dialogue, turn.position, query, rows), reply, f"{dialogue.corpus}-reply")
        queries.append(query)


def _training_rows(dialogue: Dialogue, turn: Annotation, rng: Random) -> list[Row]:
    """What the retriever finds, with the rows that the reply uses, lest the model learn to invent them."""
    if turn.query == NOTHING:
        return []
    # Used rows win ties, so where several rows fit equally the model learns to offer the first.
    rows = turn.used + [row for row in rng.sample(dialogue.rows, len(dialogue.rows)) if row not in turn.used]
    found = [rows[at] for at in OverlapRetriever(rows).rank(turn.query, TOP_N)]
    missed = [row for row in turn.used if row not in found]
    return sorted(missed + found, key=lambda row: row not in turn.used)[:TOP_N] if missed else found
