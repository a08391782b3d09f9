"""The paper's way to run the model, as a reference: transformers, float32, a beam of 4."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from safetensors.torch import load_file

from qtod.generation import Candidate
from qtod.generation.cores import thread_count
from qtod.generation.engine import MAX_OUTPUT_TOKENS
from qtod.generation.source import find_source
from qtod.generation.tokenizer import MAX_PROMPT_TOKENS, Tokenizer

BEAM = 4


class PyTorchEngine:
    """An `Engine` that decodes one way, whatever it is asked for."""

    def __init__(self, model: str) -> None:
        torch.set_num_threads(thread_count())
        transformers.logging.disable_progress_bar()
        source = find_source(model)
        folder = source.fetch_base()
        self.prompts, self.identity, self._tokenizer = source.prompts, source.name, Tokenizer(folder)
        self._model = transformers.T5ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32).eval()
        factors = load_file(source.adapter) if source.adapter else {}
        for name in {key.rpartition(".")[0] for key in factors}:
            change = factors[f"{name}.b"].float() @ factors[f"{name}.a"].float()
            self._model.get_parameter(name).data[-len(change) :] += change

    def generate(
        self, prompts: Sequence[str], *, candidates: int = 1, max_tokens: int = MAX_OUTPUT_TOKENS, **_: Any
    ) -> list[list[Candidate]]:
        return [self._search(prompt, candidates, max_tokens) for prompt in prompts]

    def complete(self, prompt: str, draft: str | None = None, max_tokens: int = MAX_OUTPUT_TOKENS) -> str:
        return self._search(prompt, 1, max_tokens)[0].text

    @torch.no_grad()
    def score(self, prompt: str, targets: Sequence[str]) -> list[float]:
        source = torch.tensor([self._tokenizer.encode(prompt, MAX_PROMPT_TOKENS)])
        labels = [torch.tensor([self._tokenizer.encode(target)]) for target in targets]
        return [-self._model(source, labels=each).loss.item() * each.numel() for each in labels]

    def _search(self, prompt: str, candidates: int, max_tokens: int) -> list[Candidate]:
        found: Any = self._model.generate(
            torch.tensor([self._tokenizer.encode(prompt, MAX_PROMPT_TOKENS)]),
            num_beams=max(BEAM, candidates),
            num_return_sequences=candidates,
            max_new_tokens=max_tokens,
            return_dict_in_generate=True,
            output_scores=True,
        )
        return [
            Candidate(self._tokenizer.decode(ids), score * sum(map(bool, ids)))  # a score is a mean, and padding is 0
            for ids, score in zip(found.sequences.tolist(), found.sequences_scores.tolist(), strict=True)
        ]
