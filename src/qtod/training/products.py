"""Products with a frozen matrix that has its low-rank change merged in. The matrix's own gradient is never formed."""

from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor

_TINY = 1e-30  # keeps a row of zeros from being divided by zero


class Merged(NamedTuple):
    """One linear map. It stacks several matrices that share an input, so `a` and `b` hold a factor for each."""

    weight: Tensor
    a: Tensor
    b: Tensor
    row_scales: Tensor | None = None
    """Given if the weight is in int8."""

    def __call__(self, x: Tensor) -> Tensor:
        result: Tensor = _Product.apply(*self, x)  # type: ignore[no-untyped-call]
        return result


def quantised(matrices: Tensor) -> tuple[Tensor, Tensor]:
    """In int8, and the scale of each row. The engine rounds weights and inputs in the same way."""
    scales = matrices.abs().amax(-1, keepdim=True).float().clamp(min=_TINY) / 127
    return (matrices * scales.reciprocal()).round().to(torch.int8), scales


@cache
def compiled_quantiser() -> Any:
    return torch.compile(quantised, fullgraph=True, dynamic=True)


def _int8_product(x: Tensor, weight: Tensor) -> Tensor:
    rounded, scales = quantised(x)
    return torch._int_mm(rounded, weight) * scales


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weight: Tensor, a: Tensor, b: Tensor, row_scales: Tensor | None, x: Tensor) -> Tensor:
        context.save_for_backward(weight, a, b, row_scales, x)
        return x @ weight.T if row_scales is None else (_int8_product(x, weight.T) * row_scales).to(x.dtype)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor, None, Tensor]:
        weight, a, b, row_scales, x = context.saved_tensors
        (gradient,) = gradients
        parts = gradient.chunk(len(a), -1)
        through_b = torch.cat([part @ up for part, up in zip(parts, b.unbind(), strict=True)], -1)
        through_a = (x @ a.flatten(0, 1).T).chunk(len(a), -1)
        for_b = torch.stack([(down.T @ part).T for part, down in zip(parts, through_a, strict=True)])
        for_x = gradient @ weight if row_scales is None else _int8_product(gradient * row_scales, weight).to(x.dtype)
        return None, (through_b.T @ x).view_as(a), for_b, None, for_x
