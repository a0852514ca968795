"""Sums, products and counts over some axes, or over all of them."""

from __future__ import annotations

import math

import numpy as np

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace, Shape
from .. import checks
from ..out import deliver
from ..unported.apply import apply, compute
from ..unported.node import Node

__all__ = ["all", "any", "count_nonzero", "logsumexp", "mean", "prod", "sum"]


class Reduction(Node):
    """Collapses `dims`, to size 1 with `keepdim` and otherwise altogether."""

    dims: Shape
    keepdim: bool

    def restored(self, reduced: Tensor) -> Tensor:
        """Put the collapsed axes back with size 1, so that a result or its gradient lines up with the input."""
        if self.keepdim or not reduced._array.ndim:
            return reduced
        return reduced.reshape([1 if dim in self.dims else size for dim, size in enumerate(self.input_shape)])

    def count(self, shape: Shape) -> int:
        """How many elements go into each result."""
        return math.prod(shape[dim] for dim in self.dims)


def reduced_dims(input: Tensor, dim: Ints | None, keepdim: bool = False) -> Shape:
    """No dims, or an empty list of them, means all."""
    if not isinstance(keepdim, bool | np.bool_):
        raise TypeError(
            f"argument 'keepdim' must be bool, not {type(keepdim).__name__}. For several dims, pass a tuple."
        )
    ndim = input._array.ndim
    dims = () if dim is None else shapes.wrap_dims(dim, ndim)
    return dims if dims and ndim else tuple(range(ndim))


def total_dtype(input: Tensor, dtype: dtypes.dtype | None, out: Tensor | None) -> dtypes.dtype:
    default = input.dtype if input.dtype.is_floating_point else dtypes.int64
    return dtypes.parse(dtype, default if out is None else out.dtype)


class SumBackward0(Reduction):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.total(input, self.dims, self.keepdim)

    def grad_input(self, grad: Tensor) -> Tensor:
        return self.restored(grad).expand(self.input_shape)


class SumBackward1(SumBackward0):
    """Over chosen axes."""


@public
def sum(
    input: Tensor,
    dim: Ints | None = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Add up everything, or along `dim`, which then disappears. Integers and bools give int64. A new tensor.

    >>> tensor([[1, 2], [3, 4]]).sum(dim=0)
    tensor([4, 6])
    """
    node = (SumBackward0 if dim is None else SumBackward1)(reduced_dims(input, dim, keepdim), keepdim)
    if dtype is None and out is None and not input.dtype.is_floating_point:
        return apply(node, input)  # integers are widened as they are read, with no copy
    return deliver(apply(node, input, dtype=total_dtype(input, dtype, out)), out)


class MeanBackward0(Reduction):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.total(input, self.dims, self.keepdim) / self.count(input.shape)

    def grad_input(self, grad: Tensor) -> Tensor:
        return self.restored(grad).expand(self.input_shape) / self.count(self.input_shape)


class MeanBackward1(MeanBackward0):
    """Over chosen axes."""


@public
def mean(
    input: Tensor,
    dim: Ints | None = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The average of everything, or along `dim`. It needs floats. A new tensor.

    >>> tensor([[1.0, 2.0], [3.0, 5.0]]).mean(dim=1, keepdim=True)
    tensor([[1.5000],
            [4.0000]])
    """
    if not dtypes.parse(dtype, input.dtype).is_floating_point:
        raise RuntimeError(
            "mean(): could not infer output dtype. Input dtype must be either a floating point or complex dtype. "
            f"Got: {dtypes.parse(dtype, input.dtype)._old_name}\nAn average is seldom whole. Use x.float().mean()."
        )
    node = (MeanBackward0 if dim is None else MeanBackward1)(reduced_dims(input, dim, keepdim), keepdim)
    return deliver(apply(node, input, dtype=total_dtype(input, dtype, out)), out)


def product_before(input: Tensor, dim: int) -> Tensor:
    """At each position, the product of the elements before it."""
    shifted = input.roll(1, dim)
    shifted.select(dim, 0).fill_(1)
    return shifted.cumprod(dim)


class ProdBackward0(Reduction):
    """Each element's slope is the product of all the others."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        return input.prod(self.dims, input.dtype, keepdims=self.keepdim)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        if input.all():
            return self.restored(grad) * (self.restored(result) / input)
        # With a 0 about, dividing will not do: multiply what comes before by what comes after.
        rows, dim = (input, self.dims[0]) if len(self.dims) == 1 else (input.reshape(-1), 0)
        others = product_before(rows, dim) * product_before(rows.flip(dim), dim).flip(dim)
        return self.restored(grad) * others.reshape(input.shape)


class ProdBackward1(ProdBackward0):
    """Over one axis."""


@public
def prod(
    input: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Multiply everything together, or along `dim`. A new tensor.

    >>> tensor([2, 3, 4]).prod()
    tensor(24)
    """
    dims = reduced_dims(input, None if dim is None else shapes.whole(dim, "dim"), keepdim)
    node = (ProdBackward0 if dim is None else ProdBackward1)(dims, keepdim)
    return deliver(apply(node, input, dtype=total_dtype(input, dtype, out)), out)


class LogsumexpBackward0(Reduction):
    def forward(self, xp: Namespace, input: Array) -> Array:
        peak = input.max(self.dims, keepdims=True) if input.size else 0.0
        peak = xp.where(xp.isinf(peak), 0, peak)
        result = xp.log(xp.exp(input - peak).sum(self.dims, keepdims=True)) + peak
        return result if self.keepdim else result.squeeze(self.dims)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        return self.restored(grad) * (input - self.restored(result)).exp()


@public
def logsumexp(input: Tensor, dim: Ints, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """`log(sum(exp(input)))` along `dim`, without overflowing. A new tensor.

    >>> logsumexp(tensor([1000.0, 1000.0]), dim=0)
    tensor(1000.6932)
    """
    node = LogsumexpBackward0(reduced_dims(input, dim, keepdim), keepdim)
    return deliver(apply(node, input, dtype=dtypes.floating(input.dtype)), out, may_cast=True)


def _ask(question: str, input: Tensor, dim: Ints | None, keepdim: bool, out: Tensor | None) -> Tensor:
    dims = () if dim in ((), []) else reduced_dims(input, dim, keepdim)
    answer = compute(lambda xp, array: getattr(array, question)(dims, keepdims=keepdim), input)
    wants_bytes = (input if out is None else out).dtype is dtypes.uint8
    return deliver(answer.byte() if wants_bytes else answer, out)


@public
def all(input: Tensor, dim: Ints | None = None, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """Whether every element is true, overall or along `dim`. A new tensor.

    >>> (tensor([1, 2]) > 1).all()
    tensor(False)
    """
    return _ask("all", input, dim, keepdim, out)


@public
def any(input: Tensor, dim: Ints | None = None, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """Whether some element is true, overall or along `dim`. A new tensor.

    >>> (tensor([1, 2]) > 1).any()
    tensor(True)
    """
    return _ask("any", input, dim, keepdim, out)


@public
def count_nonzero(input: Tensor, dim: Ints | None = None) -> Tensor:
    """How many elements are not 0, overall or along `dim`. A new tensor.

    >>> count_nonzero(tensor([3, 0, 1]))
    tensor(2)
    """
    return sum(checks.tensor(input) != 0, dim)
