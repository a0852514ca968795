"""Working along an axis from one end: running totals, products and extremes, and differences."""

from __future__ import annotations

from collections.abc import Sequence

from ... import layouts, return_types, shapes
from ...boundary import public
from ...core import dtypes
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...data_types.parsing import parse_dtype
from ...devices.summation import widest
from ...hints import Array, Namespace
from .. import checks
from ..comparison.sorting import ValueSelection
from ..indexing.joining import cat
from ..out import deliver, deliver_all
from ..tables import table
from .sums import product_before, total_dtype

__all__ = ["cummax", "cummin", "cumprod", "cumsum", "diff", "logcumsumexp", "trapezoid", "trapz"]


class Scan(Op):
    """Keeps every partial result along `dim`."""

    dim: int
    dtype: dtypes.dtype
    is_predictable = True

    def rule(self, input: Metadata) -> Metadata:
        self.dim = shapes.wrap_dim(self.dim, input.ndim)
        return input.new(dtype=self.dtype)

    def from_the_end(self, input: Tensor) -> Tensor:
        """At each position, the sum from there to the end."""
        return input.flip(self.dim).cumsum(self.dim).flip(self.dim)


class CumsumBackward0(Scan):
    def forward(self, xp: Namespace, input: Array) -> Array:
        if not input.ndim:
            return input
        return xp.add.accumulate(input, self.dim, widest(input)).astype(self.result.numpy_dtype, copy=False)

    def grad_input(self, grad: Tensor) -> Tensor:
        return self.from_the_end(grad)


class CumprodBackward0(Scan):
    def forward(self, xp: Namespace, input: Array) -> Array:
        if not input.ndim:
            return input
        return xp.multiply.accumulate(input, self.dim, widest(input)).astype(self.result.numpy_dtype, copy=False)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        if not input.ndim:
            return grad
        if input.is_meta or input.all():
            return self.from_the_end(grad * result) / input
        # With a 0 about, dividing will not do: carry each later gradient back through the factors between.
        carried = grad.clone()
        for position in reversed(range(input.size(self.dim) - 1)):
            later = carried.select(self.dim, position + 1).clone() * input.select(self.dim, position + 1)
            carried.select(self.dim, position).add_(later)
        return carried * product_before(input, self.dim)


def _scan(kind: type[Scan], input: Tensor, dim: int, dtype: dtypes.dtype | None, out: Tensor | None) -> Tensor:
    op = kind(shapes.whole(dim, "dim"), total_dtype(input, dtype, out))
    if dtype is None and out is None:
        return apply(op, input)  # Integers are widened as they are read, with no copy.
    return deliver(apply(op, input.to(op.dtype)), out)


def _scan_(kind: type[Scan], input: Tensor, dim: int, dtype: dtypes.dtype | None) -> Tensor:
    if parse_dtype(dtype, input.dtype) is not input.dtype:
        raise RuntimeError(f"provided dtype must match the dtype of self tensor, which is {input.dtype}")
    return apply_(kind(shapes.whole(dim, "dim"), input.dtype), checks.tensor(input))


@public
def cumsum(input: Tensor, dim: int, *, dtype: dtypes.dtype | None = None, out: Tensor | None = None) -> Tensor:
    """The running total along `dim`. A new tensor.

    >>> cumsum(tensor([1, 2, 3, 4]), dim=0)
    tensor([ 1,  3,  6, 10])
    """
    return _scan(CumsumBackward0, input, dim, dtype, out)


