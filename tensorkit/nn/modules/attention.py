"""Letting each place in a sequence look at the others."""

from __future__ import annotations

import math
from typing import Unpack

from ..._tensor import Tensor
from ...ops import checks
from ...ops.creation import empty, zeros
from .. import functional as F
from .. import init
from ..parameter import Parameter
from .linear import Linear, Placement
from .module import Module

__all__ = ["MultiheadAttention"]


class NonDynamicallyQuantizableLinear(Linear):
    """A Linear, under the name that PyTorch prints here."""


def _as_penalty(mask: Tensor, like: Tensor) -> Tensor:
    return mask if mask.is_floating_point() else like.new_zeros(mask.shape).masked_fill(mask, -math.inf)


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
        **placement: Unpack[Placement],
    ) -> None:
        super().__init__()
        if num_heads <= 0 or embed_dim % num_heads:
            raise AssertionError(f"embed_dim must be divisible by num_heads, but they are {embed_dim} and {num_heads}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.dropout, self.batch_first = checks.dropout_probability(dropout), batch_first
        self.in_proj_weight = Parameter(empty(3 * embed_dim, embed_dim, **placement))  # for query, key and value
        self.register_parameter("in_proj_bias", Parameter(zeros(3 * embed_dim, **placement)) if bias else None)
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, **placement)
        init.xavier_uniform_(self.in_proj_weight)
        if bias:
            init.zeros_(self.out_proj.bias)

    def _heads(self, part: int, input: Tensor) -> Tensor:
        """Project the query, key or value, and lay it out as (batch, head, step, feature)."""
        bias = None if self.in_proj_bias is None else self.in_proj_bias.chunk(3)[part]
        batch = input.unsqueeze(0) if input.ndim == 2 else input if self.batch_first else input.transpose(0, 1)
        projected = F.linear(batch, self.in_proj_weight.chunk(3)[part], bias)
        return projected.unflatten(2, (self.num_heads, self.head_dim)).transpose(1, 2)

    def _check(self, query: Tensor, key: Tensor, value: Tensor) -> None:
        batch_axis = 0 if self.batch_first else 1
        fits = query.ndim == key.ndim and key.shape == value.shape and query.ndim in (2, 3)
        if (
            not fits
            or {query.shape[-1], key.shape[-1]} != {self.embed_dim}
            or (query.ndim == 3 and query.shape[batch_axis] != key.shape[batch_axis])
        ):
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
        scores = self._heads(0, query) / math.sqrt(self.head_dim) @ self._heads(1, key).mT
        batch, heads, queries, keys = scores.shape
        if attn_mask is not None:
            if attn_mask.shape not in (allowed := ((queries, keys), (batch * heads, queries, keys))):
                raise RuntimeError(
                    f"The shape of attn_mask is {list(attn_mask.shape)}, but should be one of {allowed}."
                )
            shape = scores.shape if attn_mask.ndim == 3 else (queries, keys)
            scores = scores + _as_penalty(attn_mask, scores).reshape(shape)
        if key_padding_mask is not None:
            if key_padding_mask.shape != (wanted := (batch, keys) if query.ndim == 3 else (keys,)):
                raise AssertionError(f"key_padding_mask is {list(key_padding_mask.shape)}, but should be {wanted}.")
            scores = scores + _as_penalty(key_padding_mask, scores).reshape(batch, 1, 1, keys)
        weights = F.dropout(
            scores.softmax(-1) if need_weights else F.attention_weights(scores), self.dropout, self.training
        )
        output = self.out_proj((weights @ self._heads(2, value)).permute(2, 0, 1, 3).flatten(2))
        weights = weights.mean(1) if average_attn_weights else weights
        if query.ndim == 2:
            output, weights = output.squeeze(1), weights.squeeze(0)
        elif self.batch_first:
            output = output.transpose(0, 1)
        return output, weights if need_weights else None
