"""Giving the same elements, in the same order, another shape."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from ... import shapes
from ...boundary import public
from ...core import basic_ops, dtypes
from ...core.basic_ops import Reshaping, UnsafeViewBackward0, ViewBackward0, reshaping_for
from ...core.op import apply
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...core.views import View
from ...data_types.parsing import parse_dtype
from ...errors import shape_errors
from ...hints import Ints, Shape
from .. import checks
from . import geometries
from .restriding import apply_view_

__all__ = ["atleast_1d", "atleast_2d", "atleast_3d", "flatten", "ravel", "reshape", "squeeze", "unflatten", "unsqueeze"]


def reshape_temporary(temporary: Tensor, shape: Shape) -> Tensor:
    """Reshape a contiguous result that nothing else can see, without making it count as a view."""
    return apply(UnsafeViewBackward0(shape), temporary)


def _view(input: Tensor, shape: Shape) -> Tensor:
    op = reshaping_for(input._metadata, shape)
    if type(op) is UnsafeViewBackward0:  # `reshape` would copy.
        raise shape_errors.cannot_view(input._metadata, input._offset, op.shape)
    return apply(op if type(op) is ViewBackward0 else ViewBackward0(op.shape), input)


@public
def view(
    self: Tensor, *shape: Ints | dtypes.dtype, size: Ints | None = None, dtype: dtypes.dtype | None = None
) -> Tensor:
    """A view in another shape, where one size may be -1. It never copies: it raises if the strides do not allow it.

    Given a dtype instead, it reads the same bytes as that dtype.

    >>> arange(6).view(2, -1)
    tensor([[0, 1, 2],
            [3, 4, 5]])
    """
    if dtype is not None or (len(shape) == 1 and isinstance(shape[0], dtypes.dtype)):
        if len(shape) + (size is not None) + (dtype is not None) > 1:
            raise TypeError("view() takes a shape or a dtype, not both")
        return _reinterpret(self, parse_dtype(dtype or shape[0]))
    return _view(self, shapes.variadic(shape, size))


def _reinterpret(input: Tensor, dtype: dtypes.dtype) -> Tensor:
    """The same bytes as another dtype. No gradient can pass through that, so it is only an alias."""
    (shape, steps, offset), old, new = input._geometry, input.element_size(), dtype.itemsize
    if old != new:
        counts = (*shape[-1:], *steps[:-1], offset)
        if steps[-1:] != (1,) or any(count * old % new for count in counts):
            raise RuntimeError(
                f"cannot view {input.dtype} as {dtype} (different element sizes)\n"
                "The last axis needs stride 1, and its size, the other strides and the offset must fill whole elements."
            )
        last, *outer, offset = (count * old // new for count in counts)
        shape, steps = (*shape[:-1], last), (*outer, 1)
    return input._alias(input._metadata.new(shape, dtype, steps), offset)


@public
def view_as(self: Tensor, other: Tensor) -> Tensor:
    """A view in the shape of `other`.

    >>> arange(4).view_as(zeros(2, 2))
    tensor([[0, 1],
            [2, 3]])
    """
    return _view(self, other._metadata.shape)


@public
def reshape_method(input: Tensor, *sizes: Ints, shape: Ints | None = None) -> Tensor:
    """The same elements in another shape: a view if the strides allow it, and otherwise a copy.

    >>> arange(6).reshape(2, 3).t().reshape(6)
    tensor([0, 3, 1, 4, 2, 5])
    """
    return basic_ops.reshape(input, shapes.variadic(sizes, shape, "shape"))


@public
def reshape(input: Tensor, shape: Sequence[int]) -> Tensor:
    """A view in another shape, or else a copy. See `Tensor.reshape`, which also takes the numbers one by one.

    >>> reshape(arange(4), (2, 2))
    tensor([[0, 1],
            [2, 3]])
    """
    return basic_ops.reshape(input, shapes.sequence(shape, "shape"))


@public
def reshape_as(self: Tensor, other: Tensor) -> Tensor:
    """`reshape` to the shape of `other`: a view if possible, and otherwise a copy.

    >>> arange(4).reshape_as(zeros(2, 2))
    tensor([[0, 1],
            [2, 3]])
    """
    return basic_ops.reshape(self, other._metadata.shape)


@functools.lru_cache(maxsize=1024)
def _flattened(shape: Shape, start_dim: int, end_dim: int) -> Shape:
    start, end = shapes.wrap_dim(start_dim, len(shape)), shapes.wrap_dim(end_dim, len(shape))
    if start > end:
        raise RuntimeError("flatten() has invalid args: start_dim cannot come after end_dim")
    return (*shape[:start], math.prod(shape[start : end + 1]), *shape[end + 1 :])


@public
def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the axes from `start_dim` to `end_dim` into one: a view if possible, and otherwise a copy.

    >>> zeros(2, 3, 4).flatten(1).shape
    torch.Size([2, 12])
    """
    shape = input._metadata.shape
    flat = _flattened(shape, shapes.whole(start_dim, "dim"), shapes.whole(end_dim, "dim"))
    return input if flat == shape else basic_ops.reshape(input, flat)


@public
def ravel(input: Tensor) -> Tensor:
    """All the elements in one contiguous row: a view of a contiguous tensor, and a copy of any other.

    >>> ravel(tensor([[1, 2], [3, 4]]))
    tensor([1, 2, 3, 4])
    """
    return _view(input if input._metadata.is_contiguous else input.contiguous(), (-1,))


