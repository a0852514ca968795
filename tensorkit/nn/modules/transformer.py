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
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Activation = "relu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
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

    def _add_on(self, stage: int, x: Tensor, change: Callable[[Tensor], Tensor]) -> Any:
        """`x + change(x)`, with this stage's own dropout, and its norm either before or after."""
        norm, dropout = getattr(self, f"norm{stage}"), getattr(self, f"dropout{stage}")
        return x + dropout(change(norm(x))) if self.norm_first else norm(x + dropout(change(x)))

    def _feed_forward(self, x: Tensor) -> Any:
        return self.linear2(self.dropout(self.activation(self.linear1(x))))


class TransformerEncoderLayer(_Layer):
    """Self-attention, then a two-layer network on each place.

    >>> nn.TransformerEncoderLayer(8, 2, 16)(ones(10, 5, 8)).shape
    torch.Size([10, 5, 8])
    """

    _attentions = ("self_attn",)

    def forward(
        self,
        src: Tensor,
        src_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Any:
        def attend_to_itself(x: Tensor) -> Any:
            return _attend(self.self_attn, x, x, src_mask, src_key_padding_mask, is_causal)

        x = self._add_on(1, src, attend_to_itself)
        return self._add_on(2, x, self._feed_forward)


class TransformerDecoderLayer(_Layer):
    """Self-attention, attention to the encoder's `memory`, then a two-layer network on each place.

    >>> nn.TransformerDecoderLayer(8, 2, 16)(ones(4, 5, 8), ones(10, 5, 8)).shape
    torch.Size([4, 5, 8])
    """

    _attentions = ("self_attn", "multihead_attn")

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: bool = False,
    ) -> Any:
        def attend_to_itself(x: Tensor) -> Any:
            return _attend(self.self_attn, x, x, tgt_mask, tgt_key_padding_mask, tgt_is_causal)

        def attend_to_memory(x: Tensor) -> Any:
            return _attend(self.multihead_attn, x, memory, memory_mask, memory_key_padding_mask, is_causal=False)

        x = self._add_on(1, tgt, attend_to_itself)
        x = self._add_on(2, x, attend_to_memory)
        return self._add_on(3, x, self._feed_forward)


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

    def __init__(self, encoder_layer: Module, num_layers: int, norm: Module | None = None) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def forward(
        self,
        src: Tensor,
        mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Any:
        return self._through(src, mask, src_key_padding_mask, is_causal)


class TransformerDecoder(_Stack):
    """Copies of one layer, in a row. It takes the same masks as the layer.

    >>> nn.TransformerDecoder(nn.TransformerDecoderLayer(8, 2, 16), 3)(ones(4, 5, 8), ones(10, 5, 8)).shape
    torch.Size([4, 5, 8])
    """

    def __init__(self, decoder_layer: Module, num_layers: int, norm: Module | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def forward(self, tgt: Tensor, memory: Tensor, *masks: Any, **named_masks: Any) -> Any:
        return self._through(tgt, memory, *masks, **named_masks)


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
        activation: Activation = "relu",
        *,
        batch_first: bool = False,
        norm_first: bool = False,
    ) -> None:
        super().__init__()
        layer = d_model, nhead, dim_feedforward, dropout, activation, 1e-5, batch_first, norm_first
        self.encoder = TransformerEncoder(TransformerEncoderLayer(*layer), num_encoder_layers, LayerNorm(d_model))
        self.decoder = TransformerDecoder(TransformerDecoderLayer(*layer), num_decoder_layers, LayerNorm(d_model))
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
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
    ) -> Any:
        memory = self.encoder(src, src_mask, src_key_padding_mask)
        return self.decoder(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask)

    @staticmethod
    def generate_square_subsequent_mask(
        sz: int, device: DeviceLike = None, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        """The mask that keeps each step from seeing later ones."""
        return full((sz, sz), -math.inf, device=device, dtype=dtype).triu(1)
