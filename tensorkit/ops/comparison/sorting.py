"""Ordering and counting. Equal elements keep their order, and nan counts as the largest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ... import layouts, return_types, shapes
from ...boundary import public
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.tensor import Tensor
from ...devices import carefully
from ...devices.transfers import value_of
from ...errors import dtype_errors
from ...hints import Array, Namespace
from .. import checks
from ..out import deliver, deliver_all
from ..unported.apply import apply, as_result, compute
from ..unported.node import Node

__all__ = ["argsort", "bincount", "sort", "topk", "unique"]


class Picked(Node):
    """Elements picked along `dim` by indices that were found beforehand. Only those get a gradient."""

    dim: int
    keepdim: bool

    def forward(self, xp: Namespace, input: Array, indices: Array) -> Array:
        if not input.ndim:
            return input
        with_dim = indices if self.keepdim else xp.expand_dims(indices, self.dim)
        return xp.take_along_axis(input, with_dim, self.dim).reshape(indices.shape)

    def grad_input(self, grad: Tensor, indices: Tensor) -> Tensor:
        if not self.keepdim and self.input_shape:
            grad, indices = grad.unsqueeze(self.dim), indices.unsqueeze(self.dim)
        return grad.new_zeros(self.input_shape).scatter_(self.dim, indices, grad)


class SortBackward0(Picked):
    pass


class SortBackward1(Picked):
    """With `stable` given."""


class TopkBackward0(Picked):
    pass


@public
def argsort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = None, out: Tensor | None = None
) -> Tensor:
    """The indices that would sort the tensor along `dim`. The order is always stable. A new tensor.

    >>> argsort(tensor([30, 10, 20]))
    tensor([1, 2, 0])
    """
    dim = shapes.wrap_dim(dim, input._array.ndim)

    def order(xp: Namespace, array: Array) -> Array:
        if not array.ndim:
            return xp.zeros((), "int64")
        if not descending:
            return xp.argsort(array, dim, kind="stable")
        # Reversing before and after leaves equal elements in their first order.
        return array.shape[dim] - 1 - xp.flip(xp.argsort(xp.flip(array, dim), dim, kind="stable"), dim)

    return deliver(compute(order, input, strides=layouts.for_copy(input._geometry)), out)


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
    indices = argsort(input, dim, descending)
    node = (SortBackward0 if stable is None else SortBackward1)(shapes.wrap_dim(dim, input.ndim), True)
    return return_types.sort(*deliver_all([apply(node, input, indices, strides=indices.stride()), indices], out))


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
    indices, dim = argsort(input, dim, largest), shapes.wrap_dim(dim, input.ndim)
    size = input.size(dim) if input.ndim else 1
    if not 0 <= shapes.whole(k, "k") <= size:
        raise RuntimeError(f"selected index k out of range\nk is {k}, and dim {dim} has {size} elements.")
    if input.dtype is dtypes.bool_:
        raise RuntimeError("topk does not support bool dtypes on CPU\nConvert the mask with .long().")
    if input.ndim:
        indices = indices.narrow(dim, 0, k).clone(memory_format=layouts.contiguous_format)
    return return_types.topk(*deliver_all([apply(TopkBackward0(dim, True), input, indices), indices], out))


class Unique2Backward0(Node):
    def forward(self, xp: Namespace, input: Array, values: Array) -> Array:
        return values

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
    backend = input._backend
    axis = None if dim is None else shapes.wrap_dim(dim, input.ndim)
    array = (input.float() if input.dtype._is_half else input)._array
    found, inverse, counts = carefully(
        backend, array.size, lambda: backend.xp.unique(array, False, True, True, axis=axis, equal_nan=False)
    )
    values = apply(Unique2Backward0(), input, as_result(found, input.dtype, backend))
    extras = [inverse.reshape(input.shape if axis is None else -1)] * return_inverse + [counts] * return_counts
    return (values, *[as_result(each, dtypes.int64, backend) for each in extras]) if extras else values


@public
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each of 0, 1, 2, ... occurs, or the sum of its weights. A new tensor.

    >>> bincount(tensor([0, 2, 2]))
    tensor([1, 0, 2])
    """
    if input.dtype._kind is not Kind.INTEGER:
        raise dtype_errors.not_implemented("bincount", input.dtype)
    if input.ndim != 1 or (input < 0).any():
        raise RuntimeError("bincount only supports 1-d non-negative integral inputs.")
    if shapes.whole(minlength, "minlength") < 0:
        raise RuntimeError("minlength should be >= 0")
    input._backend.check_room(8 * max(minlength, value_of(input.max(), "size") if input.numel() else 0))
    if weights is None or not input.numel():
        return compute(lambda xp, array: xp.bincount(array, minlength=minlength), input)
    if checks.tensor(weights).shape != input.shape:
        raise RuntimeError("weights should be 1-d and have the same length as input")
    totals = compute(lambda xp, array, each: xp.bincount(array, each, minlength), input, weights.double())
    return totals.float() if weights.dtype is dtypes.float32 else totals
