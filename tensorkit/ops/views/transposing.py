"""Reordering axes. Only the strides change places, so these are all views."""

from __future__ import annotations

from collections.abc import Sequence

from ... import shapes
from ...boundary import public
from ...core import strides
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Ints, Shape
from ..unported.apply import View, apply_view
from ..unported.shortcuts import transposed
from .restriding import change_geometry

__all__ = ["moveaxis", "movedim", "permute", "swapaxes", "swapdims", "t", "transpose"]


class PermuteBackward0(View):
    dims: Shape

    def forward(self, geometry: Geometry) -> Geometry:
        return strides.permute(geometry, self.dims)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.permute([self.dims.index(dim) for dim in range(len(self.dims))])


@public
def permute_method(input: Tensor, *order: Ints, dims: Ints | None = None) -> Tensor:
    """A view whose axis i is the input's axis `dims[i]`.

    >>> zeros(3, 32, 48).permute(1, 2, 0).shape
    torch.Size([32, 48, 3])
    """
    dims, ndim = shapes.spread_or_packed(order, dims, "dims"), input._array.ndim
    if len(dims) != ndim:
        raise RuntimeError(
            "permute: number of dimensions in the tensor input does not match the length of the desired ordering\n"
            f"The shape is {list(input.shape)}, so name each of its {ndim} axes once. You named {len(dims)}."
        )
    dims = tuple(shapes.wrap_dim(dim, ndim) for dim in dims)
    if len(set(dims)) != ndim:
        raise RuntimeError(f"permute(): duplicate dims are not allowed, and you gave {list(dims)}")
    return apply_view(PermuteBackward0(dims), input)


@public
def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    """A view with the axes reordered. See `Tensor.permute`, which also takes the numbers one by one.

    >>> permute(zeros(2, 3, 4), (2, 0, 1)).shape
    torch.Size([4, 2, 3])
    """
    return permute_method(input, shapes.sequence(dims, "dims"))


class TransposeBackward0(View):
    dim0: int
    dim1: int

    def forward(self, geometry: Geometry) -> Geometry:
        swap = {self.dim0: self.dim1, self.dim1: self.dim0}
        return strides.permute(geometry, [swap.get(dim, dim) for dim in range(len(geometry.shape))])

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.transpose(self.dim0, self.dim1)


class TransposeBackward1(TransposeBackward0):
    """In place."""


def _both(input: Tensor, dim0: int, dim1: int) -> tuple[int, int]:
    return shapes.wrap_dim(dim0, input._array.ndim), shapes.wrap_dim(dim1, input._array.ndim)


@public
def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """A view with two axes swapped.

    >>> zeros(2, 3, 4).transpose(0, 2).stride()
    (1, 4, 12)
    """
    return apply_view(TransposeBackward0(*_both(input, dim0, dim1)), input)


@public
def transpose_(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """`transpose`, in place: only the shape and strides change.

    >>> zeros(2, 3).transpose_(0, 1).stride()
    (1, 3)
    """
    return change_geometry(TransposeBackward1(*_both(input, dim0, dim1)), input)


@public
def swapdims(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """Another name for `transpose`. A view.

    >>> swapdims(zeros(2, 3), 0, 1).shape
    torch.Size([3, 2])
    """
    return input.transpose(dim0, dim1)


class TBackward0(View):
    def forward(self, geometry: Geometry) -> Geometry:
        return Geometry(geometry.shape[::-1], geometry.strides[::-1], geometry.offset)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.t()


class TBackward1(TBackward0):
    """In place."""


def _at_most_a_matrix(input: Tensor) -> Tensor:
    if input._array.ndim > 2:
        raise RuntimeError(
            f"t() expects a tensor with <= 2 dimensions, but self is {input.ndim}D\n"
            "Say which axes to swap with transpose(a, b), or use .mT for the last two."
        )
    return input


@public
def t(input: Tensor) -> Tensor:
    """A view of a matrix with rows and columns swapped. A vector stays as it is.

    >>> tensor([[1, 2, 3], [4, 5, 6]]).t()
    tensor([[1, 4],
            [2, 5],
            [3, 6]])
    """
    return transposed(TBackward0(), _at_most_a_matrix(input))


@public
def t_(input: Tensor) -> Tensor:
    """`t`, in place: only the shape and strides change.

    >>> tensor([[1, 2, 3]]).t_()
    tensor([[1],
            [2],
            [3]])
    """
    return change_geometry(TBackward1(), _at_most_a_matrix(input))


@public
def reversed_axes(self: Tensor) -> Tensor:
    """A view with the axes in reverse order: for a matrix, its transpose.

    >>> zeros(2, 3).T.shape
    torch.Size([3, 2])
    """
    if self.ndim != 2:
        warn(
            "The use of `x.T` on tensors of dimension other than 2 is deprecated. Use x.mT or x.permute(...).",
            once=True,
        )
    return permute_method(self, tuple(reversed(range(self.ndim))))


@public
def matrices_transposed(self: Tensor) -> Tensor:
    """A view with the last two axes swapped.

    >>> zeros(5, 2, 3).mT.shape
    torch.Size([5, 3, 2])
    """
    if self.ndim == 1:
        raise RuntimeError("tensor.mT is only supported on matrices or batches of matrices. Got 1-D tensor.")
    if not self.ndim:
        warn("Tensor.mT is deprecated on 0-D tensors, which have no axes to swap.", once=True)
        return self
    return transpose(self, -2, -1)


@public
def movedim(input: Tensor, source: Ints, destination: Ints) -> Tensor:
    """A view with some axes moved to new places, and the rest in their old order.

    >>> zeros(3, 32, 48).movedim(0, -1).shape
    torch.Size([32, 48, 3])
    """
    moved, places = (shapes.wrap_dims(dims, input._array.ndim) for dims in (source, destination))
    if len(moved) != len(places):
        raise RuntimeError(
            f"movedim: source {list(moved)} and destination {list(places)} should contain the same number of dims"
        )
    order = [dim for dim in range(input.ndim) if dim not in moved]
    for place, dim in sorted(zip(places, moved, strict=True)):
        order.insert(place, dim)
    return permute_method(input, order[: input.ndim])


moveaxis, swapaxes = movedim, transpose
