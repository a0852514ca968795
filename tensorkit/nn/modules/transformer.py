"""The transformer: attention and a small network in turn, each added onto what came before."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import Any, ClassVar

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...ops.creation.factories import full
from .. import functional as F
from .. import init
from ..functional.attention import check_masks
from .attention import MultiheadAttention
from .containers import ModuleList
from .dropout import Dropout
from .linear import Linear
from .module import Module
from .normalization import LayerNorm

__all__ = [
    "Transformer",
    "TransformerDecoder",
    "TransformerDecoderLayer",
    "TransformerEncoder",
    "TransformerEncoderLayer",
]

Activation = str | Callable[[Tensor], Tensor]


def _as_floats(dtype: dtypes.dtype, **masks: Tensor | None) -> list[Tensor | None]:
    """True becomes -inf. As in PyTorch, the layer does this itself, so a mode hears where the new mask comes from."""
    check_masks(masks)
    for name, mask in masks.items():
        if mask is not None and not mask.is_floating_point():
            masks[name] = mask.new_zeros(mask.shape, dtype=dtype).masked_fill_(mask, -math.inf)
    return list(masks.values())


def _attend(
    attention: Module, query: Tensor, source: Tensor, mask: Tensor | None, padding: Tensor | None, is_causal: bool
) -> Any:
    """`source` gives both the keys and the values."""
    output, _ = attention(
        query, source, source, key_padding_mask=padding, need_weights=False, attn_mask=mask, is_causal=is_causal
    )
    return output


class _Layer(Module):
    _attentions: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout: float,
        activation: Activation,
        layer_norm_eps: float,
        batch_first: bool,
        norm_first: bool,
        bias: bool,
        device: DeviceLike,
        dtype: dtypes.dtype | None,
    ) -> None:
        super().__init__()
        if isinstance(activation, str) and activation not in ("relu", "gelu"):
            raise RuntimeError(f"activation should be relu/gelu, not {activation}")
        for name in self._attentions:
            self.add_module(
                name,
                MultiheadAttention(d_model, nhead, dropout, bias, batch_first=batch_first, device=device, dtype=dtype),
            )
        self.linear1 = Linear(d_model, dim_feedforward, bias, device=device, dtype=dtype)
        self.dropout = Dropout(dropout)
        self.linear2 = Linear(dim_feedforward, d_model, bias, device=device, dtype=dtype)
        stages = range(1, len(self._attentions) + 2)  # each attention, and then the small network
        for stage in stages:
            self.add_module(f"norm{stage}", LayerNorm(d_model, layer_norm_eps, bias=bias, device=device, dtype=dtype))
        for stage in stages:
            self.add_module(f"dropout{stage}", Dropout(dropout))
        self.norm_first = norm_first
        self.activation = getattr(F, activation) if isinstance(activation, str) else activation

    def _add_on(self, x: Tensor, norm: Module, block: Callable[..., Tensor], *args: Any, **kwargs: Any) -> Any:
        """`x + block(x)`, with the norm either before or after."""
        return x + block(norm(x), *args, **kwargs) if self.norm_first else norm(x + block(x, *args, **kwargs))

    # A subclass can put its own blocks in place of these, under PyTorch's names.

    def _sa_block(
        self, x: Tensor, attn_mask: Tensor | None, key_padding_mask: Tensor | None, is_causal: bool = False
    ) -> Any:
        """Self-attention."""
        return self.dropout1(_attend(self.self_attn, x, x, attn_mask, key_padding_mask, is_causal))

    def _ff_block(self, x: Tensor) -> Any:
        """The feed-forward network."""
        last_dropout = getattr(self, f"dropout{len(self._attentions) + 1}")
        return last_dropout(self.linear2(self.dropout(self.activation(self.linear1(x)))))


class TransformerEncoderLayer(_Layer):
    """Self-attention, then a two-layer network on each place.

    >>> nn.TransformerEncoderLayer(8, 2, 16)(ones(10, 5, 8)).shape
    torch.Size([10, 5, 8])
    """

    _attentions = ("self_attn",)

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Activation = F.relu,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(
            d_model,
            nhead,
            dim_feedforward,
            dropout,
            activation,
            layer_norm_eps,
            batch_first,
            norm_first,
            bias,
            device,
            dtype,
        )

    def forward(
        self,
        src: Tensor,
        src_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Any:
        padding, mask = _as_floats(src.dtype, src_key_padding_mask=src_key_padding_mask, src_mask=src_mask)
        x = self._add_on(src, self.norm1, self._sa_block, mask, padding, is_causal=is_causal)
        return self._add_on(x, self.norm2, self._ff_block)


class TransformerDecoderLayer(_Layer):
    """Self-attention, attention to the encoder's `memory`, then a two-layer network on each place.

    >>> nn.TransformerDecoderLayer(8, 2, 16)(ones(4, 5, 8), ones(10, 5, 8)).shape
    torch.Size([4, 5, 8])
    """

    _attentions = ("self_attn", "multihead_attn")

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Activation = F.relu,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__(
            d_model,
            nhead,
            dim_feedforward,
            dropout,
            activation,
            layer_norm_eps,
            batch_first,
            norm_first,
            bias,
            device,
            dtype,
        )

    def _mha_block(
        self, x: Tensor, mem: Tensor, attn_mask: Tensor | None, key_padding_mask: Tensor | None, is_causal: bool = False
    ) -> Any:
        """Attention to the encoder's memory."""
        return self.dropout2(_attend(self.multihead_attn, x, mem, attn_mask, key_padding_mask, is_causal))

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: bool = False,
        memory_is_causal: bool = False,
    ) -> Any:
        x = self._add_on(tgt, self.norm1, self._sa_block, tgt_mask, tgt_key_padding_mask, tgt_is_causal)
        x = self._add_on(x, self.norm2, self._mha_block, memory, memory_mask, memory_key_padding_mask, memory_is_causal)
        return self._add_on(x, self.norm3, self._ff_block)


