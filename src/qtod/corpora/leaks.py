"""MultiWOZ contains CamRest, so the training split of one holds dialogues that the other is tested on."""

import re
from itertools import pairwise

from qtod.corpora.corpus import Corpus, Dialogue

_OVERLAPPING = {"camrest": "mwoz", "mwoz": "camrest"}


def safe_training_dialogues(corpus: Corpus, trained_with: list[Corpus]) -> list[Dialogue]:
    """The training split, less each dialogue that shares over half its word pairs with a held-out one of its twin."""
    twin = _twin(corpus, trained_with)
    if twin is None:
        return corpus.split("train")
    held_out = [_word_pairs(dialogue) for split in ("dev", "test") if twin.has(split) for dialogue in twin.split(split)]

    def leaks(own: set[tuple[str, str]]) -> bool:
        return any(3 * len(own & other) > len(own) + len(other) for other in held_out)

    return [dialogue for dialogue in corpus.split("train") if not leaks(_word_pairs(dialogue))]


def _twin(corpus: Corpus, trained_with: list[Corpus]) -> Corpus | None:
    """The other corpus counts even when it only lies beside this one: the model may yet be scored on it."""
    name = _OVERLAPPING.get(corpus.name)
    if name is None:
        return None
    candidates = [*trained_with, Corpus(corpus.folder.resolve().parent / name)]
    return next((other for other in candidates if other.name == name and other.has("test")), None)


def _word_pairs(dialogue: Dialogue) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"[a-z]{2,}", " ".join(dialogue.utterances))))
