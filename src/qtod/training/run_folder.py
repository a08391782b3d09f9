"""The folder that a run writes: its model, its record and, until it ends, its checkpoint."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import save_file

from qtod.errors import ModelError
from qtod.generation.card import CARD_FILE, Card
from qtod.generation.source import ADAPTER_FILE, Source
from qtod.training.full import FullModel
from qtod.training.lora import LoraModel
from qtod.training.settings import TrainingSettings

RECORD_FILE = "training.json"
CHECKPOINT_FILE = "checkpoint.pt"
_PARTIAL = ".partial"


@dataclass(frozen=True)
class Report:
    step: int
    examples: int
    minutes: float
    loss: float
    """The mean of the steps since the last report."""
    dev_loss: dict[str, float]
    """For each source, the mean over target tokens; empty where it was not taken."""

    def __str__(self) -> str:
        dev = "".join(f", dev {source}".rstrip() + f" {loss:.3f}" for source, loss in self.dev_loss.items())
        return f"step {self.step}, {self.minutes:.1f} min, {self.examples} examples, loss {self.loss:.3f}{dev}"


@dataclass
class State:
    """How far a run has come."""

    step: int = 0
    batches: int = 0
    examples: int = 0
    minutes: float = 0.0
    finished: bool = False
    reports: list[Report] = field(default_factory=list)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "State":
        return replace(cls(**stored), reports=[Report(**report) for report in stored["reports"]])


@dataclass(frozen=True)
class RunFolder:
    path: Path
    signature: str
    """Runs with one signature may resume each other."""
    settings: TrainingSettings

    def finished_state(self) -> State | None:
        """The state of this run if it has ended. A folder that holds anything else is refused, not overwritten."""
        try:
            if not self.path.exists() or all(file.name.endswith(_PARTIAL) for file in self.path.iterdir()):
                return None
            record = json.loads((self.path / RECORD_FILE).read_bytes())
            state = State.from_dict(record["state"])
            if not state.finished and not (self.path / CHECKPOINT_FILE).exists():
                return None  # a run that left nothing worth keeping
            same_length = all(
                record["settings"][it] == getattr(self.settings, it) for it in ("epochs", "steps", "minutes")
            )
            if record["signature"] == self.signature and (same_length or not state.finished):
                return state if state.finished else None
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{self.path} is neither an empty folder nor a training run: choose another") from error
        raise ModelError(f"{self.path} holds a run with other examples or settings: remove it or choose another folder")

    def resume(self, model: torch.nn.Module, optimiser: torch.optim.Optimizer) -> State:
        path = self.path / CHECKPOINT_FILE
        if not path.exists():
            return State()
        try:
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        except Exception as error:  # a damaged file fails in many ways
            raise ModelError(f"The checkpoint {path} is damaged: remove it to start the run again") from error
        model.load_state_dict(checkpoint["model"])
        optimiser.load_state_dict(checkpoint["optimiser"])
        return State.from_dict(checkpoint["state"])

    def save_checkpoint(self, model: torch.nn.Module, optimiser: torch.optim.Optimizer, state: State) -> None:
        checkpoint = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "state": asdict(state)}
        self._replace(CHECKPOINT_FILE, partial(torch.save, checkpoint))

    def save_model(self, model: LoraModel | FullModel, source: Source, base: Path) -> None:
        if isinstance(model, FullModel):
            weights_file, card = "model.safetensors", Card(source.prompts)
            for name in ("config.json", "tokenizer.json"):
                self._replace(name, partial(shutil.copyfile, base / name))
        else:
            commit = None if isinstance(source.base, Path) else base.name
            weights_file, card = ADAPTER_FILE, Card(source.prompts, str(source.base), commit)
        self._replace(CARD_FILE, lambda path: path.write_text(card.to_json(), encoding="utf-8"))
        self._replace(weights_file, partial(save_file, model.tensors(), metadata={"format": "pt"}))

    def save_record(self, state: State) -> None:
        record = {"signature": self.signature, "settings": asdict(self.settings), "state": asdict(state)}
        self._replace(RECORD_FILE, lambda path: path.write_text(json.dumps(record, indent=1, default=str)))
        if state.finished:
            (self.path / CHECKPOINT_FILE).unlink(missing_ok=True)

    def _replace(self, name: str, write: Callable[[Path], object]) -> None:
        """A kill leaves the old file or the new one, never a part."""
        unfinished = self.path / f"{name}{_PARTIAL}"
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            write(unfinished)
            with unfinished.open("r+b") as file:
                os.fsync(file.fileno())
            unfinished.replace(self.path / name)
        except (OSError, RuntimeError, SafetensorError) as error:
            raise ModelError(f"Cannot write {self.path / name}: {error}") from error
