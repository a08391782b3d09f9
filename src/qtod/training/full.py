"""A T5 with every weight trained."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from qtod.generation.weights import EMBEDDINGS, OUTPUT_LAYER, Architecture
from qtod.training.t5 import T5, Layer, fused_layers


class FullModel(nn.Module):
    """The weights stay in float32, and each step computes in `dtype`."""

    def __init__(self, architecture: Architecture, weights: dict[str, Tensor], dtype: torch.dtype) -> None:
        super().__init__()
        self._architecture, self._dtype = architecture, dtype
        self._linear = {name: parts for group in fused_layers(architecture) for name, parts in group.items()}
        used = {EMBEDDINGS, OUTPUT_LAYER, *(name for parts in self._linear.values() for name in parts)}
        if torch.equal(weights[OUTPUT_LAYER], weights[EMBEDDINGS]):
            used.remove(OUTPUT_LAYER)  # the original T5 ties them
        small = ("layer_norm.weight", "SelfAttention.relative_attention_bias.weight")
        self._names = sorted(name for name in weights if name in used or name.endswith(small))
        self.weights = nn.ParameterList(weights[name] for name in self._names)

    def forward(self, prompt: Tensor, target: Tensor) -> Tensor:
        weights = {name: weight.to(self._dtype) for name, weight in zip(self._names, self.weights, strict=True)}
        layers: dict[str, Layer] = {
            name: partial(functional.linear, weight=torch.cat([weights[part] for part in parts]))
            for name, parts in self._linear.items()
        }
        layers[EMBEDDINGS] = partial(functional.embedding, weight=weights[EMBEDDINGS])
        layers[OUTPUT_LAYER] = partial(functional.linear, weight=weights.get(OUTPUT_LAYER, weights[EMBEDDINGS]))
        return T5(self._architecture, layers, weights).loss(prompt, target)

    def tensors(self) -> dict[str, Tensor]:
        return {name: weight.detach().cpu() for name, weight in zip(self._names, self.weights, strict=True)}
