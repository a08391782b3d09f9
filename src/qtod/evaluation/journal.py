"""Batched generation that writes each result down, so a run that was killed goes on where it stopped."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from qtod import progress
from qtod.errors import CacheError
from qtod.generation import Candidate, Engine

_BATCH = 64


class JournalledEngine:
    """No prompt is decoded twice by one model with one beam. Runs with any settings may share a journal."""

    def __init__(self, engine: Engine, journal: Path) -> None:
        self.identity = engine.identity
        self._engine, self._journal = engine, journal
        self._known: dict[str, list[Candidate]] = {}
        self._append("")
        for line in journal.read_bytes().splitlines():
            try:
                key, candidates = json.loads(line)
            except ValueError:  # the line that was being written at the kill
                continue
            self._known[key] = [Candidate(*candidate) for candidate in candidates]

    def generate(self, prompts: Sequence[str], beam: int, candidates: int, description: str) -> list[list[Candidate]]:
        keys = {prompt: self._key(prompt, beam, candidates) for prompt in prompts}
        missing = sorted((prompt for prompt, key in keys.items() if key not in self._known), key=len)
        with progress.task(description, len(missing)) as advance:
            for start in range(0, len(missing), _BATCH):
                batch = missing[start : start + _BATCH]
                outputs = self._engine.generate(batch, beam=beam, candidates=candidates)
                found = {keys[prompt]: output for prompt, output in zip(batch, outputs, strict=True)}
                self._append("".join(f"\n{json.dumps(entry)}" for entry in found.items()))
                self._known |= found
                advance(len(batch))
        return [self._known[keys[prompt]] for prompt in prompts]

    def _key(self, prompt: str, beam: int, candidates: int) -> str:
        return hashlib.sha256(json.dumps([self.identity, beam, candidates, prompt]).encode()).hexdigest()[:32]

    def _append(self, text: str) -> None:
        try:
            self._journal.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._journal.open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise CacheError(f"Cannot write the journal {self._journal}: {error.strerror}.") from error
