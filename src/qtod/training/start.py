"""The model that a run starts from."""

import os
import shutil
from pathlib import Path

import numpy as np
import torch

from qtod.errors import SettingsError
from qtod.generation.tokenizer import Tokenizer
from qtod.generation.weights import (
    EMBEDDINGS,
    OUTPUT_LAYER,
    Architecture,
    Factors,
    Weights,
    merge_adapter,
    read_adapter,
    read_weights,
)
from qtod.training.full import FullModel
from qtod.training.lora import LoraModel
from qtod.training.settings import Precision, TrainingSettings

_WORDS_IN_A_SLOT = 4


def starting_model(
    base: Path, adapter: Path | None, settings: TrainingSettings, device: torch.device, *, with_slots: bool
) -> LoraModel | FullModel:
    if settings.precision == "int8" and (lacking := int8_obstacle(device)):
        raise SettingsError(f"int8 precision needs {lacking}: choose auto")
    architecture, weights, tokenizer = Architecture.read(base), read_weights(base), Tokenizer(base)
    earlier = read_adapter(adapter, weights) if adapter else {}
    if with_slots and OUTPUT_LAYER not in earlier and _slots_look_alike(weights, tokenizer):
        earlier |= _distinct_slots(weights, tokenizer, settings.seed)
    dtype = _dtype(settings.precision, device)
    if settings.method == "full":
        merge_adapter(earlier, weights)
        return FullModel(architecture, {name: torch.from_numpy(it).to(device) for name, it in weights.items()}, dtype)
    torch.manual_seed(settings.seed)
    return LoraModel(
        architecture,
        {name: torch.from_numpy(weights.pop(name)).to(device, dtype) for name in list(weights)},
        {name: (torch.from_numpy(a), torch.from_numpy(b)) for name, (a, b) in earlier.items()},
        settings.rank,
        min(tokenizer.slot_ids) if with_slots else None,
        int8=settings.precision == "int8",
        frozen_blocks=settings.frozen_blocks,
    )


def _slots_look_alike(weights: Weights, tokenizer: Tokenizer) -> bool:
    """Flan-T5's pre-training used under 30 slots, and left the output rows of the rest all but equal."""
    rows = weights[OUTPUT_LAYER][sorted(tokenizer.slot_ids)]
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return bool(np.median(rows @ rows.T) > 0.95)


def _distinct_slots(weights: Weights, tokenizer: Tokenizer, seed: int) -> Factors:
    """A change that makes each slot a blend of a few rare words, which the model already knows how to copy."""
    slots, first = sorted(tokenizer.slot_ids), min(tokenizer.slot_ids)
    names = tokenizer.names(range(first))
    words = [number for number in range(first // 4, first) if names[number][0] == "▁" and names[number][1:].istitle()]
    blends = np.random.default_rng(seed).choice(words, (len(slots), _WORDS_IN_A_SLOT), replace=False)
    factors = {}
    for name in (EMBEDDINGS, OUTPUT_LAYER):
        table = weights[name]
        centre = table[words].mean(0)
        change = np.zeros_like(table[first:])
        change[np.array(slots) - first] = (
            centre + (table[blends] - centre).sum(1) / _WORDS_IN_A_SLOT**0.5 - table[slots]
        )
        factors[name] = change, np.eye(len(change), dtype=np.float32)
    return factors


def int8_obstacle(device: torch.device) -> str:
    """What this machine lacks for int8 precision, or ""."""
    if device.type != "cpu" or not torch.cpu._is_vnni_supported():
        return "a CPU with AVX-512 VNNI, and no GPU"
    return "" if any(map(shutil.which, (os.environ.get("CXX", "g++"), "clang++", "cl"))) else "a C++ compiler"


def _dtype(precision: Precision, device: torch.device) -> torch.dtype:
    if precision in ("bfloat16", "float32"):
        return torch.bfloat16 if precision == "bfloat16" else torch.float32
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
