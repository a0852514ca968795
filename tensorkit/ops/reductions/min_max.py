"""The largest, smallest and middle elements, and where they are."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, overload

from ... import return_types, shapes
from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import Reduction
from ...core.op import apply
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Ints, Namespace
from ..comparison.sorting import ValueSelection
from ..out import deliver, deliver_all
from ..pointwise import clamp_where
from .sums import reduced_dims, reduction

__all__ = ["amax", "amin", "aminmax", "argmax", "argmin", "max", "median", "min"]


class SharedAmongTies(Reduction):
    """The result is one of the elements. If several are equal to it, they share the gradient evenly."""

    input_names = ("input",)
    is_predictable = True
    nan_can_win = False

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        result = self.restored(result)
        winners = input == result
        if self.nan_can_win:
            winners = winners | (input.isnan() & result.isnan())
        return self.restored(grad) / winners.sum(self.dims, keepdim=True) * winners


class AmaxBackward0(SharedAmongTies):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.asarray(xp.maximum.reduce(input, self.dims, keepdims=self.keepdim))


class AminBackward0(SharedAmongTies):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.asarray(xp.minimum.reduce(input, self.dims, keepdims=self.keepdim))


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


class MaxBackward0(ValueSelection):
    """Along one axis. Of equal elements the first is selected, and gets all of the gradient."""


class MinBackward0(ValueSelection):
    pass


class MedianBackward1(ValueSelection):
    pass


class Argmax(Reduction):
    """Along one axis, or in the flattened input."""

    is_predictable = True

    def result_dtype(self) -> dtypes.dtype:
        return dtypes.int64

    def forward(self, xp: Namespace, input: Array) -> Array:
        return input.argmax(self.dims[0] if len(self.dims) == 1 else None, keepdims=self.keepdim)


class Argmin(Argmax):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return input.argmin(self.dims[0] if len(self.dims) == 1 else None, keepdims=self.keepdim)


class MedianIndices(Argmax):
    """Along one axis. If there is a nan, the first one counts as the median."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        if not input.ndim:
            return xp.zeros((), "int64")
        (dim,), is_nan = self.dims, input != input
        middle = xp.argsort(input, dim, kind="stable")[*[slice(None)] * dim, (self.count - 1) // 2]
        return xp.where(xp.logical_or.reduce(is_nan, dim), is_nan.argmax(dim), middle).reshape(self.result.shape)


def _extreme(name: str, kind: type[Reduction], input: Tensor, dim: Ints | None, keepdim: bool) -> Tensor:
    op = reduction(kind, input, dim, keepdim)
    if not input._metadata.numel:
        _check_empty(name, input, dim)
    return apply(op, input)


def _check_empty(name: str, input: Tensor, dim: Ints | None) -> None:
    """Of no elements, none is the largest. An empty tensor will do only if the result is empty too."""
    if dim in (None, (), []):
        error = IndexError if name.startswith("arg") else RuntimeError
        raise error(f"{name}(): Expected reduction dim to be specified for input.numel() == 0. The tensor is empty.")
    for each in reduced_dims(dim, input.ndim):
        if not input.shape[each]:
            raise IndexError(f"{name}(): Expected reduction dim {each} to have non-zero size.")


@public
def amax(input: Tensor, dim: Ints | None = (), keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The largest values along any number of axes, without their indices. A new tensor.

    >>> amax(tensor([[1, 7], [4, 2]]), dim=1)
    tensor([7, 4])
    """
    return deliver(_extreme("amax", AmaxBackward0, input, dim, keepdim), out)


@public
def amin(input: Tensor, dim: Ints | None = (), keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The smallest values along any number of axes, without their indices. A new tensor.

    >>> amin(tensor([[1, 7], [4, 2]]), dim=1)
    tensor([1, 2])
    """
    return deliver(_extreme("amin", AminBackward0, input, dim, keepdim), out)


@public
def aminmax(
    input: Tensor, *, dim: int | None = None, keepdim: bool = False, out: Sequence[Tensor] | None = None
) -> return_types.aminmax:
    """`amin` and `amax` together. New tensors.

    >>> aminmax(tensor([3, 1, 2])).max
    tensor(3)
    """
    smallest = _extreme("amin", AminBackward0, input, dim, keepdim)
    return return_types.aminmax(*deliver_all((smallest, _extreme("amax", AmaxBackward0, input, dim, keepdim)), out))


def _index(name: str, kind: type[Argmax], input: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    if input._metadata.dtype is dtypes.bool_:
        raise RuntimeError(f"{name}(): does not support bool input\nConvert the mask with .long(), or use nonzero().")
    return _extreme(name, kind, input, None if dim is None else shapes.whole(dim, "dim"), keepdim)


@public
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The index of the first largest element along `dim`, or else in the flattened tensor. A new tensor.

    >>> argmax(tensor([[1, 7], [4, 2]]), dim=1)
    tensor([1, 0])
    """
    indices = _index("argmax", Argmax, input, dim, keepdim)
    return indices if out is None else deliver(indices, out)


@public
def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The index of the first smallest element along `dim`, or else in the flattened tensor. A new tensor.

    >>> argmin(tensor([[1, 7], [4, 2]]), dim=1)
    tensor([0, 1])
    """
    indices = _index("argmin", Argmin, input, dim, keepdim)
    return indices if out is None else deliver(indices, out)


def _overall(name: str, kind: type[Reduction], input: Tensor, keepdim: bool, out: Any) -> Tensor:
    if keepdim:
        raise TypeError(f"{name}() takes keepdim only together with dim")
    result = _extreme(name, kind, input, None, False)
    return result if out is None else deliver(result, out)


def _with_values(
    kind: type[ValueSelection], input: Tensor, dim: int, keepdim: bool, indices: Tensor, out: Any
) -> Sequence[Tensor]:
    results = apply(kind(dim, bool(keepdim)), input, indices), indices
    return results if out is None else deliver_all(results, out)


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
        return _overall("max", MaxBackward1, input, keepdim, out)
    dim = shapes.whole(dim, "dim")
    indices = _extreme("max", Argmax, input, dim, keepdim)
    return return_types.max(*_with_values(MaxBackward0, input, dim, keepdim, indices, out))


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
        return _overall("min", MinBackward1, input, keepdim, out)
    dim = shapes.whole(dim, "dim")
    indices = _extreme("min", Argmin, input, dim, keepdim)
    return return_types.min(*_with_values(MinBackward0, input, dim, keepdim, indices, out))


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
        return deliver(apply(reduction(MedianBackward0, input, None, False), input), out)
    dim = shapes.whole(dim, "dim")
    indices = _extreme("median", MedianIndices, input, dim, keepdim)
    return return_types.median(*_with_values(MedianBackward1, input, dim, keepdim, indices, out))
