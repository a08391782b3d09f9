"""What the rest of qtod asks of a model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

MAX_OUTPUT_TOKENS = 128


class Candidate(NamedTuple):
    text: str
    log_probability: float
    """Summed over the tokens, the end included, with no length penalty."""


class Engine(Protocol):
    """A text-to-text model. Any thread may call it."""

    @property
    def prompts(self) -> Mapping[str, str]:
        """The prefix that the model was trained with for each task, "query" and "reply"."""

    @property
    def identity(self) -> str:
        """A name that changes when the weights do."""

    def generate(
        self,
        prompts: Sequence[str],
        *,
        beam: int = 1,
        candidates: int = 1,
        max_tokens: int = MAX_OUTPUT_TOKENS,
    ) -> list[list[Candidate]]:
        """For each prompt, the best `candidates` of a beam at least that wide."""

    def complete(self, prompt: str, draft: str | None = None, max_tokens: int = MAX_OUTPUT_TOKENS) -> str:
        """The greedy output. A `draft` that guesses it right only makes it come sooner."""

    def score(self, prompt: str, targets: Sequence[str]) -> list[float]:
        """The log-probability of each target as the whole output."""
