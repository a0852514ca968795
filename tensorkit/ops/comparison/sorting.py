"""Ordering and counting. Equal elements keep their order, and nan counts as the largest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ... import memory_order, return_types, shapes
from ...boundary import public
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Namespace, Shape
from .. import checks
from ..out import deliver, deliver_all
from ..results import ValueDependent, apply_several
from ..tables import table

__all__ = ["argsort", "bincount", "msort", "sort", "topk", "unique"]

_NOT_COUNTABLE = "bincount only supports 1-d non-negative integral inputs."


class ValueSelection(Op):
    """The elements along `dim` at indices that were found beforehand. Only those get a gradient."""

    dim: int
    keepdim: bool
    is_predictable = True

    def rule(self, input: Metadata, indices: Metadata) -> Metadata:
        self.dim = shapes.wrap_dim(self.dim, input.ndim)
        return input.new(indices.shape, strides=indices.strides)

    @table
    def other_axes(self, xp: Namespace) -> Array:
        """Each is indexed by 0, 1, 2, ..., in a shape that lines up with that axis of the indices."""
        ranges = xp.indices(self.result.shape, sparse=True)
        return tuple(each for axis, each in enumerate(ranges) if axis != self.dim or not self.keepdim)

    def forward(self, xp: Namespace, input: Array, indices: Array) -> Array:
        if input.ndim < 2:
            return input.take(indices)
        others = self.other_axes
        return input[*others[: self.dim], indices, *others[self.dim :]]

    def grad_input(self, grad: Tensor, indices: Tensor) -> Tensor:
        if not self.keepdim and self.input_shape:
            grad, indices = grad.unsqueeze(self.dim), indices.unsqueeze(self.dim)
        return grad.new_zeros(self.input_shape).scatter_(self.dim, indices, grad)


class SortBackward0(ValueSelection):
    pass


class SortBackward1(ValueSelection):
    """With `stable` given."""


class TopkBackward0(ValueSelection):
    pass


class Argsort(Op):
    """The indices that sort the input along `dim`: the first `k` of them, or all."""

    dim: int
    descending: bool
    k: int | None = None
    is_predictable = True

    def rule(self, input: Metadata) -> Metadata:
        self.dim = shapes.wrap_dim(self.dim, input.ndim)
        self.size = input.shape[self.dim] if input.ndim else 1
        earlier_axes, k = [slice(None)] * self.dim, self.size if self.k is None else self.k
        self.reversal = (*earlier_axes, slice(None, None, -1))
        self.kept = (*earlier_axes, slice(None, -k - 1, -1) if self.descending else slice(k))
        if self.k is None:
            return input.new(dtype=dtypes.int64, strides=input.preserved.strides)
        if not 0 <= k <= self.size:
            raise RuntimeError(f"selected index k out of range\nk is {k}, and dim {self.dim} has {self.size} elements.")
        if input.dtype is dtypes.bool_:
            raise RuntimeError("topk does not support bool dtypes on CPU\nConvert the mask with .long().")
        return input.new(tuple(k if dim == self.dim else size for dim, size in enumerate(input.shape)), dtypes.int64)

    def forward(self, xp: Namespace, input: Array) -> Array:
        if not input.ndim:
            return xp.zeros((), "int64")
        if self.descending:  # Reversing before and after leaves equal elements in their first order.
            order = xp.argsort(input[self.reversal], self.dim, kind="stable")
            return xp.constant(self.size - 1, order.dtype) - order[self.kept]
        order = xp.argsort(input, self.dim, kind="stable")
        return order if self.k is None else order[self.kept].copy()


@public
def argsort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = None, out: Tensor | None = None
) -> Tensor:
    """The indices that would sort the tensor along `dim`. The order is always stable. A new tensor.

    >>> argsort(tensor([30, 10, 20]))
    tensor([1, 2, 0])
    """
    return deliver(apply(Argsort(shapes.whole(dim, "dim"), bool(descending)), checks.tensor(input)), out)


@public
def sort(
    input: Tensor,
    dim: int = -1,
    descending: bool = False,
    *,
    stable: bool | None = None,
    out: Sequence[Tensor] | None = None,
) -> return_types.sort:
    """The values in order along `dim`, and the indices that they came from. New tensors.

    >>> sort(tensor([30, 10, 20]))
    torch.return_types.sort(
    values=tensor([10, 20, 30]),
    indices=tensor([1, 2, 0]))
    """
    dim = shapes.whole(dim, "dim")
    indices = apply(Argsort(dim, bool(descending)), checks.tensor(input))
    values = apply((SortBackward0 if stable is None else SortBackward1)(dim, True), input, indices)
    return return_types.sort(*deliver_all((values, indices), out))


@public
def msort(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The values in order along the first axis. A new tensor.

    >>> msort(tensor([3, 1, 2]))
    tensor([1, 2, 3])
    """
    return deliver(sort(input, 0).values, out)


