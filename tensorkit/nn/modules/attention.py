"""Letting each place in a sequence look at the others."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...ops import checks
from ...ops.creation.factories import empty, zeros
from .. import functional as F
from .. import init
from ..functional.attention import attention_weights
from ..parameter import Parameter
from .linear import Linear
from .module import Module

__all__ = ["MultiheadAttention"]


class NonDynamicallyQuantizableLinear(Linear):
    """A Linear, under the name that PyTorch prints here."""


def _as_penalty(mask: Tensor, like: Tensor) -> Tensor:
    """What to add to the scores. After a softmax, -inf is a weight of 0."""
    return mask if mask.is_floating_point() else like.new_zeros(mask.shape).masked_fill(mask, -math.inf)


def _hide_pairs(scores: Tensor, mask: Tensor) -> Tensor:
    """Keep certain queries from seeing certain keys."""
    batch, heads, queries, keys = scores.shape
    allowed = (queries, keys), (batch * heads, queries, keys)
    if mask.shape not in allowed:
        raise RuntimeError(f"The shape of attn_mask is {list(mask.shape)}, but should be one of {allowed}.")
    return scores + _as_penalty(mask, scores).reshape(scores.shape if mask.ndim == 3 else mask.shape)


def _hide_keys(scores: Tensor, mask: Tensor, is_batched: bool) -> Tensor:
    """Keep every query from seeing the keys that are only padding."""
    batch, _, _, keys = scores.shape
    wanted = (batch, keys) if is_batched else (keys,)
    if mask.shape != wanted:
        raise AssertionError(f"key_padding_mask is {list(mask.shape)}, but should be {wanted}.")
    return scores + _as_penalty(mask, scores).reshape(batch, 1, 1, keys)


class MultiheadAttention(Module):
    """Several heads, each averaging the values by how well their keys match a query. It also gives those weights.

    Inputs are (step, batch, feature) unless `batch_first`. In a mask, True marks what must *not* be looked at.

    >>> x = ones(10, 5, 8)
    >>> [each.shape for each in nn.MultiheadAttention(8, 2)(x, x, x)]
    [torch.Size([10, 5, 8]), torch.Size([5, 10, 10])]
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        *,
        batch_first: bool = False,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        if num_heads <= 0 or embed_dim % num_heads:
            raise AssertionError(f"embed_dim must be divisible by num_heads, but they are {embed_dim} and {num_heads}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.dropout, self.batch_first = checks.dropout_probability(dropout), batch_first
        self.in_proj_weight = Parameter(empty(3 * embed_dim, embed_dim, device=device, dtype=dtype))
        self.register_parameter(
            "in_proj_bias", Parameter(zeros(3 * embed_dim, device=device, dtype=dtype)) if bias else None
        )
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device=device, dtype=dtype)
        init.xavier_uniform_(self.in_proj_weight)
        if bias:
            init.zeros_(self.out_proj.bias)

    def _project(self, query: Tensor, key: Tensor, value: Tensor) -> Sequence[Tensor]:
        """`in_proj_weight` is a matrix for each of the three, stacked. So self-attention needs only one product."""
        if query is key is value:
            return F.linear(query, self.in_proj_weight, self.in_proj_bias).chunk(3, -1)
        biases = [None] * 3 if self.in_proj_bias is None else self.in_proj_bias.chunk(3)
        return list(map(F.linear, (query, key, value), self.in_proj_weight.chunk(3), biases))

    def _split_heads(self, projected: Tensor) -> Tensor:
        """As (batch, head, step, feature)."""
        heads = projected.view(*projected.shape[:-1], self.num_heads, self.head_dim)
        if heads.ndim == 3:
            return heads.unsqueeze(0).transpose(1, 2)
        return heads.transpose(1, 2) if self.batch_first else heads.permute(1, 2, 0, 3)

    def _check(self, query: Tensor, key: Tensor, value: Tensor) -> None:
        batch_axis = 0 if self.batch_first else 1
        fits = (
            query.ndim in (2, 3)
            and query.ndim == key.ndim
            and key.shape == value.shape
            and query.shape[-1] == key.shape[-1] == self.embed_dim
            and (query.ndim == 2 or query.shape[batch_axis] == key.shape[batch_axis])
        )
        if not fits:
            raise AssertionError(
                f"MultiheadAttention expects 2D or 3D inputs with one batch size and {self.embed_dim} features, and a "
                f"value for each key, but got query {list(query.shape)}, key {list(key.shape)}, "
                f"value {list(value.shape)}"
            )

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        self._check(query, key, value)
        if is_causal and attn_mask is None:
            raise RuntimeError("Need attn_mask if specifying the is_causal hint. It only says that the mask is causal.")
        is_batched = query.ndim == 3
        queries, keys, values = map(self._split_heads, self._project(query, key, value))
        scores = queries / math.sqrt(self.head_dim) @ keys.mT
        if attn_mask is not None:
            scores = _hide_pairs(scores, attn_mask)
        if key_padding_mask is not None:
            scores = _hide_keys(scores, key_padding_mask, is_batched)
        # A query that may look at nothing gets nan in the first case and zeros in the second, as in PyTorch.
        weights = scores.softmax(-1) if need_weights else attention_weights(scores)
        weights = F.dropout(weights, self.dropout, self.training)
        averages = weights @ values
        output = self.out_proj(averages.permute(2, 0, 1, 3).flatten(2))  # (step, batch, the heads side by side)
        if not is_batched:
            output = output.squeeze(1)
        elif self.batch_first:
            output = output.transpose(0, 1)
        if not need_weights:
            return output, None
        if average_attn_weights:
            weights = weights.mean(1)
        return output, weights if is_batched else weights.squeeze(0)
