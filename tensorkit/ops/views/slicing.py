"""Views of part of a tensor. In backward, what was left out gets a gradient of 0."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from ... import shapes
from ...boundary import public
from ...core import strides
from ...core.graph import Gradients
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...hints import Ints
from ..unported.apply import View, apply_view, apply_views
from ..unported.history import grad_through_memory
from ..unported.node import Node

__all__ = ["chunk", "diagonal", "hsplit", "narrow", "select", "split", "tensor_split", "unbind", "vsplit"]


class Part(View):
    def grad_input(self, grad: Tensor) -> Tensor:
        whole = grad.new_zeros(self.input_shape)
        whole.as_strided(*self.forward(whole._geometry)).copy_(grad)
        return whole


class SelectBackward0(Part):
    dim: int
    index: int

    def forward(self, geometry: Geometry) -> Geometry:
        return strides.select(geometry, self.dim, self.index)


class SliceBackward0(Part):
    dim: int
    kept: range

    def forward(self, geometry: Geometry) -> Geometry:
        return strides.take_range(geometry, self.dim, self.kept)


class DiagonalBackward0(Part):
    offset: int
    dim1: int
    dim2: int

    def forward(self, geometry: Geometry) -> Geometry:
        return strides.diagonal(geometry, self.offset, self.dim1, self.dim2)


def _axis(name: str, input: Tensor, dim: int, error: type[Exception] = RuntimeError) -> tuple[int, int]:
    """A dim counted from the front, and its size."""
    if not input._array.ndim:
        raise error(f"{name}() cannot be applied to a 0-dim tensor, which has no axis")
    dim = shapes.wrap_dim(dim, input.ndim)
    return dim, input._array.shape[dim]


@public
def select(input: Tensor, dim: int, index: int) -> Tensor:
    """A view of one position along `dim`, without that axis. `select(x, 1, i)` is `x[:, i]`.

    >>> select(tensor([[1, 2], [3, 4]]), 1, 0)
    tensor([1, 3])
    """
    (dim, size), index = _axis("select", input, dim, IndexError), shapes.whole(index, "index")
    if not -size <= index < size:
        raise IndexError(
            f"select(): index {index} out of range for tensor of size {list(input.shape)} at dimension {dim}"
        )
    return apply_view(SelectBackward0(dim, index % size), input)


@public
def narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    """A view of `length` positions along `dim`, from `start`.

    >>> narrow(arange(5), 0, 1, 3)
    tensor([1, 2, 3])
    """
    dim, size = _axis("narrow", input, dim)
    start, length = shapes.whole(start, "start"), shapes.whole(length, "length")
    if length < 0:
        raise RuntimeError("narrow(): length must be non-negative.")
    if not -size <= start <= size:
        raise IndexError(f"start out of range (expected to be in range of [{-size}, {size}], but got {start})")
    start += size if start < 0 else 0
    if start + length > size:
        raise RuntimeError(f"start ({start}) + length ({length}) exceeds dimension size ({size}).")
    return apply_view(SliceBackward0(dim, range(start, start + length)), input)


@public
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A view of a diagonal, as the last axis. A positive `offset` is above the main one.

    >>> diagonal(tensor([[1, 2], [3, 4]]))
    tensor([1, 4])
    """
    first, second = (shapes.wrap_dim(dim, input._array.ndim) for dim in (dim1, dim2))
    if first == second:
        raise RuntimeError(f"diagonal dimensions cannot be identical {dim1}, {dim2}")
    return apply_view(DiagonalBackward0(shapes.whole(offset, "offset"), first, second), input)


class UnfoldBackward0(View):
    """Windows can overlap, so their gradients are added."""

    dim: int
    size: int
    step: int

    def forward(self, geometry: Geometry) -> Geometry:
        return strides.unfold(geometry, self.dim, self.size, self.step)

    def grad_input(self, grad: Tensor) -> Tensor:
        whole = Geometry(self.input_shape, strides.row_major(self.input_shape))
        return grad_through_memory(grad, self.forward(whole), whole)


@public
def unfold(self: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """A view of all the windows of `size` elements along an axis, `step` apart.

    >>> arange(5).unfold(0, 3, 2)
    tensor([[0, 1, 2],
            [2, 3, 4]])
    """
    dim, size, step = shapes.wrap_dim(dimension, self.ndim), shapes.whole(size, "size"), shapes.whole(step, "step")
    length = self.shape[dim] if self.ndim else 1
    if not 0 <= size <= length:
        raise RuntimeError(f"maximum size for tensor at dimension {dim} is {length} but size is {size}")
    if step <= 0:
        raise RuntimeError(f"step is {step} but must be > 0")
    return apply_view(UnfoldBackward0(dim, size, step), self)


class SplitWithSizesBackward0(Node):
    dim: int
    sizes: Sequence[int]

    def forward(self, geometry: Geometry) -> list[Geometry]:
        edges = itertools.pairwise(itertools.accumulate(self.sizes, initial=0))
        return [strides.take_range(geometry, self.dim, range(start, stop)) for start, stop in edges]

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Any) -> Gradients:
        some = next((grad for grad in grads if grad is not None), None)
        if some is None or not wanted[0]:
            return [None]
        whole = some.new_zeros(self.input_shape)
        for geometry, grad in zip(self.forward(whole._geometry), grads, strict=True):
            if grad is not None:
                whole.as_strided(*geometry).copy_(grad)
        return [whole]


