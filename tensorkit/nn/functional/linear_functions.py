"""Multiplying by a matrix of weights."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.basic_ops import ViewBackward0, reshape
from ...core.op import apply
from ...core.tensor import Tensor
from ...ops import checks
from ...ops.linalg.products import AddmmBackward0
from ...ops.views.transposing import TBackward0

__all__ = ["linear"]


@public
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`. A new tensor.

    >>> F.linear(ones(1, 3), ones(2, 3), tensor([10.0, 20.0]))
    tensor([[13., 23.]])
    """
    given, matrix = input._metadata, weight._metadata
    if given.dtype is not matrix.dtype or (bias is not None and bias._metadata.dtype is not matrix.dtype):
        _refuse_mixed_dtypes(input, weight, bias)
    if bias is None or not given.ndim or matrix.ndim != 2:
        product = input.matmul(weight.t())
        return product if bias is None else product + bias
    if given.ndim == 2:
        return apply(AddmmBackward0(), bias, input, apply(TBackward0(), weight), 1, 1)
    batch = given.shape[:-1]
    rows = reshape(input, (math.prod(batch), given.shape[-1]))
    rows = apply(AddmmBackward0(), bias, rows, apply(TBackward0(), weight), 1, 1)
    return apply(ViewBackward0((*batch, matrix.shape[0])), rows)


def _refuse_mixed_dtypes(input: Tensor, weight: Tensor, bias: Tensor | None) -> None:
    """The product would refuse them too, but it knows its operands only as a and b."""
    if bias is None:
        checks.same_dtype("expected m1 and m2 to have the same dtype", input=input, weight=weight)
    else:
        checks.same_dtype("mat1 and mat2 must have the same dtype", input=input, weight=weight)
        checks.same_dtype("self and mat2 must have the same dtype", bias=bias, weight=weight)
