"""Comparing vectors, by their direction or by how far apart they are."""

from __future__ import annotations

from ...boundary import public
from ...core.tensor import Tensor
from ...hints import Ints
from ...ops.out import deliver
from ...ops.views.broadcasting import broadcast_tensors

__all__ = ["cosine_similarity", "normalize", "pairwise_distance"]


@public
def normalize(input: Tensor, p: float = 2.0, dim: Ints = 1, eps: float = 1e-12, out: Tensor | None = None) -> Tensor:
    """Scale each vector along `dim` to length 1. A new tensor.

    >>> F.normalize(tensor([[3.0, 4.0]]))
    tensor([[0.6000, 0.8000]])
    """
    result = input / input.norm(p, dim, keepdim=True).clamp(min=eps)
    return result if out is None else deliver(result, out)


@public
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `dim`. A new tensor.

    >>> F.cosine_similarity(tensor([[1.0, 0.0]]), tensor([[1.0, 1.0]]))
    tensor([0.7071])
    """
    x1, x2 = broadcast_tensors(x1, x2)
    return (normalize(x1, 2, dim, eps) * normalize(x2, 2, dim, eps)).sum(dim)


@public
def pairwise_distance(x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False) -> Tensor:
    """The distance from each vector along the last axis to its partner. A new tensor.

    >>> F.pairwise_distance(tensor([[3.0, 4.0]]), zeros(1, 2))
    tensor([5.0000])
    """
    return (x1 - x2 + eps).norm(p, -1, keepdim=keepdim)
