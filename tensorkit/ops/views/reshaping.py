"""Giving the same elements, in the same order, another shape."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ... import _tensor, shapes
from ...boundary import public
from ...core import dtypes, strides
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...hints import Ints, Shape
from .. import checks
from ..unported.apply import View, apply_view
from ..unported.history import is_tracked, record
from .restriding import change_geometry

__all__ = ["atleast_1d", "atleast_2d", "flatten", "ravel", "reshape", "squeeze", "unflatten", "unsqueeze"]


class Reshaping(View):
    """The gradient only has to go back to the old shape."""

    geometry: Geometry

    def forward(self, geometry: Geometry) -> Geometry:
        return self.geometry

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.reshape(self.input_shape)


class ViewBackward0(Reshaping):
    pass


class ReshapeAliasBackward0(Reshaping):
    """A `reshape` that could share memory although its input is not contiguous."""


class UnsafeViewBackward0(Reshaping):
    """The new shape of a temporary that nothing else can see, so it need not count as a view."""


def reshape_temporary(temporary: Tensor, shape: Shape) -> Tensor:
    node = UnsafeViewBackward0(Geometry(shape, strides.row_major(shape)))
    result = _tensor.alias(temporary, node.geometry)
    if is_tracked(temporary):
        record(node, (temporary,), result)
    return result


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
    given: tuple[Any, ...] = shape
    if dtype is not None or (len(shape) == 1 and isinstance(shape[0], dtypes.dtype)):
        if len(shape) + (size is not None) + (dtype is not None) > 1:
            raise TypeError("view() takes a shape or a dtype, not both")
        return _reinterpret(self, dtypes.parse(dtype or shape[0]))
    wanted = shapes.resolve(shapes.spread_or_packed(given, size), self._array.shape)
    geometry = strides.view(self._geometry, wanted)
    if geometry is None:
        raise _cannot_view(self._geometry, wanted)
    return apply_view(ViewBackward0(geometry), self)


def _cannot_view(geometry: Geometry, wanted: Shape) -> RuntimeError:
    walk = [0]
    for size, stride in reversed(geometry.axes):
        walk = [step * stride + position for step in range(min(size, 9)) for position in walk][:9]
    positions = ", ".join(str(geometry.offset + each) for each in walk[:8]) + (", ..." if len(walk) > 8 else "")
    return RuntimeError(
        "view size is not compatible with input tensor's size and stride\n"
        f"With shape {list(geometry.shape)} and strides {geometry.strides}, "
        f"reading in order visits positions {positions}.\n"
        f"A view of shape {list(wanted)} would need one fixed step for each axis, and no steps give that walk.\n"
        "Use .reshape(...), which will copy, or call .contiguous() first."
    )


def _reinterpret(input: Tensor, dtype: dtypes.dtype) -> Tensor:
    geometry, old, new = input._geometry, input.element_size(), dtype.itemsize
    if old != new:
        shape, steps, offset = geometry
        counts = (*shape[-1:], *steps[:-1], offset)
        if steps[-1:] != (1,) or any(count * old % new for count in counts):
            raise RuntimeError(
                f"cannot view {input.dtype} as {dtype} (different element sizes)\n"
                "The last axis needs stride 1, and its size, the other strides and the offset must fill whole elements."
            )
        last, *outer, offset = (count * old // new for count in counts)
        geometry = Geometry((*shape[:-1], last), (*outer, 1), offset)
    return _tensor.alias(input, geometry, dtype)


@public
def view_as(self: Tensor, other: Tensor) -> Tensor:
    """A view in the shape of `other`.

    >>> arange(4).view_as(zeros(2, 2))
    tensor([[0, 1],
            [2, 3]])
    """
    return view(self, checks.tensor(other).shape)


@public
def reshape_method(input: Tensor, *sizes: Ints, shape: Ints | None = None) -> Tensor:
    """The same elements in another shape: a view if the strides allow it, and otherwise a copy.

    >>> arange(6).reshape(2, 3).t().reshape(6)
    tensor([0, 3, 1, 4, 2, 5])
    """
    wanted = shapes.resolve(shapes.spread_or_packed(sizes, shape, "shape"), input._array.shape)
    geometry = strides.view(input._geometry, wanted)
    if geometry is None:
        return reshape_temporary(input.contiguous(), wanted)
    return apply_view(ViewBackward0(geometry) if input.is_contiguous() else ReshapeAliasBackward0(geometry), input)


@public
def reshape(input: Tensor, shape: Sequence[int]) -> Tensor:
    """A view in another shape, or else a copy. See `Tensor.reshape`, which also takes the numbers one by one.

    >>> reshape(arange(4), (2, 2))
    tensor([[0, 1],
            [2, 3]])
    """
    return reshape_method(input, shapes.sequence(shape, "shape"))


@public
def reshape_as(self: Tensor, other: Tensor) -> Tensor:
    """`reshape` to the shape of `other`: a view if possible, and otherwise a copy.

    >>> arange(4).reshape_as(zeros(2, 2))
    tensor([[0, 1],
            [2, 3]])
    """
    return reshape_method(self, checks.tensor(other).shape)


@public
def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the axes from `start_dim` to `end_dim` into one: a view if possible, and otherwise a copy.

    >>> zeros(2, 3, 4).flatten(1).shape
    torch.Size([2, 12])
    """
    shape = input._array.shape
    start, end = shapes.wrap_dim(start_dim, len(shape)), shapes.wrap_dim(end_dim, len(shape))
    if start > end:
        raise RuntimeError("flatten() has invalid args: start_dim cannot come after end_dim")
    if start == end and shape:
        return input
    return reshape_method(input, (*shape[:start], math.prod(shape[start : end + 1]), *shape[end + 1 :]))


