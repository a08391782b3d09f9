"""Examples as tokens, in seeded batches of like length."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtod.generation.example import Example
from qtod.generation.tokenizer import MAX_PROMPT_TOKENS, PAD, Tokenizer

MAX_TARGET_TOKENS = 256
_POOL = 20_000  # examples sorted together: enough for little padding, few enough that batches differ between epochs


class Encoded(NamedTuple):
    prompt: NDArray[np.int32]
    target: NDArray[np.int32]


def encode(examples: Iterable[Example], tokenizer: Tokenizer) -> list[Encoded]:
    """Prompts are cut as the engine cuts them. An overlong target is left out, since half of it would mislead."""
    encoded = []
    for example in examples:
        target = tokenizer.encode(example.target)
        if len(target) <= MAX_TARGET_TOKENS:
            prompt = tokenizer.encode(example.prompt, MAX_PROMPT_TOKENS)
            encoded.append(Encoded(np.array(prompt, np.int32), np.array(target, np.int32)))
    return encoded


def group(examples: Iterable[Encoded], tokens: int) -> list[list[Encoded]]:
    """Batches of at most `tokens` once padded, or of one example."""
    batches: list[list[Encoded]] = []
    longest_target = longest_prompt = 0
    # Only very long targets are set apart: a batch of none but short ones would teach the model to stop early.
    for example in sorted(examples, key=lambda it: (max(len(it.target), 31).bit_length(), len(it.prompt))):
        longest_prompt = max(longest_prompt, len(example.prompt))
        longest_target = max(longest_target, len(example.target))
        if not batches or (longest_prompt + longest_target) * (len(batches[-1]) + 1) > tokens:
            batches.append([])
            longest_prompt, longest_target = len(example.prompt), len(example.target)
        batches[-1].append(example)
    return batches


def epoch(examples: Sequence[Encoded], tokens: int, seed: int, number: int) -> list[list[Encoded]]:
    random = np.random.default_rng([seed, number])
    pools = np.array_split(random.permutation(len(examples)), math.ceil(len(examples) / _POOL))
    batches = [batch for pool in pools for batch in group((examples[index] for index in pool), tokens)]
    return [batches[index] for index in random.permutation(len(batches))]


def endless(examples: Sequence[Encoded], tokens: int, seed: int) -> Iterator[list[Encoded]]:
    for number in count():
        yield from epoch(examples, tokens, seed, number)


def padded(rows: Sequence[NDArray[np.int32]]) -> NDArray[np.int64]:
    block = np.full((len(rows), max(map(len, rows))), PAD, np.int64)
    for line, row in zip(block, rows, strict=True):
        line[: len(row)] = row
    return block
