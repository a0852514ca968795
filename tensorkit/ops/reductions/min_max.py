"""The largest, smallest and middle elements, and where they are."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, overload

from ... import layouts, return_types, shapes
from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Ints, Namespace, Shape
from ..comparison import sorting
from ..comparison.sorting import Picked
from ..out import deliver, deliver_all
from ..pointwise import clamp_where
from ..unported.apply import apply, compute
from .sums import Reduction, reduced_dims

__all__ = ["amax", "amin", "aminmax", "argmax", "argmin", "max", "median", "min"]


class SharedAmongTies(Reduction):
    """The result is one of the elements. If several are equal to it, they share the gradient evenly."""

    input_names = ("input",)
    nan_can_win = False

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        result = self.restored(result)
        winners = input == result
        if self.nan_can_win:
            winners = winners | (input.isnan() & result.isnan())
        return self.restored(grad) / winners.sum(self.dims, keepdim=True) * winners


class AmaxBackward0(SharedAmongTies):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return input.max(self.dims, keepdims=self.keepdim)


class AminBackward0(SharedAmongTies):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return input.min(self.dims, keepdims=self.keepdim)


class MaxBackward1(AmaxBackward0):
    """Over everything."""

    nan_can_win = True


class MinBackward1(AminBackward0):
    """Over everything."""

    nan_can_win = True


class MedianBackward0(SharedAmongTies):
    nan_can_win = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        ordered = xp.sort(input, axis=None)
        if not input.size:
            return xp.asarray(math.nan).astype(input.dtype)
        return xp.where(xp.isnan(ordered[-1]), ordered[-1], ordered[(input.size - 1) // 2])


class MaxBackward0(Picked):
    """Along one axis. Of equal elements the first is picked, and gets all of the gradient."""


class MinBackward0(Picked):
    pass


class MedianBackward1(Picked):
    pass


def _nonempty_dims(name: str, input: Tensor, dim: Ints | None, keepdim: bool) -> Shape:
    dims = reduced_dims(input, dim, keepdim)
    if not input.numel() and dim in (None, (), []):
        error = IndexError if name.startswith("arg") else RuntimeError
        raise error(f"{name}(): Expected reduction dim to be specified for input.numel() == 0. The tensor is empty.")
    for each in dims:
        if not input.shape[each]:
            raise IndexError(f"{name}(): Expected reduction dim {each} to have non-zero size.")
    return dims


@public
def amax(input: Tensor, dim: Ints | None = (), keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The largest values along any number of axes, without their indices. A new tensor.

    >>> amax(tensor([[1, 7], [4, 2]]), dim=1)
    tensor([7, 4])
    """
    return deliver(apply(AmaxBackward0(_nonempty_dims("amax", input, dim, keepdim), keepdim), input), out)


