"""T5's loss, written out so that a step is little more than its matrix products. It has no dropout."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial

import torch
from torch import Tensor
from torch.nn import functional

from qtod.generation.tokenizer import PAD
from qtod.generation.weights import EMBEDDINGS, OUTPUT_LAYER, Architecture

Layer = Callable[[Tensor], Tensor]

_HIDDEN = -1e9  # added to the attention score of a position that must not be seen
_MOST_VARIANTS = 64  # of one compiled step: each kind of layer, with and without gradients


class _Packing:
    """Padding goes through attention alone. Every other step sees one row for each real token."""

    def __init__(self, ids: Tensor) -> None:
        self.shape = ids.shape
        self._real = (ids != PAD).flatten().nonzero()[:, 0]

    def packed(self, x: Tensor) -> Tensor:
        return x.flatten(0, 1).index_select(0, self._real)

    def padded(self, x: Tensor) -> Tensor:
        rows = x.new_zeros(self.shape.numel(), x.shape[1]).index_copy_(0, self._real, x)
        return rows.view(*self.shape, -1)


@dataclass(frozen=True)
class T5:
    architecture: Architecture
    layers: Mapping[str, Layer]
    """The embeddings, the output layer and each linear map; see `fused_layers` for the names."""
    small: Mapping[str, Tensor]
    """The weights of the norms and the position biases."""
    compiled: bool = False
    """Whether PyTorch compiles the steps between the matrix products, which needs a C++ compiler."""
    frozen_blocks: int = 0
    """The backward pass stops above this many of the encoder's first blocks."""

    def loss(self, prompt: Tensor, target: Tensor) -> Tensor:
        """The mean over the target's tokens."""
        embed, prompts, targets = self.layers[EMBEDDINGS], _Packing(prompt), _Packing(target)
        embedded = embed(prompts.packed(prompt))
        padding = (prompt == PAD)[:, None, None].to(embedded.dtype) * _HIDDEN
        memory = self._encode(embedded, prompts, padding)
        shifted = embed(targets.packed(functional.pad(target[:, :-1], (1, 0), value=PAD)))
        states = self._decode(shifted, targets, memory, prompts, padding)
        logits = self.layers[OUTPUT_LAYER](states * self.architecture.output_scale)
        return self._run(_cross_entropy, logits, targets.packed(target))

    def _encode(self, x: Tensor, prompts: _Packing, padding: Tensor) -> Tensor:
        bias = self._position_bias("encoder", prompts.shape[1]) + padding
        for block in range(self.architecture.encoder_layers):
            with torch.set_grad_enabled(torch.is_grad_enabled() and block >= self.frozen_blocks):
                x = x + self._self_attention(f"encoder.block.{block}.layer.0.", x, prompts, bias)
                x = x + self._feed_forward(f"encoder.block.{block}.layer.1.", x)
        return self._norm("encoder.final_")(x)

    def _decode(self, x: Tensor, targets: _Packing, memory: Tensor, prompts: _Packing, padding: Tensor) -> Tensor:
        bias = self._position_bias("decoder", targets.shape[1])
        bias = bias + torch.full_like(bias, _HIDDEN).triu(1)
        for block in range(self.architecture.decoder_layers):
            x = x + self._self_attention(f"decoder.block.{block}.layer.0.", x, targets, bias)
            x = x + self._cross_attention(f"decoder.block.{block}.layer.1.", x, targets, memory, prompts, padding)
            x = x + self._feed_forward(f"decoder.block.{block}.layer.2.", x)
        return self._norm("decoder.final_")(x)

    def _self_attention(self, at: str, x: Tensor, packing: _Packing, bias: Tensor) -> Tensor:
        fused = self._run(_chain, x, self._norm(at), self.layers[f"{at}SelfAttention.q"])
        query, key, value = packing.padded(fused).chunk(3, -1)
        attended = packing.packed(self._attend(query, key, value, bias))
        return self._run(_chain, attended, self.layers[f"{at}SelfAttention.o"])

    def _cross_attention(
        self, at: str, x: Tensor, targets: _Packing, memory: Tensor, prompts: _Packing, padding: Tensor
    ) -> Tensor:
        query = targets.padded(self._run(_chain, x, self._norm(at), self.layers[f"{at}EncDecAttention.q"]))
        key, value = prompts.padded(self._run(_chain, memory, self.layers[f"{at}EncDecAttention.k"])).chunk(2, -1)
        attended = targets.packed(self._attend(query, key, value, padding))
        return self._run(_chain, attended, self.layers[f"{at}EncDecAttention.o"])

    def _feed_forward(self, at: str, x: Tensor) -> Tensor:
        name, activation = ("wi_0", _gated_gelu) if self.architecture.gated else ("wi", torch.relu)
        inner, outer = self.layers[f"{at}DenseReluDense.{name}"], self.layers[f"{at}DenseReluDense.wo"]
        return self._run(_chain, x, self._norm(at), inner, activation, outer)

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (
            torch.unflatten(x, -1, (self.architecture.heads, -1)).transpose(1, 2) for x in (query, key, value)
        )
        return ((query @ key.mT + bias).softmax(-1) @ value).transpose(1, 2).flatten(2)

    def _norm(self, at: str) -> Layer:
        return partial(_rms_norm, self.small[f"{at}layer_norm.weight"], self.architecture.epsilon)

    def _run(self, step: Callable[..., Tensor], *arguments: Tensor | Layer) -> Tensor:
        if not self.compiled:
            return step(*arguments)
        for tokens in (argument for argument in arguments if isinstance(argument, Tensor)):
            torch._dynamo.maybe_mark_dynamic(tokens, 0)  # or each step would be compiled twice
        return _compiled(step)(*arguments)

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


@cache
def _compiled(step: Callable[..., Tensor]) -> Callable[..., Tensor]:
    torch._dynamo.config.cache_size_limit = max(torch._dynamo.config.cache_size_limit, _MOST_VARIANTS)
    return torch.compile(step, fullgraph=True, dynamic=False)


def _chain(x: Tensor, *layers: Layer) -> Tensor:
    for layer in layers:
        x = layer(x)
    return x


def _rms_norm(weight: Tensor, epsilon: float, x: Tensor) -> Tensor:
    return functional.rms_norm(x, x.shape[-1:], weight, epsilon)


def _gated_gelu(x: Tensor) -> Tensor:
    gate, value = x.chunk(2, -1)
    return functional.gelu(gate, approximate="tanh") * value


def _cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    return functional.cross_entropy(logits.float(), target)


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
