"""Attention: each query gets an average of the values, weighted by how well their keys match it."""

from __future__ import annotations

import functools
import math

from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import UnsafeViewBackward0, reshape
from ...core.op import apply
from ...core.tensor import Tensor
from ...hints import Array, Namespace
from ...ops.linalg.products import BmmBackward0
from ...ops.pointwise.softmax import SoftmaxBackward0
from ...ops.tables import FromTable, table
from .regularization import dropout

__all__ = ["scaled_dot_product_attention"]


class SafeSoftmaxBackward0(SoftmaxBackward0):
    """Softmax, except that a query which may look at nothing gets zeros instead of nan."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.where(input == -math.inf, 0, super().forward(xp, input))


class CausalMask(FromTable):
    """True where a key comes later than the query."""

    @table
    def values(self, xp: Namespace) -> Array:
        queries, keys = self.metadata.shape
        return xp.arange(keys) > xp.arange(queries)[:, None]


def attention_weights(scores: Tensor) -> Tensor:
    return apply(SafeSoftmaxBackward0(-1), scores)


_bmm = functools.partial(apply, BmmBackward0())


def _flatten_batch(input: Tensor) -> Tensor:
    shape = input._metadata.shape
    return reshape(input, (math.prod(shape[:-2]), *shape[-2:]))


@public
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Tensor:
    """For each query, the values averaged by how well their keys match it. A new tensor.

    >>> F.scaled_dot_product_attention(zeros(2, 1), zeros(2, 1), tensor([[2.0], [4.0]]), is_causal=True)
    tensor([[2.],
            [3.]])
    """
    operands, batch = (query, key.mT, value), query._metadata.shape[:-2]
    # With nothing to broadcast, the batch axes can become one for all the steps, instead of once for each product.
    is_flat = attn_mask is None and batch and key._metadata.shape[:-2] == value._metadata.shape[:-2] == batch
    query, keys, value = [_flatten_batch(each) for each in operands] if is_flat else operands
    multiply = _bmm if is_flat else Tensor.matmul
    scores = multiply(query, keys) * (query._metadata.shape[-1] ** -0.5 if scale is None else scale)
    if is_causal:
        if attn_mask is not None:
            raise RuntimeError("Explicit attn_mask should not be set when is_causal=True")
        mask = scores._metadata.new(scores._metadata.shape[-2:], dtypes.bool_)
        scores = scores.masked_fill(apply(CausalMask(mask)), -math.inf)
    elif attn_mask is not None:
        scores = scores + attn_mask if attn_mask.is_floating_point() else scores.masked_fill(~attn_mask, -math.inf)
    weights = attention_weights(scores)
    result = multiply(weights if dropout_p == 0 else dropout(weights, dropout_p), value)
    return apply(UnsafeViewBackward0(batch + result._metadata.shape[1:]), result) if is_flat else result
