"""Lengths of vectors, sizes of matrices, and distances."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import Reduction
from ...core.op import apply
from ...core.tensor import Tensor
from ...data_types import promotion
from ...data_types.parsing import parse_dtype
from ...hints import Array, Ints, Namespace
from .. import checks
from ..keywords import also_named, or_as_before
from ..linalg import decompositions
from ..out import deliver
from .distances import CdistBackward0, EuclideanDistBackward0, vector_norm_of
from .sums import parse_keepdim, reduced_dims, reduction

__all__ = ["cdist", "dist", "norm", "renorm"]

_MOST_ROWS_WITHOUT_PRODUCT = {
    "use_mm_for_euclid_dist_if_necessary": 25,
    "use_mm_for_euclid_dist": -1,
    "donot_use_mm_for_euclid_dist": math.inf,
}


class LinalgVectorNormBackward0(Reduction):
    """Where a norm has a kink, at the origin for one, the gradient is 0."""

    scalars = ("ord",)

    def forward(self, xp: Namespace, input: Array, ord: float) -> Array:
        return vector_norm_of(xp, input, ord, self.dims, self.keepdim)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor, ord: float) -> Tensor | None:
        grad, result = self.restored(grad), self.restored(result)
        if ord == 0:
            return None
        if ord == 1:
            return grad * input.sign()
        if ord == 2:
            return grad * (input / result).masked_fill(result == 0, 0)
        if math.isinf(ord):
            winners = (input.abs() == result) | input.isnan()
            return grad / winners.sum(self.dims, keepdim=True) * winners * input.sign()
        derivative = input.sign() * (input.abs() / result) ** (ord - 1)
        return grad * derivative.masked_fill((input == 0) | (result == 0), 0)


def _in_dtype(input: Tensor, dtype: dtypes.dtype | None) -> Tensor:
    if not input._metadata.dtype.is_floating_point:
        checks.floating(input, "linalg.vector_norm: Expected a floating point or complex tensor as input.")
    if dtype is None:
        return input
    dtype = parse_dtype(dtype)
    if promotion.promote_types(dtype, input.dtype) is not dtype:
        raise RuntimeError(
            f"norm: {input.dtype} should be convertible without narrowing to the specified dtype {dtype}"
        )
    return input.to(dtype)


def _vector_norm(input: Tensor, ord: Any, dim: Ints | None, keepdim: bool) -> Tensor:
    op, ord = reduction(LinalgVectorNormBackward0, input, dim, keepdim), checks.number(ord)
    if (ord < 0 or ord == math.inf) and any(input.shape[each] == 0 for each in op.dims):
        raise RuntimeError(f"linalg.vector_norm cannot compute the {ord} norm on an empty tensor or dimension")
    return apply(op, input, ord)


def _matrix_norm(input: Tensor, ord: float | str, dim: Ints | None, keepdim: bool) -> Tensor:
    keepdim, dims = parse_keepdim(keepdim), reduced_dims(dim, input.ndim)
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


def _norm(input: Tensor, p: float | str | None, dim: Ints | None, keepdim: bool) -> Tensor:
    if isinstance(p, str) and p != "fro":
        return _matrix_norm(input, p, dim, keepdim)
    return _vector_norm(input, 2 if p is None or p == "fro" else p, dim, keepdim)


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
    return deliver(_norm(_in_dtype(input, dtype), p, dim, keepdim), out)


@public
@also_named(input="A")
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
    count = len(reduced_dims(dim, A.ndim))
    if count > 2 and (ord is not None or dim is not None):
        raise RuntimeError(f"linalg.norm: with `ord` or `dim`, the input or dim must be 1D or 2D. Got {count} axes.")
    if ord is not None and (count == 2 or isinstance(ord, str)):
        return deliver(_matrix_norm(A, ord, dim, keepdim), out)
    return deliver(_vector_norm(A, 2 if ord is None else ord, dim, keepdim), out)


@public
@also_named(input="x")
def vector_norm(
    x: Tensor,
    ord: float = 2,
    dim: Ints | None = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The norm of all the elements along `dim`, taken as one vector. A new tensor.

    >>> linalg.vector_norm(tensor([[3.0], [4.0]]))
    tensor(5.)
    """
    return deliver(_vector_norm(_in_dtype(x, dtype), ord, dim, keepdim), out)


