"""A T5's shape and weights as NumPy arrays, for the converter and the trainer."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors
from numpy.typing import NDArray

from qtod.errors import ModelError
from qtod.generation.source import weight_files

Weights = dict[str, NDArray[np.float32]]
Factors = dict[str, tuple[NDArray[np.float32], NDArray[np.float32]]]

EMBEDDINGS, OUTPUT_LAYER = "shared.weight", "lm_head.weight"
_EMBEDDING_COPIES = ("encoder.embed_tokens.weight", "decoder.embed_tokens.weight")


@dataclass(frozen=True)
class Architecture:
    encoder_layers: int
    decoder_layers: int
    heads: int
    gated: bool
    """Flan-T5 has a gated GELU where the original T5 has a ReLU."""
    output_scale: float
    """The original T5 shrinks the decoder's output, because its output layer is its embeddings."""
    max_distance: int
    epsilon: float

    @classmethod
    def read(cls, folder: Path) -> "Architecture":
        try:
            config = json.loads((folder / "config.json").read_bytes())
            feed_forward = config.get("feed_forward_proj", "relu")
            if config.get("model_type") != "t5" or feed_forward not in ("relu", "gated-gelu"):
                raise ModelError(f"The model in {folder} is not a T5 or a Flan-T5")
            # transformers 5 calls every T5 tied, and keeps the truth in scale_decoder_outputs.
            scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
            return cls(
                encoder_layers=config["num_layers"],
                decoder_layers=config.get("num_decoder_layers") or config["num_layers"],
                heads=config["num_heads"],
                gated=feed_forward == "gated-gelu",
                output_scale=config["d_model"] ** -0.5 if scaled else 1.0,
                max_distance=config.get("relative_attention_max_distance", 128),
                epsilon=config.get("layer_norm_epsilon", 1e-6),
            )
        except (OSError, ValueError, KeyError, AttributeError) as error:
            raise ModelError(f"Cannot read {folder / 'config.json'}: {error!r}") from error


def read_weights(folder: Path) -> Weights:
    """The weights by their names in transformers, always with an output layer that is an array of its own."""
    weights = {name: value for file in weight_files(folder) for name, value in read_tensors(file).items()}
    for name in _EMBEDDING_COPIES:
        if name in weights:
            weights.setdefault(EMBEDDINGS, weights.pop(name))
    if EMBEDDINGS not in weights:
        raise ModelError(f"The weights in {folder} are not those of a T5")
    if OUTPUT_LAYER not in weights:
        weights[OUTPUT_LAYER] = weights[EMBEDDINGS].copy()
    return weights


def read_adapter(path: Path, weights: Weights) -> Factors:
    """The factors `(a, b)` for each weight that the adapter changes, checked against `weights`."""
    tensors = read_tensors(path)
    factors = {}
    for name in sorted({key.rpartition(".")[0] for key in tensors}):
        a, b, weight = tensors.get(f"{name}.a"), tensors.get(f"{name}.b"), weights.get(name)
        if a is None or b is None or not a.ndim == b.ndim == 2:
            raise ModelError(f"{path} is not a qtod adapter, which holds pairs of matrices NAME.a and NAME.b")
        if weight is None or a.shape != (b.shape[1], weight.shape[-1]) or len(b) > len(weight):
            raise ModelError(f"The adapter {path} was made for another base model: its {name} does not fit")
        factors[name] = a, b
    return factors


def merge_adapter(factors: Factors, weights: Weights) -> None:
    """Add `b @ a` to each weight. A product with fewer rows changes the last rows, which is where the slots are."""
    for name, (a, b) in factors.items():
        weights[name][-len(b) :] += b @ a


def read_tensors(path: Path) -> Weights:
    try:
        stored = safetensors.deserialize(path.read_bytes())  # type: ignore[no-untyped-call]
        return {name: _as_float32(view["data"], view["dtype"]).reshape(view["shape"]) for name, view in stored}
    except (OSError, KeyError, safetensors.SafetensorError) as error:
        raise ModelError(f"Cannot read the weights in {path}: {error}") from error


def _as_float32(data: bytearray, kind: str) -> NDArray[np.float32]:
    if kind == "BF16":  # NumPy lacks this type, which is the upper half of a float32
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
    return np.frombuffer(data, {"F32": "<f4", "F16": "<f2"}[kind]).astype(np.float32, copy=False)
