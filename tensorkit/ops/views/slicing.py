"""Views of part of a tensor. In backward, what was left out gets a gradient of 0."""

from __future__ import annotations

from ... import shapes
from ...boundary import public
from ...core import strides
from ...core.basic_ops import SliceBackward0
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...core.views import AsStridedBackwardBackward0, View
from ...hints import Array, Namespace, Shape
from . import geometries

__all__ = ["diagonal", "narrow", "select"]


def checked_dim(name: str, shape: Shape, dim: int, error: type[Exception] = RuntimeError) -> int:
    """A dim counted from the front, which has to exist."""
    if not shape:
        raise error(f"{name}() cannot be applied to a 0-dim tensor, which has no axis")
    return shapes.wrap_dim(dim, len(shape))


class SelectBackward0(View):
    """One position along `dim`. The caller has checked the index, and counted it from the front."""

    dim: int
    input_names, scalars = ("input", "index"), ("index",)

    def geometry(self, input: Geometry) -> Geometry:
        self.index_stride = input.strides[self.dim]
        return strides.select(input, self.dim, 0)

    def grad_input(self, grad: Tensor, index: int) -> Tensor:
        return apply(SelectBackwardBackward0(self.input_shape, self.dim), grad, index)


class SelectBackwardBackward0(Op):
    """Put one position back in its place, among zeros."""

    shape: Shape
    dim: int
    scalars = ("index",)

    def rule(self, input: Metadata, index: Metadata) -> Metadata:
        return input.new(self.shape)

    def forward(self, xp: Namespace, input: Array, index: int) -> Array:
        whole = xp.zeros(self.shape, input.dtype)
        whole[*[slice(None)] * self.dim, index] = input
        return whole

    def grad_input(self, grad: Tensor, index: int) -> Tensor:
        return apply(SelectBackward0(self.dim), grad, index)


@public
def select(input: Tensor, dim: int, index: int) -> Tensor:
    """A view of one position along `dim`, without that axis. `select(x, 1, i)` is `x[:, i]`.

    >>> select(tensor([[1, 2], [3, 4]]), 1, 0)
    tensor([1, 3])
    """
    shape = input._metadata.shape
    dim, index = checked_dim("select", shape, dim, IndexError), shapes.whole(index, "index")
    if not -shape[dim] <= index < shape[dim]:
        raise IndexError(f"select(): index {index} out of range for tensor of size {list(shape)} at dimension {dim}")
    return apply(SelectBackward0(dim), input, index % shape[dim])


@public
def narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    """A view of `length` positions along `dim`, from `start`.

    >>> narrow(arange(5), 0, 1, 3)
    tensor([1, 2, 3])
    """
    shape = input._metadata.shape
    dim = checked_dim("narrow", shape, dim)
    size, start, length = shape[dim], shapes.whole(start, "start"), shapes.whole(length, "length")
    if length < 0:
        raise RuntimeError("narrow(): length must be non-negative.")
    if not -size <= start <= size:
        raise IndexError(f"start out of range (expected to be in range of [{-size}, {size}], but got {start})")
    start += size if start < 0 else 0
    if start + length > size:
        raise RuntimeError(f"start ({start}) + length ({length}) exceeds dimension size ({size}).")
    return apply(SliceBackward0(dim, length, 1), input, start)


class DiagonalBackward0(View):
    above: int
    dim1: int
    dim2: int

    def geometry(self, input: Geometry) -> Geometry:
        first, second = (shapes.wrap_dim(dim, len(input.shape)) for dim in (self.dim1, self.dim2))
        if first == second:
            raise RuntimeError(f"diagonal dimensions cannot be identical {self.dim1}, {self.dim2}")
        return geometries.diagonal(input, self.above, first, second)

    def grad_input(self, grad: Tensor) -> Tensor:
        whole = grad.new_zeros(self.input_shape)
        whole.diagonal(self.above, self.dim1, self.dim2).copy_(grad)
        return whole


@public
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A view of a diagonal, as the last axis. A positive `offset` is above the main one.

    >>> diagonal(tensor([[1, 2], [3, 4]]))
    tensor([1, 4])
    """
    op = DiagonalBackward0(shapes.whole(offset, "offset"), shapes.whole(dim1, "dim"), shapes.whole(dim2, "dim"))
    return apply(op, input)


class UnfoldBackward0(View):
    """Windows can overlap, so their gradients are added."""

    dim: int
    size: int
    step: int

    def geometry(self, input: Geometry) -> Geometry:
        dim = shapes.wrap_dim(self.dim, len(input.shape))
        length = input.shape[dim] if input.shape else 1
        if not 0 <= self.size <= length:
            raise RuntimeError(f"maximum size for tensor at dimension {dim} is {length} but size is {self.size}")
        if self.step <= 0:
            raise RuntimeError(f"step is {self.step} but must be > 0")
        return geometries.unfold(input, dim, self.size, self.step)

    def grad_input(self, grad: Tensor) -> Tensor:
        whole = self.inputs[0].new().geometry
        return apply(AsStridedBackwardBackward0(self.geometry(whole), whole, whole), grad)


@public
def unfold(self: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """A view of all the windows of `size` elements along an axis, `step` apart.

    >>> arange(5).unfold(0, 3, 2)
    tensor([[0, 1, 2],
            [2, 3, 4]])
    """
    op = UnfoldBackward0(shapes.whole(dimension, "dim"), shapes.whole(size, "size"), shapes.whole(step, "step"))
    return apply(op, self)


# Several views at once