@public
def cumsum_(input: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """`cumsum`, in place.

    >>> tensor([1, 2, 3, 4]).cumsum_(0)
    tensor([ 1,  3,  6, 10])
    """
    return _scan_(CumsumBackward0, input, dim, dtype)


@public
def cumprod(input: Tensor, dim: int, *, dtype: dtypes.dtype | None = None, out: Tensor | None = None) -> Tensor:
    """The running product along `dim`. A new tensor.

    >>> cumprod(tensor([1, 2, 3, 4]), dim=0)
    tensor([ 1,  2,  6, 24])
    """
    return _scan(CumprodBackward0, input, dim, dtype, out)


@public
def cumprod_(input: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """`cumprod`, in place.

    >>> tensor([1, 2, 3, 4]).cumprod_(0)
    tensor([ 1,  2,  6, 24])
    """
    return _scan_(CumprodBackward0, input, dim, dtype)


@public
def logcumsumexp(input: Tensor, dim: int, *, out: Tensor | None = None) -> Tensor:
    """`input.exp().cumsum(dim).log()`, without overflow on the way. A new tensor.

    >>> logcumsumexp(tensor([1000.0, 1000.0]), 0)
    tensor([1000.0000, 1000.6932])
    """
    checks.floating(input, "logcumsumexp needs floating point input")
    dim, total = shapes.wrap_dim(dim, input.ndim), input.clone(memory_format=layouts.contiguous_format)
    length, reach = input.shape[dim] if input.ndim else 1, 1
    while reach < length:  # Each round doubles how far back the sums reach.
        later = total.narrow(dim, reach, length - reach).logaddexp(total.narrow(dim, 0, length - reach))
        total, reach = cat([total.narrow(dim, 0, reach), later], dim), reach * 2
    return deliver(total, out)


class CumulativeExtreme(ValueSelection):
    """An element gets the gradient of every place at which it is the extreme so far."""

    def grad_input(self, grad: Tensor, indices: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape).scatter_add(self.dim, indices, grad)


class CummaxBackward0(CumulativeExtreme):
    pass


class CumminBackward0(CumulativeExtreme):
    pass


class CumulativeIndices(Op):
    """At each position, the index of the largest or the smallest element so far."""

    dim: int
    largest: bool
    is_predictable = True

    def rule(self, input: Metadata) -> Metadata:
        return input.new(dtype=dtypes.int64)

    @table
    def positions(self, xp: Namespace) -> Array:
        return xp.arange(self.input_shape[self.dim]).reshape(-1, *[1] * (self.result.ndim - 1 - self.dim))

    def forward(self, xp: Namespace, input: Array) -> Array:
        if not input.ndim:
            return xp.zeros((), "int64")
        extremes = (xp.maximum if self.largest else xp.minimum).accumulate(input, self.dim)
        takes_over = (input == extremes) | (input != input)
        return xp.maximum.accumulate(takes_over * self.positions, self.dim)


def _extremes_so_far(kind: type[CumulativeExtreme], input: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    dim = shapes.wrap_dim(dim, input._metadata.ndim)
    indices = apply(CumulativeIndices(dim, kind is CummaxBackward0), input)
    return apply(kind(dim, True), input, indices), indices


@public
def cummax(input: Tensor, dim: int, *, out: Sequence[Tensor] | None = None) -> return_types.cummax:
    """The largest element so far along `dim`, and its index. New tensors.

    >>> cummax(tensor([1, 3, 2]), 0).values
    tensor([1, 3, 3])
    """
    return return_types.cummax(*deliver_all(_extremes_so_far(CummaxBackward0, input, dim), out))


@public
def cummin(input: Tensor, dim: int, *, out: Sequence[Tensor] | None = None) -> return_types.cummin:
    """The smallest element so far along `dim`, and its index. New tensors.

    >>> cummin(tensor([2, 3, 1]), 0).values
    tensor([2, 2, 1])
    """
    return return_types.cummin(*deliver_all(_extremes_so_far(CumminBackward0, input, dim), out))


@public
def diff(
    input: Tensor,
    n: int = 1,
    dim: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Each element minus the one before it, `n` times over. A new tensor.

    >>> diff(tensor([1, 4, 9]))
    tensor([3, 5])
    """
    if not input.ndim or n < 0:
        raise RuntimeError("diff expects input to be at least one-dimensional, and n not to be negative")
    if n and (prepend is not None or append is not None):
        input = cat([each for each in (prepend, input, append) if each is not None], dim)
    for _ in range(min(n, input.size(dim))):
        later, earlier = (input.narrow(dim, start, input.size(dim) - 1) for start in (1, 0))
        input = later ^ earlier if input.dtype is dtypes.bool_ else later - earlier
    return deliver(input if n else input.clone(), out)


@public
def trapezoid(y: Tensor, x: Tensor | None = None, *, dx: float | None = None, dim: int = -1) -> Tensor:
    """The area under the line through the points, which are at `x`, or else `dx` or 1 apart. A new tensor.

    >>> trapezoid(tensor([0.0, 1.0, 1.0]), tensor([0.0, 0.5, 1.0]))
    tensor(0.7500)
    """
    if x is not None and dx is not None:
        raise TypeError("trapezoid() takes the positions x or their spacing dx, not both")
    dim = shapes.wrap_dim(dim, y.ndim) - y.ndim
    if not (length := y.size(dim)):
        return y.sum(dim)
    heights = y.narrow(dim, 0, length - 1) + y.narrow(dim, 1, length - 1)
    if x is None:
        return heights.sum(dim) * (1 if dx is None else checks.number(dx)) / 2
    if x.ndim == 1:
        if len(x) != length:
            raise RuntimeError(
                f"trapezoid: There must be one `x` value for each sample point, not {len(x)} for {length}"
            )
        x = x.view(length, *[1] * (-dim - 1))
    return (heights * diff(x, dim=dim)).sum(dim) / 2


trapz = trapezoid
