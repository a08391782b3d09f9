"""The choices of a training run. Importing this does not import PyTorch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from qtod.errors import SettingsError

Method = Literal["lora", "full"]
Precision = Literal["auto", "bfloat16", "float32", "int8"]


@dataclass(frozen=True)
class TrainingSettings:
    """A run ends at the first of `epochs`, `steps` and `minutes` that it reaches; with none, after one epoch."""

    start: str | Path = "base"
    """The shipped model, an adapter file, a trained folder, a transformers folder or a Hugging Face id."""
    method: Method = "lora"
    rank: int = 32
    """An adapter that is trained further keeps its own rank, if that is higher."""
    epochs: float | None = None
    steps: int | None = None
    minutes: float | None = None
    learning_rate: float = 5e-4
    warmup_steps: int = 50
    decay_share: float = 0.7
    """The last part of the run, over which the learning rate falls to zero."""
    weight_decay: float = 0.01
    batch_tokens: int = 1800
    """Prompt and target tokens in one process's batch, padding included."""
    precision: Precision = "auto"
    """"auto" is bfloat16 where the hardware has it. "int8" is for an adapter on a CPU, and needs a C++ compiler."""
    frozen_blocks: int = 0
    """Of an adapter: how many of the encoder's first blocks get no gradient, which shortens each step."""
    seed: int = 0
    report_steps: int = 50
    checkpoint_minutes: float = 5
    dev_minutes: float = 20
    """The dev loss is taken this often, and at the end."""

    def __post_init__(self) -> None:
        for name, kind in (("method", Method), ("precision", Precision)):
            if getattr(self, name) not in get_args(kind):
                raise SettingsError(f"{name} must be one of {', '.join(get_args(kind))}, not {getattr(self, name)!r}")
        for name in ("rank", "epochs", "steps", "minutes", "learning_rate", "batch_tokens", "report_steps"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise SettingsError(f"{name} must be above 0, not {value}")
        for name in ("warmup_steps", "weight_decay", "frozen_blocks", "seed", "checkpoint_minutes", "dev_minutes"):
            if not getattr(self, name) >= 0:
                raise SettingsError(f"{name} must be 0 or more, not {getattr(self, name)}")
        if self.method == "full" and (self.precision == "int8" or self.frozen_blocks):
            raise SettingsError("int8 precision and frozen blocks are for the lora method only")
        if not 0 < self.decay_share <= 1:
            raise SettingsError(f"decay_share must be above 0 and at most 1, not {self.decay_share}")

    def rate_at(self, step: int, share_done: float) -> float:
        """The learning rate after `step` steps. A short run's warm-up ends with its first fifth."""
        warmth = max((step + 1) / max(self.warmup_steps, 1), share_done * 5)
        return self.learning_rate * min(1.0, warmth, (1 - share_done) / self.decay_share)
