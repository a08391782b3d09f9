"""The engine that runs a converted T5 in this process, with CTranslate2."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from qtod.errors import ModelError
from qtod.generation.batching import Batcher
from qtod.generation.card import Card
from qtod.generation.cores import share_cores, thread_count
from qtod.generation.engine import MAX_OUTPUT_TOKENS, Candidate
from qtod.generation.tokenizer import MAX_PROMPT_TOKENS, Tokenizer

Tokens = list[str]

_BATCH_TOKENS = 3_000  # of prompts; larger batches are slower on a CPU
_BEAM_TOKENS = 12_000  # of prompts, times the beam; it bounds the memory of a call
_MAJORITY = math.log(0.5)


class LocalEngine:
    """See `Engine` for what each method promises."""

    def __init__(self, folder: Path) -> None:
        share_cores()
        import ctranslate2

        card = Card.read(folder)
        self.prompts = card.prompts
        self.identity = card.identity or folder.name
        self._tokenizer = Tokenizer(folder)
        # On a GPU plain "int8" may compute in float16, in which T5 overflows.
        options = {"device": "auto", "compute_type": "int8_float32", "intra_threads": thread_count()}
        try:
            # Loading leaves OpenMP threads behind until its thread ends. While they live there are more threads than
            # cores, so OpenMP sleeps between operations and decoding takes nearly twice as long.
            with ThreadPoolExecutor(1) as loader:
                self._model = loader.submit(ctranslate2.Translator, str(folder), **options).result()
        except (RuntimeError, ValueError, MemoryError) as error:
            raise ModelError(f"Cannot load the model in {folder}: {error}") from error
        self._verify = Batcher(self._token_log_probabilities)
        self._decode = Batcher(self._decode_greedily)

    def generate(
        self,
        prompts: Sequence[str],
        *,
        beam: int = 1,
        candidates: int = 1,
        max_tokens: int = MAX_OUTPUT_TOKENS,
    ) -> list[list[Candidate]]:
        if min(beam, candidates, max_tokens) < 1:
            raise ModelError("The beam, the number of candidates and the output's length must each be at least 1")
        if len(prompts) == beam == candidates == 1:
            return [[self._decode((self._prompt_tokens(prompts[0]), max_tokens))]]
        sources = [self._prompt_tokens(prompt) for prompt in prompts]
        results = self._translate(sources, max_tokens, max(beam, candidates), candidates)
        return [self._candidates(result, max_tokens) for result in results]

    def complete(self, prompt: str, draft: str | None = None, max_tokens: int = MAX_OUTPUT_TOKENS) -> str:
        source = self._prompt_tokens(prompt)
        if draft is not None:
            target = self._target_tokens(draft)
            # A token that has most of the probability is the one that greedy decoding picks.
            if len(target) <= max_tokens and min(self._verify((source, target))) > _MAJORITY:
                return self._text(target)
        # Continuing from the proven part of a draft would save nothing: CTranslate2 steps through a prefix token by
        # token, and its one-pass way (return_alternatives) changes T5's output.
        return self._decode((source, max_tokens)).text

    def score(self, prompt: str, targets: Sequence[str]) -> list[float]:
        source = self._prompt_tokens(prompt)
        pairs = [(source, self._target_tokens(target)) for target in targets]
        return [sum(tokens) for tokens in self._token_log_probabilities(pairs)]

    def _token_log_probabilities(self, pairs: list[tuple[Tokens, Tokens]]) -> list[list[float]]:
        results = self._model.score_batch(
            [source for source, _ in pairs],
            [target for _, target in pairs],
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            max_input_length=0,
        )
        return [result.log_probs for result in results]

    def _decode_greedily(self, requests: list[tuple[Tokens, int]]) -> list[Candidate]:
        sources, limits = zip(*requests, strict=True)
        results = self._translate(list(sources), max(limits), beam=1, candidates=1)
        return [self._candidates(result, limit)[0] for result, limit in zip(results, limits, strict=True)]

    def _candidates(self, result: Any, max_tokens: int) -> list[Candidate]:
        # CTranslate2 ranks by the mean over tokens, and gives that as the score.
        return [
            Candidate(self._text(tokens[:max_tokens]), score * len(tokens))
            for tokens, score in zip(result.hypotheses, result.scores, strict=True)
        ]

    def _translate(self, sources: list[Tokens], max_tokens: int, beam: int, candidates: int) -> Any:
        return self._model.translate_batch(
            sources,
            beam_size=beam,
            num_hypotheses=candidates,
            max_batch_size=max(1, min(_BATCH_TOKENS, _BEAM_TOKENS // beam)),
            batch_type="tokens",
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=max_tokens,
            return_end_token=True,
            return_scores=True,
        )

    def _prompt_tokens(self, prompt: str) -> Tokens:
        return self._tokenizer.names(self._tokenizer.encode(prompt, MAX_PROMPT_TOKENS))

    def _target_tokens(self, target: str) -> Tokens:
        """CTranslate2 adds the end token to a target itself."""
        return self._tokenizer.names(self._tokenizer.encode(target)[:-1])

    def _text(self, tokens: Tokens) -> str:
        return self._tokenizer.decode(self._tokenizer.ids(tokens))
