"""Attention: each query gets an average of the values, weighted by how well their keys match it."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.op import apply
from ...core.tensor import Tensor
from ...hints import Array, Namespace
from ...ops.pointwise.softmax import SoftmaxBackward0
from .regularization import dropout


class SafeSoftmaxBackward0(SoftmaxBackward0):
    """Softmax, except that a query which may look at nothing gets zeros instead of nan."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.where(input == -math.inf, 0, super().forward(xp, input))


def attention_weights(scores: Tensor) -> Tensor:
    return apply(SafeSoftmaxBackward0(-1), scores)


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
    scores = query @ key.mT * (query.size(-1) ** -0.5 if scale is None else scale)
    if is_causal:
        if attn_mask is not None:
            raise RuntimeError("Explicit attn_mask should not be set when is_causal=True")
        scores = scores.masked_fill(scores.new_ones(scores.shape[-2:], dtype=bool).triu(1), -math.inf)
    elif attn_mask is not None:
        scores = scores + attn_mask if attn_mask.is_floating_point() else scores.masked_fill(~attn_mask, -math.inf)
    return dropout(attention_weights(scores), dropout_p) @ value
