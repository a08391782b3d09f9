"""T5's loss, written out so that a step is little more than its matrix products. It has no dropout."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from qtod.generation.tokenizer import PAD
from qtod.generation.weights import EMBEDDINGS, OUTPUT_LAYER, Architecture

Layer = Callable[[Tensor], Tensor]

_HIDDEN = -1e9  # added to the attention score of a position that must not be seen


@dataclass(frozen=True)
class T5:
    architecture: Architecture
    layers: Mapping[str, Layer]
    """The embeddings, the output layer and each linear map; see `fused_layers` for the names."""
    small: Mapping[str, Tensor]
    """The weights of the norms and the position biases."""

    def loss(self, prompt: Tensor, target: Tensor) -> Tensor:
        """The mean over the target's tokens."""
        embed = self.layers[EMBEDDINGS]
        embedded = embed(prompt)
        padding = (prompt == PAD)[:, None, None].to(embedded.dtype) * _HIDDEN
        memory = self._encode(embedded, padding)
        states = self._decode(embed(functional.pad(target[:, :-1], (1, 0), value=PAD)), memory, padding)
        real = target != PAD
        logits = self.layers[OUTPUT_LAYER](states[real] * self.architecture.output_scale)
        return functional.cross_entropy(logits.float(), target[real])

    def _encode(self, x: Tensor, padding: Tensor) -> Tensor:
        bias = self._position_bias("encoder", x.shape[1]) + padding
        for block in range(self.architecture.encoder_layers):
            x = x + self._self_attention(f"encoder.block.{block}.layer.0.", x, bias)
            x = x + self._feed_forward(f"encoder.block.{block}.layer.1.", x)
        return self._norm("encoder.final_", x)

    def _decode(self, x: Tensor, memory: Tensor, padding: Tensor) -> Tensor:
        bias = self._position_bias("decoder", x.shape[1])
        bias = bias + torch.full_like(bias, _HIDDEN).triu(1)
        for block in range(self.architecture.decoder_layers):
            x = x + self._self_attention(f"decoder.block.{block}.layer.0.", x, bias)
            x = x + self._cross_attention(f"decoder.block.{block}.layer.1.", x, memory, padding)
            x = x + self._feed_forward(f"decoder.block.{block}.layer.2.", x)
        return self._norm("decoder.final_", x)

    def _self_attention(self, at: str, x: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.layers[f"{at}SelfAttention.q"](self._norm(at, x)).chunk(3, -1)
        return self.layers[f"{at}SelfAttention.o"](self._attend(query, key, value, bias))

    def _cross_attention(self, at: str, x: Tensor, memory: Tensor, padding: Tensor) -> Tensor:
        query = self.layers[f"{at}EncDecAttention.q"](self._norm(at, x))
        key, value = self.layers[f"{at}EncDecAttention.k"](memory).chunk(2, -1)
        return self.layers[f"{at}EncDecAttention.o"](self._attend(query, key, value, padding))

    def _feed_forward(self, at: str, x: Tensor) -> Tensor:
        if self.architecture.gated:
            gate, value = self.layers[f"{at}DenseReluDense.wi_0"](self._norm(at, x)).chunk(2, -1)
            hidden = functional.gelu(gate, approximate="tanh") * value
        else:
            hidden = self.layers[f"{at}DenseReluDense.wi"](self._norm(at, x)).relu()
        return self.layers[f"{at}DenseReluDense.wo"](hidden)

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (
            torch.unflatten(x, -1, (self.architecture.heads, -1)).transpose(1, 2) for x in (query, key, value)
        )
        return ((query @ key.mT + bias).softmax(-1) @ value).transpose(1, 2).flatten(2)

    def _norm(self, at: str, x: Tensor) -> Tensor:
        return functional.rms_norm(x, x.shape[-1:], self.small[f"{at}layer_norm.weight"], self.architecture.epsilon)

    def _position_bias(self, stack: str, length: int) -> Tensor:
        """Near distances have a bucket each, and far ones share buckets that widen geometrically."""
        table = self.small[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        positions = torch.arange(length, device=table.device)
        offset = positions[None] - positions[:, None]
        both_ways = stack == "encoder"
        buckets, distance = (len(table) // 2, offset.abs()) if both_ways else (len(table), (-offset).clamp(min=0))
        near = buckets // 2
        reach = torch.log(distance.clamp(min=1) / near) / math.log(self.architecture.max_distance / near)
        bucket = torch.where(
            distance < near, distance, (near + (reach * (buckets - near)).long()).clamp(max=buckets - 1)
        )
        if both_ways:
            bucket = bucket + buckets * (offset > 0)
        return functional.embedding(bucket, table).permute(2, 0, 1).contiguous()[None]


def fused_layers(architecture: Architecture) -> list[dict[str, list[str]]]:
    """The weights of each linear map, grouped by shape.

    Matrices that share an input are one map, which is named after the first of them.
    """
    encoder = [f"encoder.block.{block}.layer" for block in range(architecture.encoder_layers)]
    decoder = [f"decoder.block.{block}.layer" for block in range(architecture.decoder_layers)]
    own = [f"{block}.0.SelfAttention" for block in encoder + decoder]
    cross = [f"{block}.1.EncDecAttention" for block in decoder]
    dense = [f"{block}.1.DenseReluDense" for block in encoder] + [f"{block}.2.DenseReluDense" for block in decoder]
    groups = [
        (own, ["q", "k", "v"]),
        (cross, ["q"]),
        (cross, ["k", "v"]),
        (own + cross, ["o"]),
        (dense, ["wi_0", "wi_1"] if architecture.gated else ["wi"]),
        (dense, ["wo"]),
    ]
    return [
        {f"{at}.{parts[0]}": [f"{at}.{part}.weight" for part in parts] for at in places} for places, parts in groups
    ]