@public
@also_named(input="A")
def matrix_norm(
    A: Tensor,
    ord: float | str = "fro",
    dim: Sequence[int] = (-2, -1),
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The norm of each matrix. A new tensor.

    >>> linalg.matrix_norm(ones(2, 2))
    tensor(2.)
    """
    if len(shapes.sequence(dim, "dim")) != 2:
        raise RuntimeError(f"linalg.matrix_norm: dim must be a 2-tuple. Got {dim}")
    return vector_or_matrix_norm(A, ord, dim, keepdim, dtype=dtype, out=out)


@public
def renorm(input: Tensor, p: float, dim: int, maxnorm: float, *, out: Tensor | None = None) -> Tensor:
    """A copy in which each slice along `dim` is scaled down, if its p-norm is more than `maxnorm`.

    >>> renorm(tensor([[3.0, 4.0], [0.3, 0.4]]), 2, 0, 1)
    tensor([[0.6000, 0.8000],
            [0.3000, 0.4000]])
    """
    if input.ndim < 2 or p <= 0 or maxnorm < 0:
        raise RuntimeError(
            f"renorm needs at least 2 dimensions, p > 0 and maxnorm >= 0, not {input.ndim}, {p} and {maxnorm}"
        )
    others = [each for each in range(input.ndim) if each != shapes.wrap_dim(dim, input.ndim)]
    norms = vector_norm(input, p, others, keepdim=True)
    return deliver((input * (maxnorm / (norms + 1e-7)).where(norms > maxnorm, 1)).contiguous(), out)


@public
def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """The norm of the difference. A new tensor.

    >>> dist(tensor([3.0, 0.0]), tensor([0.0, 4.0]))
    tensor(5.)
    """
    return (input - other).norm(p)


def _has_out_by_position(*args: Any, **kwargs: Any) -> bool:
    return len(args) + ("dtype" in kwargs) == 6 or isinstance(args[-1] if len(args) == 5 else None, Tensor)


@public
@or_as_before(_has_out_by_position, norm)
def norm_method(
    self: Tensor,
    p: float | str | None = "fro",
    dim: Ints | None = None,
    keepdim: bool = False,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """The p-norm of all the elements, or along `dim`; by default their Euclidean length. A new tensor.

    >>> tensor([3.0, 4.0]).norm()
    tensor(5.)
    """
    return _norm(_in_dtype(self, dtype), p, dim, keepdim)


@public
def cdist(x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = "use_mm_for_euclid_dist_if_necessary") -> Tensor:
    """The distance from each row of `x1` to each row of `x2`. A new tensor.

    With `p=2` and more than 25 rows it uses a matrix product, unless `compute_mode` says otherwise.

    >>> cdist(tensor([[0.0, 0.0]]), tensor([[3.0, 4.0], [0.0, 1.0]]))
    tensor([[5., 1.]])
    """
    if compute_mode not in _MOST_ROWS_WITHOUT_PRODUCT:
        raise ValueError(
            f"{compute_mode} is not a valid value for compute_mode\nUse one of {', '.join(_MOST_ROWS_WITHOUT_PRODUCT)}."
        )
    if min(x1.ndim, x2.ndim) < 2 or x1.shape[-1] != x2.shape[-1] or p < 0:
        raise RuntimeError(
            f"cdist needs p >= 0 and matrices with the same number of columns, "
            f"not p={p}, {list(x1.shape)} and {list(x2.shape)}"
        )
    uses_product = p == 2 and max(x1.shape[-2], x2.shape[-2]) > _MOST_ROWS_WITHOUT_PRODUCT[compute_mode]
    return apply(EuclideanDistBackward0() if uses_product else CdistBackward0(), x1, x2, checks.number(p))