@public
def topk(
    input: Tensor,
    k: int,
    dim: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    out: Sequence[Tensor] | None = None,
) -> return_types.topk:
    """The `k` largest values along `dim`, or the smallest, and their indices. They always come sorted. New tensors.

    >>> topk(tensor([3, 9, 1, 7]), 2)
    torch.return_types.topk(
    values=tensor([9, 7]),
    indices=tensor([1, 3]))
    """
    dim = shapes.whole(dim, "dim")
    indices = apply(Argsort(dim, bool(largest), shapes.whole(k, "k")), checks.tensor(input))
    results = apply(TopkBackward0(dim, True), input, indices), indices
    return return_types.topk(*(results if out is None else deliver_all(results, out)))


class Unique2Backward0(ValueDependent):
    """The distinct values, on request which of them each element is, and how often each occurs."""

    dim: int | None
    with_inverse: bool

    def rule(self, input: Metadata) -> Any:
        return input.new(()), *[input.new((), dtypes.int64)] * (1 + self.with_inverse)

    def sized(self, declared: Metadata, shape: Shape) -> Metadata:
        """Distinct slices lie one after another in memory."""
        if not self.dim or len(shape) == 1:
            return declared.new(shape)
        within = [dim for dim in reversed(range(len(shape))) if dim != self.dim]
        return declared.new(shape, strides=memory_order.in_order(shape, [*within, self.dim]))

    def forward(self, xp: Namespace, input: Array) -> Array:
        values, *inverse, counts = xp.unique(input, False, self.with_inverse, True, axis=self.dim, equal_nan=False)
        return values, *[each.reshape(input.shape if self.dim is None else -1) for each in inverse], counts

    def grad_input(self, grad: Tensor) -> Tensor:
        raise NotImplementedError("the derivative for 'unique' is not implemented.\nCall it on a detach().")


@public
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct values, or slices along `dim`, always in order. On request, which each element is and how many.

    The results are new tensors.

    >>> unique(tensor([3, 1, 3]), return_counts=True)
    (tensor([1, 3]), tensor([1, 2]))
    """
    if dim is None:  # It is much quicker without the inverse.
        op = Unique2Backward0(None, bool(return_inverse))
    else:
        op = Unique2Backward0(shapes.wrap_dim(dim, input._metadata.ndim), True)
    values, *inverse, counts = apply_several(op, checks.tensor(input))
    extras = inverse * return_inverse + [counts] * return_counts
    return (values, *extras) if extras else values


class Bincount(ValueDependent):
    minlength: int

    def rule(self, input: Metadata, weights: Metadata | None = None) -> Any:
        if input.dtype._kind is not Kind.INTEGER:
            raise dtype_errors.not_implemented("bincount", input.dtype)
        if input.ndim != 1:
            raise RuntimeError(_NOT_COUNTABLE)
        if self.minlength < 0:
            raise RuntimeError("minlength should be >= 0")
        if weights is None:
            return (input.new((), dtypes.int64),)
        if weights.shape != input.shape:
            raise RuntimeError("weights should be 1-d and have the same length as input")
        return (input.new((), dtypes.float32 if weights.dtype is dtypes.float32 else dtypes.float64),)

    def forward(self, xp: Namespace, input: Array, weights: Array = None) -> Array:
        if input.size and xp.read(input.min(), "check") < 0:
            raise RuntimeError(_NOT_COUNTABLE)
        self.backend.check_room(8 * max(self.minlength, xp.read(input.max(), "size") if input.size else 0))
        return (xp.bincount(input, None if weights is None else weights.astype("float64"), self.minlength),)


@public
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each of 0, 1, 2, ... occurs, or the sum of its weights. A new tensor.

    >>> bincount(tensor([0, 2, 2]))
    tensor([1, 0, 2])
    """
    op, is_empty = Bincount(shapes.whole(minlength, "minlength")), not input._metadata.numel
    (counts,) = (
        apply_several(op, input) if weights is None or is_empty else apply_several(op, input, checks.tensor(weights))
    )
    return counts