def _is_causal(hint: bool | None, mask: Tensor | None) -> bool:
    """Without a hint, look at the mask."""
    if (
        hint is not None
        or mask is None
        or mask.ndim != 2
        or not (mask.is_floating_point() or mask.dtype is dtypes.bool_)
    ):
        return bool(hint)
    return mask.equal(Transformer.generate_square_subsequent_mask(len(mask), mask.device).to(mask.dtype))


class _Stack(Module):
    def __init__(self, layer: Module, num_layers: int, norm: Module | None) -> None:
        super().__init__()
        self.layers = ModuleList([copy.deepcopy(layer) for _ in range(num_layers)])
        self.num_layers, self.norm = num_layers, norm

    def _through(self, x: Tensor, *args: Any, **kwargs: Any) -> Any:
        for layer in self.layers:
            x = layer(x, *args, **kwargs)
        return x if self.norm is None else self.norm(x)


class TransformerEncoder(_Stack):
    """Copies of one layer, in a row. They all start with the same weights.

    >>> nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16), 3)(ones(10, 5, 8)).shape
    torch.Size([10, 5, 8])
    """

    def __init__(
        self,
        encoder_layer: Module,
        num_layers: int,
        norm: Module | None = None,
        enable_nested_tensor: bool = True,
        mask_check: bool = True,
    ) -> None:
        super().__init__(encoder_layer, num_layers, norm)
        # With these, PyTorch skips the padded places in evaluation. Here they are always computed.
        self.enable_nested_tensor, self.mask_check = enable_nested_tensor, mask_check

    def forward(
        self,
        src: Tensor,
        mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool | None = None,
    ) -> Any:
        padding, mask = _as_floats(src.dtype, src_key_padding_mask=src_key_padding_mask, mask=mask)
        return self._through(src, src_mask=mask, is_causal=_is_causal(is_causal, mask), src_key_padding_mask=padding)


class TransformerDecoder(_Stack):
    """Copies of one layer, in a row. It takes the same masks as the layer.

    >>> nn.TransformerDecoder(nn.TransformerDecoderLayer(8, 2, 16), 3)(ones(4, 5, 8), ones(10, 5, 8)).shape
    torch.Size([4, 5, 8])
    """

    def __init__(self, decoder_layer: Module, num_layers: int, norm: Module | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Any:
        return self._through(
            tgt,
            memory,
            tgt_mask=tgt_mask,
            memory_mask=memory_mask,
            tgt_key_padding_mask=tgt_key_padding_mask,
            memory_key_padding_mask=memory_key_padding_mask,
            tgt_is_causal=_is_causal(tgt_is_causal, tgt_mask),
            memory_is_causal=memory_is_causal,
        )


class Transformer(Module):
    """An encoder that reads `src`, and a decoder that looks at its result while reading `tgt`.

    >>> nn.Transformer(8, 2, 1, 1, 16)(ones(10, 5, 8), ones(4, 5, 8)).shape
    torch.Size([4, 5, 8])
    """

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Activation = F.relu,
        custom_encoder: Any = None,
        custom_decoder: Any = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        settings = d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps, batch_first, norm_first, bias

        def stack(kind: Callable[..., Module], layer: Callable[..., Module], count: int) -> Module:
            norm = LayerNorm(d_model, layer_norm_eps, bias=bias, device=device, dtype=dtype)
            return kind(layer(*settings, device, dtype), count, norm)

        if custom_encoder is None:
            custom_encoder = stack(TransformerEncoder, TransformerEncoderLayer, num_encoder_layers)
        if custom_decoder is None:
            custom_decoder = stack(TransformerDecoder, TransformerDecoderLayer, num_decoder_layers)
        self.encoder, self.decoder = custom_encoder, custom_decoder
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for each in self.parameters():
            if each.ndim > 1:
                init.xavier_uniform_(each)

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        src_is_causal: bool | None = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Any:
        axis = 0 if self.batch_first else 1
        if src.ndim == 3 and src.size(axis) != tgt.size(axis):
            raise RuntimeError(
                f"the batch number of src and tgt must be equal, not {src.size(axis)} and {tgt.size(axis)}"
            )
        if not src.size(-1) == tgt.size(-1) == self.d_model:
            raise RuntimeError(f"the feature number of src and tgt must be equal to d_model, which is {self.d_model}")
        memory = self.encoder(src, mask=src_mask, src_key_padding_mask=src_key_padding_mask, is_causal=src_is_causal)
        return self.decoder(
            tgt,
            memory,
            tgt_mask=tgt_mask,
            memory_mask=memory_mask,
            tgt_key_padding_mask=tgt_key_padding_mask,
            memory_key_padding_mask=memory_key_padding_mask,
            tgt_is_causal=tgt_is_causal,
            memory_is_causal=memory_is_causal,
        )

    @staticmethod
    def generate_square_subsequent_mask(
        sz: int, device: DeviceLike = None, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        """The mask that keeps each step from seeing later ones."""
        return full((sz, sz), -math.inf, device=device, dtype=dtype).triu(1)
