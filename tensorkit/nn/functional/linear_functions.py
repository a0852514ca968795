"""Multiplying by a matrix of weights."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.tensor import Tensor
from ...ops import checks


@public
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`. A new tensor.

    >>> F.linear(ones(1, 3), ones(2, 3), tensor([10.0, 20.0]))
    tensor([[13., 23.]])
    """
    if input.dtype is not weight.dtype or (bias is not None and bias.dtype is not weight.dtype):
        _refuse_mixed_dtypes(input, weight, bias)
    if bias is None or not input.ndim or weight.ndim != 2:
        product = input.matmul(weight.t())
        return product if bias is None else product + bias
    if input.ndim == 2:
        return bias.addmm(input, weight.t())
    rows = input.reshape(math.prod(input.shape[:-1]), input.shape[-1])
    return bias.addmm(rows, weight.t()).view((*input.shape[:-1], len(weight)))


def _refuse_mixed_dtypes(input: Tensor, weight: Tensor, bias: Tensor | None) -> None:
    """The product would refuse them too, but it knows its operands only as a and b."""
    if bias is None:
        checks.same_dtype("expected m1 and m2 to have the same dtype", input=input, weight=weight)
    else:
        checks.same_dtype("mat1 and mat2 must have the same dtype", input=input, weight=weight)
        checks.same_dtype("self and mat2 must have the same dtype", bias=bias, weight=weight)