class SplitBackward0(SplitWithSizesBackward0):
    """Pieces of equal size."""


class UnbindBackward0(SplitWithSizesBackward0):
    def forward(self, geometry: Geometry) -> list[Geometry]:
        return [strides.select(geometry, self.dim, index) for index in range(geometry.shape[self.dim])]


@public
def split(
    tensor: Tensor, split_size_or_sections: Ints | None = None, dim: int = 0, *, split_size: Ints | None = None
) -> tuple[Tensor, ...]:
    """Views of consecutive pieces along `dim`: all of one size (but perhaps the last), or of the sizes listed.

    >>> split(arange(5), 2)
    (tensor([0, 1]), tensor([2, 3]), tensor([4]))
    """
    if (split_size is None) == (split_size_or_sections is None):
        raise TypeError("split() needs the size of the pieces, or a list of their sizes")
    given = split_size_or_sections if split_size is None else split_size
    (dim, size), sizes = _axis("split", tensor, dim), shapes.integers(given, "split_size")
    if isinstance(given, Sequence):
        if sum(sizes) != size or min(sizes, default=0) < 0:
            raise RuntimeError(
                f"split_with_sizes expects split_sizes to sum exactly to {size}, none negative, but got {list(sizes)}"
            )
        return apply_views(SplitWithSizesBackward0(dim, sizes), tensor)
    if sizes[0] < (1 if size else 0):
        raise RuntimeError(f"split expects split_size be positive, but got split_size={sizes[0]}")
    pieces = [min(sizes[0], size - start) for start in range(0, size, sizes[0] or 1)]
    return apply_views(SplitBackward0(dim, pieces or [0]), tensor)


@public
def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """Views of at most `chunks` pieces along `dim`, of equal size but for the last.

    >>> chunk(arange(5), 2)
    (tensor([0, 1, 2]), tensor([3, 4]))
    """
    dim, size = _axis("chunk", input, dim)
    if shapes.whole(chunks, "chunks") <= 0:
        raise RuntimeError(f"chunk expects `chunks` to be greater than 0, got: {chunks}")
    return split(input, -(-size // chunks) if size else [0] * chunks, dim)


@public
def tensor_split(input: Tensor, indices_or_sections: Ints | Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut into that many nearly equal views, or cut at the given indices.

    >>> tensor_split(arange(5), 3)
    (tensor([0, 1]), tensor([2, 3]), tensor([4]))
    """
    if not input.ndim:
        raise RuntimeError("tensor_split expected at least a 1-dimensional tensor")
    dim, length = shapes.wrap_dim(dim, input.ndim), input.size(dim)
    cuts = indices_or_sections.tolist() if isinstance(indices_or_sections, Tensor) else indices_or_sections
    if not isinstance(cuts, Sequence):
        if (count := shapes.whole(cuts, "sections")) <= 0:
            raise RuntimeError(f"number of sections must be larger than 0, got {count}")
        cuts = [each * (length // count) + min(each, length % count) for each in range(1, count)]
    before = (slice(None),) * dim
    return tuple(input[*before, start:end] for start, end in zip([0, *cuts], [*cuts, length], strict=True))


def _split_evenly(name: str, input: Tensor, cuts: Ints, dim: int) -> tuple[Tensor, ...]:
    pieces = tensor_split(input, cuts, dim)
    if isinstance(cuts, int) and input.shape[dim] % cuts:
        raise RuntimeError(
            f"{name}: the size {input.shape[dim]} of dimension {dim} is not divisible by {cuts}. Use tensor_split."
        )
    return pieces


@public
def hsplit(input: Tensor, indices_or_sections: Ints) -> tuple[Tensor, ...]:
    """Cut the columns into equal views, or at the given indices.

    >>> hsplit(arange(4).view(1, 4), 2)
    (tensor([[0, 1]]), tensor([[2, 3]]))
    """
    return _split_evenly("hsplit", input, indices_or_sections, int(input.ndim > 1))


@public
def vsplit(input: Tensor, indices_or_sections: Ints) -> tuple[Tensor, ...]:
    """Cut the rows into equal views, or at the given indices.

    >>> vsplit(arange(4).view(2, 2), 2)
    (tensor([[0, 1]]), tensor([[2, 3]]))
    """
    if input.ndim < 2:
        raise RuntimeError(f"vsplit requires a tensor with at least 2 dimensions, but got {input.ndim}")
    return _split_evenly("vsplit", input, indices_or_sections, 0)


@public
def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """A view of each position along `dim`, without that axis.

    >>> unbind(tensor([[1, 2], [3, 4]]))
    (tensor([1, 2]), tensor([3, 4]))
    """
    dim, _ = _axis("unbind", input, dim, IndexError)
    return apply_views(UnbindBackward0(dim, ()), input)


@public
def iterate(self: Tensor) -> Iterator[Tensor]:
    if not self.ndim:
        raise TypeError(
            "iteration over a 0-d tensor\nIt is a single number, with no axis to loop over. item() gives it."
        )
    return iter(unbind(self))
