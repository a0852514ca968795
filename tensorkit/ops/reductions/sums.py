"""Sums, products and counts over some axes, or over all of them."""

from __future__ import annotations

import functools
from typing import Any, TypeVar

import numpy as np

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import ExpandBackward0, SumBackward0, SumBackward1
from ...core.basic_ops import Reduction as Reduction
from ...core.op import apply
from ...core.tensor import Tensor
from ...data_types.parsing import parse_dtype
from ...hints import Array, Ints, Namespace, Shape
from .. import checks
from ..out import deliver

__all__ = ["all", "any", "count_nonzero", "logsumexp", "mean", "prod", "sum"]

Kind = TypeVar("Kind", bound=Reduction)


def reduction(kind: type[Kind], input: Tensor, dim: Ints | None, keepdim: bool, *settings: Any) -> Kind:
    """Read the arguments that all reductions share, and give the operation that they ask for."""
    if type(keepdim) is not bool:
        keepdim = parse_keepdim(keepdim)
    if dim is not None and type(dim) is not int:
        dim = shapes.integers(dim, "dim")
    op: Kind = _reduction(kind, input._metadata.ndim, dim, keepdim, settings)  # type: ignore[arg-type]
    return op


@functools.lru_cache(maxsize=1024)
def _reduction(kind: Any, ndim: int, dim: Ints | None, keepdim: bool, settings: tuple[Any, ...]) -> Any:
    return kind(reduced_dims(dim, ndim), keepdim, *settings)


def reduced_dims(dim: Ints | None, ndim: int) -> Shape:
    """No dims, or an empty list of them, means all."""
    dims = () if dim is None else shapes.wrap_dims(dim, ndim)
    return dims if dims and ndim else tuple(range(ndim))


def parse_keepdim(keepdim: object) -> bool:
    if not isinstance(keepdim, bool | np.bool_):
        raise TypeError(
            f"argument 'keepdim' must be bool, not {type(keepdim).__name__}. For several dims, pass a tuple."
        )
    return bool(keepdim)


def total_dtype(input: Tensor, dtype: dtypes.dtype | None, out: Tensor | None) -> dtypes.dtype:
    if dtype is not None:
        return parse_dtype(dtype)
    if out is not None:
        return out.dtype
    return given if (given := input._metadata.dtype).is_floating_point else dtypes.int64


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
    kind = SumBackward0 if dim is None else SumBackward1
    if dtype is None and out is None:
        return apply(reduction(kind, input, dim, keepdim), input)
    return deliver(apply(reduction(kind, input, dim, keepdim, total_dtype(input, dtype, out)), input), out)


class ReductionInDtype(Reduction):
    """Converts its input first, if a `dtype` is given."""

    dtype: dtypes.dtype | None = None
    is_predictable = True

    def compute_dtype(self) -> dtypes.dtype | None:
        return self.dtype


class MeanBackward0(ReductionInDtype):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.total(input, self.dims, self.keepdim) / self.count

    def grad_input(self, grad: Tensor) -> Tensor:
        return apply(ExpandBackward0(self.input_shape), self.restored(grad)) / self.count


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
    wanted = input._metadata.dtype if dtype is None else parse_dtype(dtype)
    if not wanted.is_floating_point:
        raise RuntimeError(
            "mean(): could not infer output dtype. Input dtype must be either a floating point or complex dtype. "
            f"Got: {wanted._old_name}\nAn average is seldom whole. Use x.float().mean()."
        )
    kind = MeanBackward0 if dim is None else MeanBackward1
    if out is None:
        return apply(reduction(kind, input, dim, keepdim, wanted), input)
    return deliver(apply(reduction(kind, input, dim, keepdim, total_dtype(input, dtype, out)), input), out)


def product_before(input: Tensor, dim: int) -> Tensor:
    """At each position, the product of the elements before it."""
    shifted = input.roll(1, dim)
    shifted.select(dim, 0).fill_(1)
    return shifted.cumprod(dim)


class ProdBackward0(ReductionInDtype):
    """Each element's derivative is the product of all the others."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.multiply.reduce(input, self.dims, input.dtype, keepdims=self.keepdim)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        if input.is_meta or input.all():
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
    kind, dim = (ProdBackward0, None) if dim is None else (ProdBackward1, shapes.whole(dim, "dim"))
    return deliver(apply(reduction(kind, input, dim, keepdim, total_dtype(input, dtype, out)), input), out)


class LogsumexpBackward0(ReductionInDtype):
    def forward(self, xp: Namespace, input: Array) -> Array:
        peak = xp.maximum.reduce(input, self.dims, keepdims=True) if input.size else 0.0
        peak = xp.where(xp.isinf(peak), 0, peak)
        result = xp.log(xp.add.reduce(xp.exp(input - peak), self.dims, keepdims=True)) + peak
        return result if self.keepdim else result.squeeze(self.dims)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        return self.restored(grad) * (input - self.restored(result)).exp()


@public
def logsumexp(input: Tensor, dim: Ints, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """`log(sum(exp(input)))` along `dim`, without overflowing. A new tensor.

    >>> logsumexp(tensor([1000.0, 1000.0]), dim=0)
    tensor(1000.6932)
    """
    op = reduction(LogsumexpBackward0, input, dim, keepdim, dtypes.floating(input._metadata.dtype))
    return deliver(apply(op, input), out, may_cast=True)


class AllTrue(Reduction):
    gives_bytes: bool  # uint8 stood for bool in old versions of PyTorch, and still does here.
    is_predictable = True

    def result_dtype(self) -> dtypes.dtype:
        return dtypes.uint8 if self.gives_bytes else dtypes.bool_

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.logical_and.reduce(input, self.dims, keepdims=self.keepdim)


class AnyTrue(AllTrue):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.logical_or.reduce(input, self.dims, keepdims=self.keepdim)


def _test(kind: type[AllTrue], input: Tensor, dim: Ints | None, keepdim: bool, out: Tensor | None) -> Tensor:
    """Unlike the other reductions, these take an empty list of dims to mean none."""
    gives_bytes = (input if out is None else out)._metadata.dtype is dtypes.uint8
    op = kind((), False, gives_bytes) if dim in ((), []) else reduction(kind, input, dim, keepdim, gives_bytes)
    return deliver(apply(op, input), out)


@public
def all(input: Tensor, dim: Ints | None = None, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """Whether every element is true, overall or along `dim`. A new tensor.

    >>> (tensor([1, 2]) > 1).all()
    tensor(False)
    """
    return _test(AllTrue, input, dim, keepdim, out)


@public
def any(input: Tensor, dim: Ints | None = None, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """Whether some element is true, overall or along `dim`. A new tensor.

    >>> (tensor([1, 2]) > 1).any()
    tensor(True)
    """
    return _test(AnyTrue, input, dim, keepdim, out)


class CountNonzero(Reduction):
    def result_dtype(self) -> dtypes.dtype:
        return dtypes.int64

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.add.reduce(input.astype(bool), self.dims, "int64")


@public
def count_nonzero(input: Tensor, dim: Ints | None = None) -> Tensor:
    """How many elements are not 0, overall or along `dim`. A new tensor.

    >>> count_nonzero(tensor([3, 0, 1]))
    tensor(2)
    """
    return apply(reduction(CountNonzero, checks.tensor(input), dim, False), input)
