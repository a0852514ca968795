"""Products that are built from the matrix product and from broadcasting."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

from ... import layouts, shapes
from ...boundary import public
from ...core.tensor import Tensor
from .. import checks
from ..out import deliver

__all__ = ["inner", "kron", "matrix_power", "tensordot", "vdot"]


@public
def tensordot(a: Tensor, b: Tensor, dims: int | Sequence[Sequence[int]] = 2, out: Tensor | None = None) -> Tensor:
    """Multiply, and sum over the last `dims` axes of `a` and the first of `b`, or over two lists of axes. A new tensor.

    >>> tensordot(ones(2, 3, 4), ones(3, 4, 5)).shape
    torch.Size([2, 5])
    """
    if isinstance(dims, int):
        if not 0 <= dims <= min(a.ndim, b.ndim):
            raise RuntimeError(f"tensordot expects dims from 0 to {min(a.ndim, b.ndim)}, but got dims={dims}")
        dims = list(range(-dims, 0)), list(range(dims))
    if not isinstance(dims, tuple | list) or len(dims) != 2:
        raise TypeError("argument 'dims' must be an int, or a pair of lists of axes")
    ours, theirs = (
        [shapes.wrap_dim(axis, each.ndim) for axis in shapes.sequence(axes, "dims")]
        for each, axes in zip((a, b), dims, strict=True)
    )
    for our, their in zip(ours, theirs, strict=False):  # An axis of size 1 is broadcast, so the other is just summed.
        if a.shape[our] == 1 != b.shape[their]:
            b = b.sum(their, keepdim=True, dtype=b.dtype)
        elif b.shape[their] == 1 != a.shape[our]:
            a = a.sum(our, keepdim=True, dtype=a.dtype)
    summed, others = [a.shape[axis] for axis in ours], [b.shape[axis] for axis in theirs]
    if summed != others:
        raise RuntimeError(f"contracted dimensions need to match, but they have sizes {summed} and {others}")
    a = a.permute([axis for axis in range(a.ndim) if axis not in ours] + ours)
    b = b.permute(theirs + [axis for axis in range(b.ndim) if axis not in theirs])
    rows, columns, length = a.shape[: a.ndim - len(ours)], b.shape[len(ours) :], math.prod(summed)
    return deliver((a.reshape(rows.numel(), length) @ b.reshape(length, columns.numel())).view(rows + columns), out)


@public
def inner(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Multiply, and sum over the last axis of both. A new tensor.

    >>> inner(tensor([1, 2]), tensor([10, 100]))
    tensor(210)
    """
    return deliver(tensordot(input, other, ([-1], [-1])) if input.ndim and other.ndim else input * other, out)


@public
def kron(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A block for each element of `input`: that element times `other`. A new tensor.

    >>> kron(tensor([1, 10]), tensor([1, 2]))
    tensor([ 1,  2, 10, 20])
    """
    ndim = max(input.ndim, other.ndim)
    blocks, within = ((1,) * (ndim - each.ndim) + tuple(each.shape) for each in (input, other))
    coarse = input.reshape([each for size in blocks for each in (size, 1)])
    fine = other.reshape([each for size in within for each in (1, size)])
    return deliver((coarse * fine).reshape([count * size for count, size in zip(blocks, within, strict=True)]), out)


@public
def matrix_power(input: Tensor, n: int, *, out: Tensor | None = None) -> Tensor:
    """A square matrix multiplied by itself. A negative power is one of the inverse. A new tensor.

    >>> matrix_power(tensor([[1, 1], [1, 0]]), 10)
    tensor([[89, 55],
            [55, 34]])
    """
    if input.ndim < 2 or input.shape[-1] != input.shape[-2]:
        raise RuntimeError(f"linalg.matrix_power: A must be batches of square matrices, not {list(input.shape)}")
    if shapes.whole(n, "n") < 0:
        return deliver(input.inverse() if n == -1 else _power(input.inverse(), -n), out)
    return deliver(_power(input, n), out)


def _power(input: Tensor, n: int) -> Tensor:
    if n < 2:
        copy = input.clone(memory_format=layouts.contiguous_format)
        return copy if n else copy.copy_(input.new_ones(input.shape[-1]).diag())
    half = _power(input, n // 2) if n > 3 else input
    return half @ half @ input if n % 2 else half @ half


@public
def vdot(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For real numbers, the same as `dot`. A new tensor.

    >>> vdot(tensor([1, 2]), tensor([10, 100]))
    tensor(210)
    """
    return deliver(input.dot(other), out)


@public
def vecdot(x: Tensor, y: Tensor, *, dim: int = -1, out: Tensor | None = None) -> Tensor:
    """The dot product of each pair of vectors along `dim`, with broadcasting. A new tensor.

    >>> linalg.vecdot(ones(2, 3), tensor([1.0, 2.0, 3.0]))
    tensor([6., 6.])
    """
    checks.floating(x, "linalg.vecdot: Expected a floating point or complex tensor as input.")
    checks.same_dtype("linalg.vecdot: Expected x and y to have the same dtype", x=x, y=y)
    return deliver((x * y).sum(dim), out)


@public
def multi_dot(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor:
    """The product of several matrices, from left to right. The first and the last may be vectors. A new tensor.

    >>> linalg.multi_dot([ones(2), ones(2, 3), ones(3)])
    tensor(6.)
    """
    ndims = [each.ndim for each in checks.tensors([tensors])]
    if len(ndims) < 2 or not {ndims[0], ndims[-1]} <= {1, 2} or set(ndims[1:-1]) - {2}:
        raise RuntimeError(f"multi_dot(): expected at least 2 matrices, or vectors at the ends, but got {ndims} axes")
    return deliver(functools.reduce(Tensor.matmul, tensors), out)
