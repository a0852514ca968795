"""Lengths of vectors and sizes of matrices."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from .. import dtypes, promotion
from ..boundary import public
from ..hints import Array, Ints, Namespace
from . import checks, decompositions
from .apply import apply
from .reductions import Reduction, reduced_dims
from .writes import deliver

if TYPE_CHECKING:
    from .._tensor import Tensor

__all__ = ["norm"]


class LinalgVectorNormBackward0(Reduction):
    """Where a norm has a kink, at the origin for one, the gradient is 0."""

    ord: float

    def forward(self, xp: Namespace, input: Array) -> Array:
        sizes = xp.abs(input).astype("float64")
        if math.isinf(self.ord):
            return (sizes.max if self.ord > 0 else sizes.min)(self.dims, keepdims=self.keepdim)
        if self.ord == 0:
            return (sizes != 0).sum(self.dims, keepdims=self.keepdim)
        return (sizes**self.ord).sum(self.dims, keepdims=self.keepdim) ** (1 / self.ord)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor | None:
        grad, result = self.restored(grad), self.restored(result)
        if self.ord == 0:
            return None
        if self.ord == 1:
            return grad * input.sign()
        if self.ord == 2:
            return grad * (input / result).masked_fill(result == 0, 0)
        if math.isinf(self.ord):
            winners = (input.abs() == result) | input.isnan()
            return grad / winners.sum(self.dims, keepdim=True) * winners * input.sign()
        slope = input.sign() * (input.abs() / result) ** (self.ord - 1)
        return grad * slope.masked_fill((input == 0) | (result == 0), 0)


def _in_dtype(input: Tensor, dtype: dtypes.dtype | None) -> Tensor:
    checks.floating(checks.tensor(input), "linalg.vector_norm: Expected a floating point or complex tensor as input.")
    dtype = dtypes.parse(dtype, input.dtype)
    if promotion.promote_types(dtype, input.dtype) is not dtype:
        raise RuntimeError(
            f"norm: {input.dtype} should be convertible without narrowing to the specified dtype {dtype}"
        )
    return input.to(dtype)


def _vector_norm(input: Tensor, ord: Any, dim: Ints | None, keepdim: bool) -> Tensor:
    node = LinalgVectorNormBackward0(reduced_dims(input, dim, keepdim), keepdim, checks.number(ord))
    if not node.count(input.shape) and (ord < 0 or ord == math.inf):
        raise RuntimeError(f"linalg.vector_norm cannot compute the {ord} norm on an empty tensor or dimension")
    return apply(node, input, dtype=input.dtype)


def _matrix_norm(input: Tensor, ord: float | str, dim: Ints | None, keepdim: bool) -> Tensor:
    dims = reduced_dims(input, dim, keepdim)
    if len(dims) != 2:
        raise RuntimeError(f"linalg.matrix_norm: the norm {ord!r} needs a matrix, or two dims. Got {len(dims)}.")
    if ord == "fro":
        return _vector_norm(input, 2, dims, keepdim)
    matrices = input.movedim(dims, (-2, -1))
    if ord in ("nuc", 2, -2):
        candidates = decompositions.svd(matrices, full_matrices=False).S
    elif ord in (1, -1, math.inf, -math.inf):
        candidates = _vector_norm(matrices, 1, -2 if ord in (1, -1) else -1, False)
    else:
        raise RuntimeError(f"linalg.matrix_norm: Order {ord} not supported.")
    if isinstance(ord, str) or (ord > 0 and not candidates.size(-1)):
        result = candidates.sum(-1)
    else:
        result = candidates.amax(-1) if ord > 0 else candidates.amin(-1)
    return result.reshape([1 if each in dims else size for each, size in enumerate(input.shape)]) if keepdim else result


@public
def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """The p-norm of all the elements, or along `dim`; by default their Euclidean length. A new tensor.

    >>> norm(tensor([3.0, 4.0]))
    tensor(5.)
    """
    input = _in_dtype(input, dtype)
    if isinstance(p, str) and p != "fro":
        return deliver(_matrix_norm(input, p, dim, keepdim), out)
    return deliver(_vector_norm(input, 2 if p is None or p == "fro" else p, dim, keepdim), out)


@public
def vector_or_matrix_norm(
    A: Tensor,
    ord: float | str | None = None,
    dim: Ints | None = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """A vector norm over one axis, or a matrix norm over two. By default, the Euclidean length. A new tensor.

    >>> linalg.norm(tensor([[1.0, -2.0], [3.0, 4.0]]), ord=1)
    tensor(6.)
    """
    A = _in_dtype(A, dtype)
    count = len(reduced_dims(A, dim))
    if count > 2 and (ord is not None or dim is not None):
        raise RuntimeError(f"linalg.norm: with `ord` or `dim`, the input or dim must be 1D or 2D. Got {count} axes.")
    if ord is not None and (count == 2 or isinstance(ord, str)):
        return deliver(_matrix_norm(A, ord, dim, keepdim), out)
    return deliver(_vector_norm(A, 2 if ord is None else ord, dim, keepdim), out)
