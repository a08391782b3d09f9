"""A T5 whose weights are frozen, with a low-rank change to each matrix that is trained."""

import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from qtod.generation.weights import EMBEDDINGS, OUTPUT_LAYER, Architecture
from qtod.training.products import Merged, compiled_quantiser
from qtod.training.t5 import T5, fused_layers

Factors = Mapping[str, tuple[Tensor, Tensor]]


class LoraModel(nn.Module):
    def __init__(
        self,
        architecture: Architecture,
        weights: dict[str, Tensor],
        earlier: Factors,
        rank: int,
        first_slot: int | None,
        *,
        int8: bool = False,
        frozen_blocks: int = 0,
    ) -> None:
        """`weights` are used up. The vocabulary's rows from `first_slot` on are trained whole."""
        super().__init__()
        self._architecture, self._int8, self._frozen_blocks = architecture, int8, frozen_blocks
        tables = (EMBEDDINGS, OUTPUT_LAYER)
        rank = max([rank, *(len(a) for name, (a, _) in earlier.items() if name not in tables)])
        self._groups = [_Group(weights, layers, earlier, rank) for layers in fused_layers(architecture)]
        self._tables = {name: _Table(weights.pop(name), earlier.get(name), first_slot) for name in tables}
        self._small = weights
        self.parts = nn.ModuleList([*self._groups, *self._tables.values()])

    def forward(self, prompt: Tensor, target: Tensor) -> Tensor:
        layers = {name: layer for group in self._groups for name, layer in group.layers(self._int8).items()}
        layers |= {EMBEDDINGS: self._tables[EMBEDDINGS].look_up, OUTPUT_LAYER: self._tables[OUTPUT_LAYER].project}
        return T5(self._architecture, layers, self._small, self._int8, self._frozen_blocks).loss(prompt, target)

    def tensors(self) -> dict[str, Tensor]:
        """The adapter: the weight NAME changes by `NAME.b @ NAME.a`."""
        factors = {name: pair for group in self._groups for name, pair in group.factors().items()}
        factors |= {name: table.factors() for name, table in self._tables.items() if len(table.change)}
        return {
            f"{name}.{letter}": factor.detach().to("cpu", torch.float16, copy=True)
            for name, pair in factors.items()
            for letter, factor in zip("ab", pair, strict=True)
        }


class _Group(nn.Module):
    """Matrices of one shape. They are merged with their changes once a step, in one batched product."""

    def __init__(self, weights: dict[str, Tensor], layers: dict[str, list[str]], earlier: Factors, rank: int) -> None:
        super().__init__()
        self._layer_names = list(layers)
        self._names = [name for parts in layers.values() for name in parts]
        self._base = torch.stack([weights.pop(name) for name in self._names])
        count, rows, columns = self._base.shape
        # T5's query weights are about ten times smaller than the rest, so they should move less.
        scale = torch.tensor([1.0 if name.endswith(".q.weight") else 4.0 for name in self._names])[:, None, None]
        a, b = (torch.rand(count, rank, columns) * 2 - 1) / math.sqrt(columns), torch.zeros(count, rows, rank)
        for index, name in enumerate(self._names):
            if name in earlier:
                old_a, old_b = earlier[name]
                a[index, : len(old_a)], b[index, -len(old_b) :, : len(old_a)] = old_a, old_b
        device = self._base.device
        self._scale, self.a, self.b = scale.to(device), nn.Parameter(a.to(device)), nn.Parameter((b / scale).to(device))

    def layers(self, int8: bool) -> dict[str, Any]:
        a, b = self.a.to(self._base.dtype), (self.b * self._scale).to(self._base.dtype)
        count = len(self._layer_names)
        merged = torch.baddbmm(self._base, b.detach(), a.detach()).view(count, -1, a.shape[-1])
        stacks = [merged, a.view(count, -1, *a.shape[1:]), b.view(count, -1, *b.shape[1:])]
        if int8:
            stacks[0], scales = compiled_quantiser()(merged)
            stacks.append(scales[..., 0])
        return {name: Merged(*parts) for name, *parts in zip(self._layer_names, *stacks, strict=True)}

    def factors(self) -> Factors:
        return dict(zip(self._names, zip(self.a, self.b * self._scale, strict=True), strict=True))


class _Table(nn.Module):
    """A row for each token. The last rows, those of the slots, are trained."""

    def __init__(self, weight: Tensor, earlier: tuple[Tensor, Tensor] | None, first_slot: int | None) -> None:
        super().__init__()
        rows = max(0 if first_slot is None else len(weight) - first_slot, len(earlier[1]) if earlier else 0)
        self._weight, self._frozen = weight, len(weight) - rows
        # Adam's steps have one size for all parameters, and these tables hold far larger numbers than the rest.
        self._scale = 4 * weight.float().std().item()
        change = torch.zeros(rows, weight.shape[1])
        if earlier:
            a, b = earlier
            change[-len(b) :] = b @ a / self._scale
        self.change = nn.Parameter(change.to(weight.device), requires_grad=rows > 0)

    def look_up(self, ids: Tensor) -> Tensor:
        vectors = self._weight[ids]
        trained = ids >= self._frozen
        if len(self.change):
            vectors[trained] = functional.embedding(ids[trained] - self._frozen, self._trained_rows())
        return vectors

    def project(self, states: Tensor) -> Tensor:
        return torch.cat([states @ self._weight[: self._frozen].T, states @ self._trained_rows().T], -1)

    def factors(self) -> tuple[Tensor, Tensor]:
        return self.change * self._scale, torch.eye(len(self.change))

    def _trained_rows(self) -> Tensor:
        return (self._weight[self._frozen :] + self.change * self._scale).to(self._weight.dtype)
