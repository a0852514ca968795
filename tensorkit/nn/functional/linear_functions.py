"""Multiplying by a matrix of weights."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.basic_ops import ViewBackward0, reshape
from ...core.op import apply
from ...core.tensor import Tensor
from ...ops import checks
from ...ops.linalg.added_products import AddmmBackward0
from ...ops.views.transposing import TBackward0

__all__ = ["bilinear", "linear"]


@public
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`. A new tensor.

    >>> F.linear(ones(1, 3), ones(2, 3), tensor([10.0, 20.0]))
    tensor([[13., 23.]])
    """
    given, matrix = input._metadata, weight._metadata
    if given.dtype is not matrix.dtype or (bias is not None and bias._metadata.dtype is not matrix.dtype):
        _refuse_mixed_dtypes(input, weight, bias)
    if bias is None or not given.ndim or matrix.ndim != 2 or not (given.ndim == 2 or given.is_contiguous):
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


@public
def bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input1 @ weight[k] @ input2 + bias[k]`, for each output k. A new tensor.

    >>> F.bilinear(ones(1, 2), ones(1, 3), ones(4, 2, 3))
    tensor([[6., 6., 6., 6.]])
    """
    batch = input1.shape[:-1]
    if input2.shape[:-1] != batch or weight.shape[1:] != (input1.size(-1), input2.size(-1)):
        raise RuntimeError(
            f"bilinear(): a weight of shape {list(weight.shape)} does not fit inputs of shapes {list(input1.shape)} "
            f"and {list(input2.shape)}\nThey need the same batch axes, and then the sizes of the weight's last two."
        )
    rows = math.prod(batch)
    left = input1.reshape(rows, weight.shape[1]) @ weight  # (output, row, input2's feature)
    products = (left * input2.reshape(rows, weight.shape[2])).sum(-1).t().contiguous().view(*batch, len(weight))
    return products if bias is None else products + bias