@public
def amin(input: Tensor, dim: Ints | None = (), keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The smallest values along any number of axes, without their indices. A new tensor.

    >>> amin(tensor([[1, 7], [4, 2]]), dim=1)
    tensor([1, 2])
    """
    return deliver(apply(AminBackward0(_nonempty_dims("amin", input, dim, keepdim), keepdim), input), out)


@public
def aminmax(input: Tensor, *, dim: int | None = None, keepdim: bool = False) -> return_types.aminmax:
    """`amin` and `amax` together. New tensors.

    >>> aminmax(tensor([3, 1, 2])).max
    tensor(3)
    """
    dims = () if dim is None else dim
    return return_types.aminmax(input.amin(dims, keepdim), input.amax(dims, keepdim))


def _position(name: str, input: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    dims = _nonempty_dims(name, input, None if dim is None else shapes.whole(dim, "dim"), keepdim)
    axis = dims[0] if len(dims) == 1 else None
    find = "argmax" if name.endswith("max") else "argmin"
    return compute(lambda xp, array: getattr(array, find)(axis, keepdims=keepdim), input)


def _no_bools(name: str, input: Tensor) -> Tensor:
    if input.dtype is dtypes.bool_:
        raise RuntimeError(f"{name}(): does not support bool input\nConvert the mask with .long(), or use nonzero().")
    return input


@public
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The index of the first largest element along `dim`, or else in the flattened tensor. A new tensor.

    >>> argmax(tensor([[1, 7], [4, 2]]), dim=1)
    tensor([1, 0])
    """
    return deliver(_position("argmax", _no_bools("argmax", input), dim, keepdim), out)


@public
def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The index of the first smallest element along `dim`, or else in the flattened tensor. A new tensor.

    >>> argmin(tensor([[1, 7], [4, 2]]), dim=1)
    tensor([0, 1])
    """
    return deliver(_position("argmin", _no_bools("argmin", input), dim, keepdim), out)


def _whole(node: type[Reduction], name: str, input: Tensor, keepdim: bool, out: Any) -> Tensor:
    if keepdim:
        raise TypeError(f"{name}() takes keepdim only together with dim")
    return deliver(apply(node(_nonempty_dims(name, input, None, False), False), input), out)


def _along(node: type[Picked], input: Tensor, dim: int, keepdim: bool, indices: Tensor, out: Any) -> Sequence[Tensor]:
    return deliver_all([apply(node(shapes.wrap_dim(dim, input.ndim), keepdim), input, indices), indices], out)


@overload
def max(
    input: Tensor, dim: Tensor | None = None, *, other: Tensor | None = None, out: Tensor | None = None
) -> Tensor: ...
@overload
def max(input: Tensor, dim: int, keepdim: bool = False, *, out: Any = None) -> return_types.max: ...
@public
def max(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Tensor | None = None, out: Any = None) -> Any:
    """The largest element; or with `dim`, the largest values and their indices; or with a tensor, `maximum`.

    The results are new tensors.

    >>> tensor([[1, 7], [4, 2]]).max(dim=1)
    torch.return_types.max(
    values=tensor([7, 4]),
    indices=tensor([1, 0]))
    """
    if other is not None or isinstance(dim, Tensor):
        return clamp_where.maximum(input, dim if other is None else other, out=out)
    if dim is None:
        return _whole(MaxBackward1, "max", input, keepdim, out)
    return return_types.max(*_along(MaxBackward0, input, dim, keepdim, _position("max", input, dim, keepdim), out))


@overload
def min(
    input: Tensor, dim: Tensor | None = None, *, other: Tensor | None = None, out: Tensor | None = None
) -> Tensor: ...
@overload
def min(input: Tensor, dim: int, keepdim: bool = False, *, out: Any = None) -> return_types.min: ...
@public
def min(input: Tensor, dim: Any = None, keepdim: bool = False, *, other: Tensor | None = None, out: Any = None) -> Any:
    """The smallest element; or with `dim`, the smallest values and their indices; or with a tensor, `minimum`.

    The results are new tensors.

    >>> tensor([[1, 7], [4, 2]]).min()
    tensor(1)
    """
    if other is not None or isinstance(dim, Tensor):
        return clamp_where.minimum(input, dim if other is None else other, out=out)
    if dim is None:
        return _whole(MinBackward1, "min", input, keepdim, out)
    return return_types.min(*_along(MinBackward0, input, dim, keepdim, _position("min", input, dim, keepdim), out))


@overload
def median(input: Tensor) -> Tensor: ...
@overload
def median(input: Tensor, dim: int, keepdim: bool = False, *, out: Any = None) -> return_types.median: ...
@public
def median(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Any = None) -> Any:
    """The middle element, and of two the lower; with `dim`, the values and their indices. New tensors.

    >>> median(tensor([4, 1, 3, 2]))
    tensor(2)
    """
    if input.dtype is dtypes.bool_:
        raise dtype_errors.not_implemented("median", input.dtype)
    if dim is None:
        if keepdim:
            raise TypeError("median() takes keepdim only together with dim")
        return deliver(apply(MedianBackward0(reduced_dims(input, None), False), input), out)
    _nonempty_dims("median", input, shapes.whole(dim, "dim"), keepdim)
    indices = sorting.argsort(input, dim)
    if input.ndim:
        indices = indices.narrow(dim, (input.size(dim) - 1) // 2, 1)
        is_nan = input.isnan()
        indices = clamp_where.where(is_nan.any(dim, True), is_nan.byte().argmax(dim, True), indices)
    indices = (indices if keepdim else indices.squeeze(dim)).clone(memory_format=layouts.contiguous_format)
    return return_types.median(*_along(MedianBackward1, input, dim, keepdim, indices, out))