@functools.lru_cache(maxsize=1024)
def _unflattened(shape: Shape, dim: int, sizes: Shape) -> Shape:
    dim = shapes.wrap_dim(dim, len(shape))
    if not sizes or not shape:
        raise RuntimeError("unflatten: sizes must be non-empty, and the tensor must have an axis to cut")
    if -1 not in sizes and math.prod(sizes) != shape[dim]:
        raise RuntimeError(
            f"unflatten: Provided sizes {list(sizes)} don't multiply up to the size of dim {dim} ({shape[dim]})"
        )
    return shapes.integers((*shape[:dim], *shapes.resolve(sizes, shape[dim : dim + 1]), *shape[dim + 1 :]))


@public
def unflatten(input: Tensor, dim: int, sizes: Ints) -> Tensor:
    """A view with one axis cut into several.

    >>> zeros(2, 12).unflatten(1, (3, -1)).shape
    torch.Size([2, 3, 4])
    """
    return _view(input, _unflattened(input._metadata.shape, shapes.whole(dim, "dim"), shapes.integers(sizes, "sizes")))


class SqueezeBackward0(Reshaping):
    """All axes of size 1."""

    def geometry(self, input: Geometry) -> Geometry:
        return geometries.squeeze(input, range(len(input.shape)))


class SqueezeBackward1(Reshaping):
    """One axis."""

    dims: Shape

    def geometry(self, input: Geometry) -> Geometry:
        return geometries.squeeze(input, shapes.wrap_dims(self.dims, len(input.shape)))


class SqueezeBackward2(SqueezeBackward1):
    """Several axes."""


class SqueezeBackward3(SqueezeBackward0):
    """All axes of size 1, in place."""


class SqueezeBackward4(SqueezeBackward1):
    """Chosen axes, in place."""


@public
def squeeze(input: Tensor, *dims: Ints, dim: Ints | None = None) -> Tensor:
    """A view without the axes of size 1: those in `dim`, or else all of them, even a batch of one.

    >>> zeros(1, 3, 1).squeeze().shape, zeros(1, 3, 1).squeeze(-1).shape
    (torch.Size([3]), torch.Size([1, 3]))
    """
    if not dims and dim is None:
        return apply(SqueezeBackward0(), input)
    is_list = len(dims) > 1 or isinstance(dims[0] if dims else dim, (tuple, list))
    op = SqueezeBackward2 if is_list else SqueezeBackward1
    return apply(op(shapes.variadic(dims, dim, "dim")), input)


@public
def squeeze_(input: Tensor, *dims: Ints, dim: Ints | None = None) -> Tensor:
    """`squeeze`, in place: only the shape and strides change.

    >>> zeros(1, 3).squeeze_().shape
    torch.Size([3])
    """
    if not dims and dim is None:
        return apply_view_(SqueezeBackward3(), input)
    return apply_view_(SqueezeBackward4(shapes.variadic(dims, dim, "dim")), input)


class UnsqueezeBackward0(View):
    dim: int

    def geometry(self, input: Geometry) -> Geometry:
        shapes.integers((*input.shape, 1))  # refuses one axis too many
        self.dim = shapes.wrap_dim(self.dim, len(input.shape) + 1)
        return geometries.unsqueeze(input, self.dim)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.squeeze(self.dim)


class UnsqueezeBackward1(UnsqueezeBackward0):
    """In place."""


@public
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """A view with a new axis of size 1 at `dim`.

    >>> tensor([1, 2]).unsqueeze(1)
    tensor([[1],
            [2]])
    """
    return apply(UnsqueezeBackward0(shapes.whole(dim, "dim")), input)


@public
def unsqueeze_(input: Tensor, dim: int) -> Tensor:
    """`unsqueeze`, in place: only the shape and strides change.

    >>> tensor([1, 2]).unsqueeze_(0)
    tensor([[1, 2]])
    """
    return apply_view_(UnsqueezeBackward1(shapes.whole(dim, "dim")), input)


def _each(function: Callable[[Tensor], Tensor], given: Sequence[Any]) -> Any:
    """One result for one tensor, and a tuple for several or for a list."""
    if len(given) == 1 and isinstance(given[0], Tensor):
        return function(given[0])
    return tuple(map(function, checks.tensors(given)))


def _with_an_axis(input: Tensor) -> Tensor:
    return input if input._metadata.ndim else _view(input, (1,))


def _with_two_axes(input: Tensor) -> Tensor:
    return input if input._metadata.ndim > 1 else apply(UnsqueezeBackward0(0), _with_an_axis(input))


@public
def atleast_1d(input: Tensor | Sequence[Tensor], *more: Tensor) -> Any:
    """The tensor itself, or a view with one axis if it has none. Several tensors give a tuple.

    >>> atleast_1d(tensor(7))
    tensor([7])
    """
    return _each(_with_an_axis, (input, *more))


@public
def atleast_2d(input: Tensor | Sequence[Tensor], *more: Tensor) -> Any:
    """The tensor itself, or a view of it as one row if it has fewer than two axes. Several tensors give a tuple.

    >>> atleast_2d(tensor([1, 2]))
    tensor([[1, 2]])
    """
    return _each(_with_two_axes, (input, *more))


@public
def atleast_3d(input: Tensor | Sequence[Tensor], *more: Tensor) -> Any:
    """The tensor itself, or a view of it as a matrix with one more axis at the end. Several tensors give a tuple.

    >>> atleast_3d(tensor([1, 2])).shape
    torch.Size([1, 2, 1])
    """
    return _each(lambda each: each if each.ndim > 2 else _with_two_axes(each).unsqueeze(2), (input, *more))
