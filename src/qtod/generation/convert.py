"""Merge an adapter into a T5 and write it for CTranslate2, with NumPy alone.

This runs as a child process, so that the gigabytes it needs go back to the system.
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np

from qtod.errors import ModelError
from qtod.generation.tokenizer import PAD, Tokenizer
from qtod.generation.weights import (
    EMBEDDINGS,
    OUTPUT_LAYER,
    Architecture,
    Weights,
    merge_adapter,
    read_adapter,
    read_weights,
)


def convert(base: Path, out: Path, adapter: Path | None = None, *, quantization: str = "int8") -> None:
    architecture, weights, tokenizer = Architecture.read(base), read_weights(base), Tokenizer(base)
    if adapter:
        merge_adapter(read_adapter(adapter, weights), weights)
    tokens = tokenizer.names(range(len(weights[EMBEDDINGS])))
    try:
        spec = _specification(architecture, weights)
    except KeyError as error:
        raise ModelError(f"The model in {base} lacks the weight {error}") from error
    weights.clear()  # so that each matrix is freed as it is quantised
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = tokens[PAD]
    spec.config.layer_norm_epsilon = architecture.epsilon
    spec.validate()
    spec.optimize(quantization)
    spec.save(str(out))
    shutil.copyfile(base / "tokenizer.json", out / "tokenizer.json")


def _specification(architecture: Architecture, weights: Weights) -> Any:
    from ctranslate2.specs import Activation, TransformerSpec

    spec = TransformerSpec.from_config(
        (architecture.encoder_layers, architecture.decoder_layers),
        architecture.heads,
        pre_norm=True,
        activation=Activation.GELUTanh if architecture.gated else Activation.RELU,
        ffn_glu=architecture.gated,
        relative_attention_bias=True,
        rms_norm=True,
    )
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights[EMBEDDINGS]
    spec.decoder.projection.weight = weights[OUTPUT_LAYER] * np.float32(architecture.output_scale)
    for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = False
        stack.layer_norm.gamma = weights[f"{name}.final_layer_norm.weight"]
        position_bias = weights[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for index, layer in enumerate(stack.layer):
            block = f"{name}.block.{index}.layer"
            _fill_attention(layer.self_attention, weights, f"{block}.0", "SelfAttention", ("qkv", "o"))
            layer.self_attention.relative_attention_bias = position_bias
            layer.self_attention.relative_attention_max_distance = np.int32(architecture.max_distance)
            if name == "decoder":
                _fill_attention(layer.attention, weights, f"{block}.1", "EncDecAttention", ("q", "kv", "o"))
            _fill_feed_forward(layer.ffn, weights, f"{block}.{2 if name == 'decoder' else 1}", architecture.gated)
    return spec


def _fill_attention(spec: Any, weights: Weights, layer: str, kind: str, fused: tuple[str, ...]) -> None:
    spec.queries_scale = 1.0
    spec.layer_norm.gamma = weights[f"{layer}.layer_norm.weight"]
    for linear, letters in zip(spec.linear, fused, strict=True):
        linear.weight = np.concatenate([weights.pop(f"{layer}.{kind}.{letter}.weight") for letter in letters])


def _fill_feed_forward(spec: Any, weights: Weights, layer: str, gated: bool) -> None:
    spec.layer_norm.gamma = weights[f"{layer}.layer_norm.weight"]
    spec.linear_0.weight = weights[f"{layer}.DenseReluDense.{'wi_0' if gated else 'wi'}.weight"]
    if gated:
        spec.linear_0_noact.weight = weights[f"{layer}.DenseReluDense.wi_1.weight"]
    spec.linear_1.weight = weights[f"{layer}.DenseReluDense.wo.weight"]


if __name__ == "__main__":
    sys.modules["torch"] = None  # type: ignore[assignment]  # ctranslate2.specs would import it, and does without
    try:
        convert(*map(Path, sys.argv[1:]))
    except ModelError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(error.errno)
