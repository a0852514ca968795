"""Letting each place in a sequence look at the others."""

from __future__ import annotations

from typing import Any

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...ops import checks
from ...ops.creation.factories import empty
from .. import functional as F
from .. import init
from ..parameter import Parameter
from .linear import Linear
from .module import Module

__all__ = ["MultiheadAttention"]


class NonDynamicallyQuantizableLinear(Linear):
    """A Linear, under the name that PyTorch prints here."""


class MultiheadAttention(Module):
    """Several heads, each averaging the values by how well their keys match a query. It also gives those weights.

    Inputs are (step, batch, feature) unless `batch_first`. In a mask, True marks what must *not* be looked at.
    `out_proj` only holds its weights and is never called, so a hook on it does not run.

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
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        if min(embed_dim, num_heads) <= 0:
            raise ValueError(f"embed_dim and num_heads must be greater than 0, not {embed_dim} and {num_heads}")
        if embed_dim % num_heads:
            raise AssertionError(f"embed_dim must be divisible by num_heads, but they are {embed_dim} and {num_heads}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = embed_dim if kdim is None else kdim, embed_dim if vdim is None else vdim
        self.dropout, self.batch_first = checks.dropout_probability(dropout), batch_first
        self.add_zero_attn = add_zero_attn
        self._qkv_same_embed_dim = is_stacked = self.kdim == self.vdim == embed_dim

        def parameter_if(is_wanted: bool, *shape: int) -> Parameter | None:
            return Parameter(empty(shape, device=device, dtype=dtype)) if is_wanted else None

        # The matrices for queries, keys and values are stacked into one, if they are equally wide.
        self.register_parameter("in_proj_weight", parameter_if(is_stacked, 3 * embed_dim, embed_dim))
        for letter, width in zip("qkv", (embed_dim, self.kdim, self.vdim), strict=True):
            self.register_parameter(f"{letter}_proj_weight", parameter_if(not is_stacked, embed_dim, width))
        self.register_parameter("in_proj_bias", parameter_if(bias, 3 * embed_dim))
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device=device, dtype=dtype)
        self.bias_k, self.bias_v = (parameter_if(add_bias_kv, 1, 1, embed_dim) for _ in range(2))
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for fill, members in (
            (init.xavier_uniform_, [self.in_proj_weight, self.q_proj_weight, self.k_proj_weight, self.v_proj_weight]),
            (init.zeros_, [self.in_proj_bias, self.out_proj.bias]),
            (init.xavier_normal_, [self.bias_k, self.bias_v]),
        ):
            for each in members:
                if each is not None:
                    fill(each)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "kdim" not in state:  # pickled by 0.1.0
            self.kdim = self.vdim = self.embed_dim
            self._qkv_same_embed_dim, self.add_zero_attn, self.bias_k, self.bias_v = True, False, None, None
            self._parameters |= dict.fromkeys(["q_proj_weight", "k_proj_weight", "v_proj_weight"])

    def _is_fused_in_pytorch(self, output: Tensor, *masks: Tensor | None) -> bool:
        """For plain self-attention in evaluation, PyTorch has another kernel, whose output is contiguous."""
        is_plain = self.in_proj_bias is not None and self.bias_k is None and not self.add_zero_attn
        has_float_mask = any(each is not None and each.is_floating_point() for each in masks)
        return is_plain and not (self.training or output.requires_grad or self.num_heads % 2 or has_float_mask)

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
        is_self_attention, swaps = query is key is value, self.batch_first and query.ndim == key.ndim == value.ndim == 3
        if swaps and is_self_attention:
            query = key = value = query.transpose(0, 1)
        elif swaps:
            query, key, value = (each.transpose(0, 1) for each in (query, key, value))
        output, weights = F.multi_head_attention_forward(
            query,
            key,
            value,
            self.embed_dim,
            self.num_heads,
            self.in_proj_weight,
            self.in_proj_bias,
            self.bias_k,
            self.bias_v,
            self.add_zero_attn,
            self.dropout,
            self.out_proj.weight,
            self.out_proj.bias,
            self.training,
            key_padding_mask,
            need_weights,
            attn_mask,
            not self._qkv_same_embed_dim,
            self.q_proj_weight,
            self.k_proj_weight,
            self.v_proj_weight,
            average_attn_weights=average_attn_weights,
            is_causal=is_causal,
        )
        if swaps:
            output = output.transpose(0, 1)
            if is_self_attention and self._is_fused_in_pytorch(output, attn_mask, key_padding_mask):
                output = output.contiguous()
        return output, weights
