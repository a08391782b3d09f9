"""Training examples for both tasks, from the training splits."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from qtod.corpora.annotation import Annotator, Conversation, Turn, says
from qtod.corpora.corpus import Row, load_corpus
from qtod.corpora.leaks import safe_training_dialogues
from qtod.corpora.overlap import NOTHING, OverlapRetriever
from qtod.corpora.prompts import TOP_N, query_prompt, reply_prompt
from qtod.corpora.spelling import for_model
from qtod.corpora.swapping import value_swapper
from qtod.generation.example import Example

# Farewells are a fifth of all turns and are learnt at once, so a pass keeps only this share of them.
_FAREWELL_SHARE = 0.6


def training_examples(folders: Iterable[str | Path], rng: Random, augment: bool = False) -> list[Example]:
    """One shuffled pass over the training splits. `augment` swaps names, addresses and codes for others."""
    corpora, examples = [load_corpus(folder) for folder in folders], []
    for corpus in corpora:
        annotator, dialogues = Annotator(corpus), safe_training_dialogues(corpus, corpora)
        for dialogue in dialogues:
            swap = value_swapper(dialogue, dialogues, rng) if augment else str
            for example in conversation_examples(annotator.annotate(dialogue), rng):
                examples.append(Example(swap(example.prompt), swap(example.target), example.source))
    rng.shuffle(examples)
    return examples


def conversation_examples(conversation: Conversation, rng: Random) -> Iterator[Example]:
    """A query example and a reply example for each turn."""
    for number, turn in enumerate(conversation):
        if turn.reference and (turn.query != NOTHING or rng.random() < _FAREWELL_SHARE):
            earlier = [other.query for other in conversation[:number]]
            task = "repeat" if turn.query in (NOTHING, *earlier) else "query"
            yield Example(
                query_prompt(turn.dialogue, turn.position, earlier), turn.query, f"{turn.dialogue.corpus}-{task}"
            )
            yield _reply_example(turn, turn.query, _training_rows(turn, turn.query, rng))


def queryless_examples(conversation: Conversation, rng: Random) -> Iterator[Example]:
    """Reply examples for Q^I-TOD, which retrieves with the dialogue itself."""
    for turn in conversation:
        if turn.reference:
            yield _reply_example(turn, "", _training_rows(turn, turn.history_as_query, rng))


def _reply_example(turn: Turn, query: str, rows: list[Row]) -> Example:
    prompt = reply_prompt(turn.dialogue, turn.position, query, rows)
    cells = [cell for row in (*rows, turn.dialogue.shared) for cell in row.values()]
    says_nothing = query == NOTHING or (rows and not turn.used and not any(says(turn.reference, it) for it in cells))
    return Example(prompt, for_model(turn.reference), f"{turn.dialogue.corpus}-{'remark' if says_nothing else 'reply'}")


def _training_rows(turn: Turn, query: str, rng: Random) -> list[Row]:
    """What the retriever finds, with the rows that the reply uses, lest the model learn to invent them."""
    if query == NOTHING:
        return []
    # Used rows win ties, so where several rows fit equally the model learns to offer the first.
    table = turn.dialogue.rows
    rows = turn.used + [row for row in rng.sample(table, len(table)) if row not in turn.used]
    found = [rows[at] for at in OverlapRetriever(rows).rank(query, TOP_N)]
    missed = [row for row in turn.used if row not in found]
    return sorted(missed + found, key=lambda row: row not in turn.used)[:TOP_N] if missed else found
