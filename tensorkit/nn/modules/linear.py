"""Layers that multiply by, or look up in, a matrix of weights."""

from __future__ import annotations

import math
from typing import TypedDict, Unpack

from ... import dtypes
from ..._tensor import Tensor
from ...devices import DeviceLike
from ...ops.creation import empty
from .. import functional as F
from .. import init
from ..parameter import Parameter
from .module import Module
from .showing import unusual

__all__ = ["Embedding", "Linear"]


class Placement(TypedDict, total=False):
    """Where a layer's parameters are made, and in which dtype."""

    device: DeviceLike
    dtype: dtypes.dtype | None


def start_small(weight: Tensor, bias: Tensor | None) -> None:
    """Draw evenly within 1 / sqrt(inputs), so that a sum over the inputs stays about as large as one of them."""
    bound = 1 / math.sqrt(math.prod(weight.shape[1:]) or 1)
    for each in (weight, bias):
        if each is not None:
            init.uniform_(each, -bound, bound)


class Linear(Module):
    """`input @ weight.T + bias`, on the last axis.

    >>> nn.Linear(4, 2)(ones(5, 4)).shape
    torch.Size([5, 2])
    """

    def __init__(self, in_features: int, out_features: int, bias: bool = True, **placement: Unpack[Placement]) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self.weight = Parameter(empty(out_features, in_features, **placement))
        self.register_parameter("bias", Parameter(empty(out_features, **placement)) if bias else None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        start_small(self.weight, self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}, bias={self.bias is not None}"


class Embedding(Module):
    """A table with a learned vector for each of `num_embeddings` indices.

    >>> nn.Embedding(27, 10)(tensor([[0, 5, 5]])).shape
    torch.Size([1, 3, 10])
    """

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        *,
        _weight: Tensor | None = None,
        **placement: Unpack[Placement],
    ) -> None:
        super().__init__()
        if padding_idx is not None and not -num_embeddings <= padding_idx < num_embeddings:
            raise AssertionError("Padding_idx must be within num_embeddings")
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = None if padding_idx is None else padding_idx % num_embeddings
        self.max_norm, self.norm_type = max_norm, norm_type
        self.weight = Parameter(empty(num_embeddings, embedding_dim, **placement) if _weight is None else _weight)
        if _weight is None:
            self.reset_parameters()

    @classmethod
    def from_pretrained(cls, embeddings: Tensor, freeze: bool = True, padding_idx: int | None = None) -> Embedding:
        """A table on the memory of `embeddings`, which by default is not trained."""
        rows, columns = embeddings.shape
        return cls(rows, columns, padding_idx, _weight=embeddings).requires_grad_(not freeze)

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        if self.padding_idx is not None:
            init.zeros_(self.weight[self.padding_idx])

    def forward(self, input: Tensor) -> Tensor:
        return F.embedding(input, self.weight, self.padding_idx, self.max_norm, self.norm_type)

    def extra_repr(self) -> str:
        changed = unusual(self, padding_idx=None, max_norm=None, norm_type=2)
        return f"{self.num_embeddings}, {self.embedding_dim}{changed}"