@public
def ravel(input: Tensor) -> Tensor:
    """All the elements in one contiguous row: a view of a contiguous tensor, and a copy of any other.

    >>> ravel(tensor([[1, 2], [3, 4]]))
    tensor([1, 2, 3, 4])
    """
    return view(checks.tensor(input).contiguous(), -1)


@public
def unflatten(input: Tensor, dim: int, sizes: Ints) -> Tensor:
    """A view with one axis cut into several.

    >>> zeros(2, 12).unflatten(1, (3, -1)).shape
    torch.Size([2, 3, 4])
    """
    shape, parts = input._array.shape, shapes.integers(sizes, "sizes")
    dim = shapes.wrap_dim(dim, len(shape))
    if not parts or not shape:
        raise RuntimeError("unflatten: sizes must be non-empty, and the tensor must have an axis to cut")
    if -1 not in parts and math.prod(parts) != shape[dim]:
        raise RuntimeError(
            f"unflatten: Provided sizes {list(parts)} don't multiply up to the size of dim {dim} ({shape[dim]})"
        )
    return view(input, (*shape[:dim], *shapes.resolve(parts, shape[dim : dim + 1]), *shape[dim + 1 :]))


class SqueezeBackward0(Reshaping):
    """All axes of size 1."""


class SqueezeBackward1(Reshaping):
    """One axis."""


class SqueezeBackward2(Reshaping):
    """Several axes."""


class SqueezeBackward3(Reshaping):
    """All axes of size 1, in place."""


class SqueezeBackward4(Reshaping):
    """Chosen axes, in place."""


def _squeezed(input: Tensor, dims: tuple[Ints, ...], dim: Ints | None) -> Geometry:
    if not dims and dim is None:
        return strides.squeeze(input._geometry, range(input.ndim))
    return strides.squeeze(input._geometry, shapes.wrap_dims(shapes.spread_or_packed(dims, dim, "dim"), input.ndim))


@public
def squeeze(input: Tensor, *dims: Ints, dim: Ints | None = None) -> Tensor:
    """A view without the axes of size 1: those in `dim`, or else all of them, even a batch of one.

    >>> zeros(1, 3, 1).squeeze().shape, zeros(1, 3, 1).squeeze(-1).shape
    (torch.Size([3]), torch.Size([1, 3]))
    """
    given = dims[0] if len(dims) == 1 else dims or dim
    node = SqueezeBackward0 if given is None else SqueezeBackward2 if isinstance(given, Sequence) else SqueezeBackward1
    return apply_view(node(_squeezed(input, dims, dim)), input)


@public
def squeeze_(input: Tensor, *dims: Ints, dim: Ints | None = None) -> Tensor:
    """`squeeze`, in place: only the shape and strides change.

    >>> zeros(1, 3).squeeze_().shape
    torch.Size([3])
    """
    node = SqueezeBackward3 if not dims and dim is None else SqueezeBackward4
    return change_geometry(node(_squeezed(input, dims, dim)), input)


class UnsqueezeBackward0(View):
    dim: int

    def forward(self, geometry: Geometry) -> Geometry:
        return strides.unsqueeze(geometry, self.dim)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.squeeze(self.dim)


class UnsqueezeBackward1(UnsqueezeBackward0):
    """In place."""


def _new_dim(input: Tensor, dim: int) -> int:
    shapes.integers((*input._array.shape, 1))  # refuses one axis too many
    return shapes.wrap_dim(dim, input.ndim + 1)


@public
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """A view with a new axis of size 1 at `dim`.

    >>> tensor([1, 2]).unsqueeze(1)
    tensor([[1],
            [2]])
    """
    return apply_view(UnsqueezeBackward0(_new_dim(input, dim)), input)


@public
def unsqueeze_(input: Tensor, dim: int) -> Tensor:
    """`unsqueeze`, in place: only the shape and strides change.

    >>> tensor([1, 2]).unsqueeze_(0)
    tensor([[1, 2]])
    """
    return change_geometry(UnsqueezeBackward1(_new_dim(input, dim)), input)


@public
def atleast_1d(input: Tensor) -> Tensor:
    """The tensor itself, or a view with one axis if it has none.

    >>> atleast_1d(tensor(7))
    tensor([7])
    """
    return input if checks.tensor(input).ndim else input.view(1)


@public
def atleast_2d(input: Tensor) -> Tensor:
    """The tensor itself, or a view of it as one row if it has fewer than two axes.

    >>> atleast_2d(tensor([1, 2]))
    tensor([[1, 2]])
    """
    return input if checks.tensor(input).ndim > 1 else atleast_1d(input).unsqueeze(0)
