"""Reversing, rotating, and keeping triangles and diagonals. All of these copy."""

from __future__ import annotations

from collections.abc import Sequence

from ... import layouts, shapes
from ...boundary import public
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace, Shape
from ..out import deliver
from ..unported.apply import apply
from ..unported.node import Node
from ..unported.writes import Overwrite, overwrite, overwrite_copy

__all__ = ["diag", "diag_embed", "flip", "fliplr", "flipud", "roll", "rot90", "tril", "triu"]


class FlipBackward0(Node):
    dims: Shape

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.flip(input, self.dims) if input.ndim else input

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.flip(self.dims)


@public
def flip_method(input: Tensor, *axes: Ints, dims: Ints | None = None) -> Tensor:
    """A copy with some axes reversed. It cannot be a view, as strides are never negative.

    >>> tensor([[1, 2], [3, 4]]).flip(1)
    tensor([[2, 1],
            [4, 3]])
    """
    node = FlipBackward0(shapes.wrap_dims(shapes.spread_or_packed(axes, dims, "dims"), input._array.ndim))
    return apply(node, input, strides=layouts.for_copy(input._geometry))


@public
def flip(input: Tensor, dims: Sequence[int]) -> Tensor:
    """A copy with some axes reversed. See `Tensor.flip`, which also takes the numbers one by one.

    >>> flip(arange(3), [0])
    tensor([2, 1, 0])
    """
    return flip_method(input, shapes.sequence(dims, "dims"))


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
    """Turn anticlockwise by `k` right angles. A copy.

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


class RollBackward0(Node):
    shifts: Shape
    dims: Shape

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.roll(input, self.shifts, self.dims or None) if input.ndim else input

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.roll([-shift for shift in self.shifts], self.dims)


@public
def roll(input: Tensor, shifts: Ints, dims: Ints = ()) -> Tensor:
    """A copy with the elements moved along, and those that fall off the end brought round to the start.

    >>> roll(arange(5), 2)
    tensor([3, 4, 0, 1, 2])
    """
    shifts, dims = shapes.integers(shifts, "shifts"), shapes.integers(dims, "dims")
    if len(shifts) != (len(dims) or 1):
        raise RuntimeError(f"shifts and dimensions must align. shifts: {len(shifts)}, dims: {len(dims)}")
    return apply(RollBackward0(shifts, tuple(shapes.wrap_dim(dim, input._array.ndim) for dim in dims)), input)


class TrilBackward0(Overwrite):
    diagonal: int

    def forward(self, xp: Namespace, input: Array) -> Array:
        input[...] = xp.tril(input, self.diagonal)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.tril(self.diagonal)


class TriuBackward0(Overwrite):
    diagonal: int

    def forward(self, xp: Namespace, input: Array) -> Array:
        input[...] = xp.triu(input, self.diagonal)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.triu(self.diagonal)


def _checked(input: Tensor, diagonal: int) -> int:
    if input._array.ndim < 2:
        raise RuntimeError(f"input tensor must have at least 2 dimensions, but its shape is {list(input.shape)}")
    return shapes.whole(diagonal, "diagonal")


@public
def tril(input: Tensor, diagonal: int = 0, *, out: Tensor | None = None) -> Tensor:
    """A copy of a matrix with zeros above a diagonal.

    >>> tril(ones(3, 3))
    tensor([[1., 0., 0.],
            [1., 1., 0.],
            [1., 1., 1.]])
    """
    return deliver(overwrite_copy(TrilBackward0(_checked(input, diagonal)), input), out)


@public
def tril_(input: Tensor, diagonal: int = 0) -> Tensor:
    """`tril`, in place.

    >>> ones(2, 2).tril_()
    tensor([[1., 0.],
            [1., 1.]])
    """
    return overwrite(TrilBackward0(_checked(input, diagonal)), input)


@public
def triu(input: Tensor, diagonal: int = 0, *, out: Tensor | None = None) -> Tensor:
    """A copy of a matrix with zeros below a diagonal.

    >>> triu(ones(3, 3), diagonal=1)
    tensor([[0., 1., 1.],
            [0., 0., 1.],
            [0., 0., 0.]])
    """
    return deliver(overwrite_copy(TriuBackward0(_checked(input, diagonal)), input), out)


@public
def triu_(input: Tensor, diagonal: int = 0) -> Tensor:
    """`triu`, in place.

    >>> ones(2, 2).triu_()
    tensor([[1., 1.],
            [0., 1.]])
    """
    return overwrite(TriuBackward0(_checked(input, diagonal)), input)


class DiagEmbedBackward0(Node):
    offset: int

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.diag(input, self.offset)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.diagonal(self.offset)


class DiagonalBackward0_copy(Node):
    offset: int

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
    if input._array.ndim not in (1, 2):
        raise RuntimeError(f"diag(): Supports 1D or 2D tensors. Got {input.ndim}D")
    node = DiagEmbedBackward0 if input.ndim == 1 else DiagonalBackward0_copy
    diagonal = shapes.whole(diagonal, "diagonal")
    if input.ndim == 1:
        input._backend.check_room((len(input) + abs(diagonal)) ** 2 * input.element_size())
    return deliver(apply(node(diagonal), input), out)


@public
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Make each vector along the last axis the diagonal of a matrix. A new tensor.

    >>> diag_embed(tensor([[1, 2]]))
    tensor([[[1, 0],
             [0, 2]]])
    """
    side = input.size(-1) + abs(offset)
    result = input.new_zeros(*input.shape[:-1], side, side)
    result.diagonal(offset, -2, -1).copy_(input)
    if (dim1, dim2) == (-2, -1):
        return result
    return result.movedim((-2, -1), (dim1, dim2)).contiguous()
