"""Reordering axes. Only the strides change places, so these are all views."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from ... import shapes
from ...boundary import public
from ...core import strides
from ...core.op import apply
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...core.views import View
from ...errors.lines import warn
from ...hints import Ints, Shape
from ..keywords import also_named
from .restriding import apply_view_

__all__ = ["moveaxis", "movedim", "permute", "swapaxes", "swapdims", "t", "transpose"]


class PermuteBackward0(View):
    dims: Shape

    def geometry(self, input: Geometry) -> Geometry:
        ndim = len(input.shape)
        if len(self.dims) != ndim:
            raise RuntimeError(
                "permute: number of dimensions in the tensor input does not match the length of the desired ordering\n"
                f"The shape is {list(input.shape)}, so name each of its {ndim} axes once. You named {len(self.dims)}."
            )
        self.dims = tuple(shapes.wrap_dim(dim, ndim) for dim in self.dims)
        if len(set(self.dims)) != ndim:
            raise RuntimeError(f"permute(): duplicate dims are not allowed, and you gave {list(self.dims)}")
        self.inverse = tuple(map(self.dims.index, range(ndim)))
        return strides.permute(input, self.dims)

    def grad_input(self, grad: Tensor) -> Tensor:
        return apply(PermuteBackward0(self.inverse), grad)


@public
def permute_method(input: Tensor, *order: Ints, dims: Ints | None = None) -> Tensor:
    """A view whose axis i is the input's axis `dims[i]`.

    >>> zeros(3, 32, 48).permute(1, 2, 0).shape
    torch.Size([32, 48, 3])
    """
    return apply(PermuteBackward0(shapes.variadic(order, dims, "dims")), input)


@public
def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    """A view with the axes reordered. See `Tensor.permute`, which also takes the numbers one by one.

    >>> permute(zeros(2, 3, 4), (2, 0, 1)).shape
    torch.Size([4, 2, 3])
    """
    return apply(PermuteBackward0(shapes.sequence(dims, "dims")), input)


class TransposeBackward0(View):
    dim0: int
    dim1: int

    def geometry(self, input: Geometry) -> Geometry:
        ndim = len(input.shape)
        self.dim0, self.dim1 = shapes.wrap_dim(self.dim0, ndim), shapes.wrap_dim(self.dim1, ndim)
        swap = {self.dim0: self.dim1, self.dim1: self.dim0}
        return strides.permute(input, [swap.get(dim, dim) for dim in range(ndim)])

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.transpose(self.dim0, self.dim1)


class TransposeBackward1(TransposeBackward0):
    """In place."""


@public
def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """A view with two axes swapped.

    >>> zeros(2, 3, 4).transpose(0, 2).stride()
    (1, 4, 12)
    """
    return apply(TransposeBackward0(shapes.whole(dim0, "dim"), shapes.whole(dim1, "dim")), input)


@public
def transpose_(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """`transpose`, in place: only the shape and strides change.

    >>> zeros(2, 3).transpose_(0, 1).stride()
    (1, 3)
    """
    return apply_view_(TransposeBackward1(shapes.whole(dim0, "dim"), shapes.whole(dim1, "dim")), input)


@public
def swapdims(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """Another name for `transpose`. A view.

    >>> swapdims(zeros(2, 3), 0, 1).shape
    torch.Size([3, 2])
    """
    return input.transpose(dim0, dim1)


class TBackward0(View):
    def geometry(self, input: Geometry) -> Geometry:
        if len(input.shape) > 2:
            raise RuntimeError(
                f"t() expects a tensor with <= 2 dimensions, but self is {len(input.shape)}D\n"
                "Say which axes to swap with transpose(a, b), or use .mT for the last two."
            )
        return Geometry(input.shape[::-1], input.strides[::-1])

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.t()


class TBackward1(TBackward0):
    """In place."""


@public
def t(input: Tensor) -> Tensor:
    """A view of a matrix with rows and columns swapped. A vector stays as it is.

    >>> tensor([[1, 2, 3], [4, 5, 6]]).t()
    tensor([[1, 4],
            [2, 5],
            [3, 6]])
    """
    return apply(TBackward0(), input)


@public
def t_(input: Tensor) -> Tensor:
    """`t`, in place: only the shape and strides change.

    >>> tensor([[1, 2, 3]]).t_()
    tensor([[1],
            [2],
            [3]])
    """
    return apply_view_(TBackward1(), input)


@public
def reversed_axes(self: Tensor) -> Tensor:
    """A view with the axes in reverse order: for a matrix, its transpose.

    >>> zeros(2, 3).T.shape
    torch.Size([3, 2])
    """
    if (ndim := self._metadata.ndim) == 2:
        return apply(PermuteBackward0((1, 0)), self)
    warn("The use of `x.T` on tensors of dimension other than 2 is deprecated. Use x.mT or x.permute(...).", once=True)
    return apply(PermuteBackward0(tuple(reversed(range(ndim)))), self)


@public
def matrices_transposed(self: Tensor) -> Tensor:
    """A view with the last two axes swapped.

    >>> zeros(5, 2, 3).mT.shape
    torch.Size([5, 3, 2])
    """
    if (ndim := self._metadata.ndim) == 1:
        raise RuntimeError("tensor.mT is only supported on matrices or batches of matrices. Got 1-D tensor.")
    if not ndim:
        warn("Tensor.mT is deprecated on 0-D tensors, which have no axes to swap.", once=True)
        return self
    return apply(TransposeBackward0(-2, -1), self)


@functools.lru_cache(maxsize=1024)
def _moving(ndim: int, source: Shape, destination: Shape) -> PermuteBackward0:
    moved, places = shapes.wrap_dims(source, ndim), shapes.wrap_dims(destination, ndim)
    if len(moved) != len(places):
        raise RuntimeError(
            f"movedim: source {list(moved)} and destination {list(places)} should contain the same number of dims"
        )
    order = [dim for dim in range(ndim) if dim not in moved]
    for place, dim in sorted(zip(places, moved, strict=True)):
        order.insert(place, dim)
    return PermuteBackward0(tuple(order[:ndim]))


@public
def movedim(input: Tensor, source: Ints, destination: Ints) -> Tensor:
    """A view with some axes moved to new places, and the rest in their old order.

    >>> zeros(3, 32, 48).movedim(0, -1).shape
    torch.Size([32, 48, 3])
    """
    op = _moving(input._metadata.ndim, shapes.integers(source, "dim"), shapes.integers(destination, "dim"))
    return apply(op, input)


@public
@also_named(dim0="axis0", dim1="axis1")
def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    """`transpose` under NumPy's name: a view.

    >>> swapaxes(zeros(2, 3), 0, 1).shape
    torch.Size([3, 2])
    """
    return transpose(input, axis0, axis1)


moveaxis = movedim
