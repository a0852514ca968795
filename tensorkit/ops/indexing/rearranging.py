"""Reversing, rotating, and keeping triangles and diagonals. All of these copy."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import ClassVar

from ... import layouts, memory_order, shapes
from ...boundary import public
from ...core.in_place import Overwrite, apply_
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...devices import CPU
from ...hints import Array, Cast, Ints, Namespace, Shape
from .. import checks
from ..out import deliver
from ..views import geometries

__all__ = ["diag", "diag_embed", "flip", "fliplr", "flipud", "roll", "rot90", "tril", "triu"]


class Rearrangement(Op):
    """It only moves elements about, so 16-bit floats need not be widened."""

    is_predictable = True

    def cast_for(self, position: int) -> Cast | None:
        return None


class FlipBackward0(Rearrangement):
    dims: Shape

    def rule(self, input: Metadata) -> Metadata:
        self.dims = shapes.wrap_dims(self.dims, input.ndim)
        self.key = (*[slice(None, None, -1 if dim in self.dims else 1) for dim in range(input.ndim)], ...)
        return input.preserved

    def forward(self, xp: Namespace, input: Array) -> Array:
        return input[self.key]

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.flip(self.dims)


@public
def flip_method(input: Tensor, *axes: Ints, dims: Ints | None = None) -> Tensor:
    """A copy with some axes reversed. It cannot be a view, as strides are never negative.

    >>> tensor([[1, 2], [3, 4]]).flip(1)
    tensor([[2, 1],
            [4, 3]])
    """
    return apply(FlipBackward0(shapes.variadic(axes, dims, "dims")), checks.tensor(input))


@public
def flip(input: Tensor, dims: Sequence[int]) -> Tensor:
    """A copy with some axes reversed. See `Tensor.flip`, which also takes the numbers one by one.

    >>> flip(arange(3), [0])
    tensor([2, 1, 0])
    """
    return apply(FlipBackward0(shapes.sequence(dims, "dims")), checks.tensor(input))


@public
def fliplr(input: Tensor) -> Tensor:
    """Reverse the columns. A copy.

    >>> fliplr(tensor([[1, 2]]))
    tensor([[2, 1]])
    """
    if input.ndim < 2:
        raise RuntimeError("Input must be >= 2-d.")
    return input.flip(1)


@public
def flipud(input: Tensor) -> Tensor:
    """Reverse the rows. A copy.

    >>> flipud(tensor([1, 2]))
    tensor([2, 1])
    """
    if not input.ndim:
        raise RuntimeError("Input must be >= 1-d.")
    return input.flip(0)


@public
def rot90(input: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    """Turn counterclockwise by `k` right angles. A copy.

    >>> rot90(tensor([[1, 2], [3, 4]]))
    tensor([[2, 4],
            [1, 3]])
    """
    k, dims = shapes.whole(k, "k"), shapes.sequence(dims, "dims")
    if len(dims) != 2 or input.ndim < 2 or (dims[0] - dims[1]) % input.ndim == 0:
        raise RuntimeError(f"rot90 needs two different dimensions, but got {list(dims)} for {input.ndim} dimension(s)")
    if k % 2:
        return input.flip(dims[k % 4 == 1]).transpose(*dims)
    return input.flip(dims) if k % 4 else input.clone(memory_format=layouts.contiguous_format)


class RollBackward0(Rearrangement):
    shifts: Shape
    dims: Shape  # With none, the elements roll as one long row.

    def rule(self, input: Metadata) -> Metadata:
        if len(self.shifts) != (len(self.dims) or 1):
            raise RuntimeError(f"shifts and dimensions must align. shifts: {len(self.shifts)}, dims: {len(self.dims)}")
        self.dims = tuple(shapes.wrap_dim(dim, input.ndim) for dim in self.dims)
        if not (self.dims and memory_order.suggests_channels_last(input)):
            return input.new()
        # It is laid out as a `cat` of the two parts would be, and an empty part has no channels to lie last.
        is_cut = all(shift % input.shape[dim] for shift, dim in zip(self.shifts, self.dims, strict=True))
        return input.new(strides=memory_order.channels_last(input.shape) if is_cut else None)

    def forward(self, xp: Namespace, input: Array) -> Array:
        if not self.dims or not input.ndim:
            return _rolled(xp, input.ravel(), self.shifts[0], 0).reshape(input.shape)
        for shift, dim in zip(self.shifts, self.dims, strict=True):
            input = _rolled(xp, input, shift, dim)
        return input

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.roll([-shift for shift in self.shifts], self.dims)


def _rolled(xp: Namespace, array: Array, shift: int, dim: int) -> Array:
    """Cut the axis in two, and swap the parts."""
    before, cut = (slice(None),) * dim, -shift % (array.shape[dim] or 1)
    return xp.concatenate((array[*before, cut:], array[*before, :cut]), dim)


@public
def roll(input: Tensor, shifts: Ints, dims: Ints = ()) -> Tensor:
    """A copy with the elements moved along, and those that fall off the end brought round to the start.

    >>> roll(arange(5), 2)
    tensor([3, 4, 0, 1, 2])
    """
    op = RollBackward0(shapes.integers(shifts, "shifts"), shapes.integers(dims, "dims"))
    return apply(op, checks.tensor(input))


def _triangle(xp: Namespace, input: Metadata, diagonal: int, is_lower: bool) -> tuple[Array, Array]:
    """Which places of a matrix are kept, and a zero for the others."""
    rows, columns = input.shape[-2:]
    start = max(-rows, min(diagonal, columns))
    column, column_of_diagonal = xp.arange(columns), xp.arange(start, start + rows)[:, None]
    return column <= column_of_diagonal if is_lower else column >= column_of_diagonal, xp.zeros((), input.numpy_dtype)


_small_triangle = functools.lru_cache(maxsize=64)(_triangle)  # Making one takes longer than using it.


class Triangle(Overwrite):
    """Keeps one side of a diagonal."""

    diagonal: int
    is_lower: ClassVar[bool]
    is_predictable = True

    def rule(self, input: Metadata) -> Metadata:
        if input.ndim < 2:
            raise RuntimeError(f"input tensor must have at least 2 dimensions, but its shape is {list(input.shape)}")
        is_small = self.backend is CPU and input.shape[-2] * input.shape[-1] <= 2**14
        self.triangle = _small_triangle if is_small else _triangle
        return input.new()

    def forward(self, xp: Namespace, input: Array) -> Array:
        is_kept, zero = self.triangle(xp, self.inputs[0], self.diagonal, self.is_lower)
        return xp.where(is_kept, input, zero)

    def forward_(self, xp: Namespace, input: Array) -> None:
        input[...] = self.forward(xp, input)


class TrilBackward0(Triangle):
    is_lower = True

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.tril(self.diagonal)


class TriuBackward0(Triangle):
    is_lower = False

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.triu(self.diagonal)


@public
def tril(input: Tensor, diagonal: int = 0, *, out: Tensor | None = None) -> Tensor:
    """A copy of a matrix with zeros above a diagonal.

    >>> tril(ones(3, 3))
    tensor([[1., 0., 0.],
            [1., 1., 0.],
            [1., 1., 1.]])
    """
    return deliver(apply(TrilBackward0(shapes.whole(diagonal, "diagonal")), checks.tensor(input)), out)


@public
def tril_(input: Tensor, diagonal: int = 0) -> Tensor:
    """`tril`, in place.

    >>> ones(2, 2).tril_()
    tensor([[1., 0.],
            [1., 1.]])
    """
    return apply_(TrilBackward0(shapes.whole(diagonal, "diagonal")), checks.tensor(input))


@public
def triu(input: Tensor, diagonal: int = 0, *, out: Tensor | None = None) -> Tensor:
    """A copy of a matrix with zeros below a diagonal.

    >>> triu(ones(3, 3), diagonal=1)
    tensor([[0., 1., 1.],
            [0., 0., 1.],
            [0., 0., 0.]])
    """
    return deliver(apply(TriuBackward0(shapes.whole(diagonal, "diagonal")), checks.tensor(input)), out)


@public
def triu_(input: Tensor, diagonal: int = 0) -> Tensor:
    """`triu`, in place.

    >>> ones(2, 2).triu_()
    tensor([[1., 1.],
            [0., 1.]])
    """
    return apply_(TriuBackward0(shapes.whole(diagonal, "diagonal")), checks.tensor(input))


class DiagEmbedBackward0(Rearrangement):
    offset: int

    def rule(self, input: Metadata) -> Metadata:
        if not input.ndim:
            raise IndexError("Dimension specified as -1 but tensor has no dimensions")
        side = input.shape[-1] + abs(self.offset)
        return input.new((*input.shape[:-1], side, side))

    def forward(self, xp: Namespace, input: Array) -> Array:
        result, side = xp.zeros(self.result.shape, input.dtype), self.result.shape[-1]
        start, step = self.offset if self.offset >= 0 else -self.offset * side, side + 1
        result.reshape(*input.shape[:-1], side * side)[..., start : start + input.shape[-1] * step : step] = input
        return result

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.diagonal(self.offset, -2, -1)


class DiagonalBackward0_copy(Rearrangement):
    offset: int

    def rule(self, input: Metadata) -> Metadata:
        if input.ndim != 2:
            raise RuntimeError(f"diag(): Supports 1D or 2D tensors. Got {input.ndim}D")
        return input.new(geometries.diagonal(input.geometry, self.offset, 0, 1).shape)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.diagonal(input, self.offset)

    def grad_input(self, grad: Tensor) -> Tensor:
        whole = grad.new_zeros(self.input_shape)
        whole.diagonal(self.offset).copy_(grad)
        return whole


@public
def diag(input: Tensor, diagonal: int = 0, *, out: Tensor | None = None) -> Tensor:
    """From a vector, a matrix with it on a diagonal. From a matrix, that diagonal. A copy either way.

    >>> diag(tensor([1, 2]))
    tensor([[1, 0],
            [0, 2]])
    """
    op = DiagEmbedBackward0 if input._metadata.ndim == 1 else DiagonalBackward0_copy
    return deliver(apply(op(shapes.whole(diagonal, "diagonal")), input), out)


@public
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Make each vector along the last axis the diagonal of a matrix. A new tensor.

    >>> diag_embed(tensor([[1, 2]]))
    tensor([[[1, 0],
             [0, 2]]])
    """
    result = apply(DiagEmbedBackward0(shapes.whole(offset, "offset")), checks.tensor(input))
    if (dim1, dim2) == (-2, -1):
        return result
    return result.movedim((-2, -1), (dim1, dim2)).contiguous()
