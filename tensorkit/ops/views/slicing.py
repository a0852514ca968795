"""Views of part of a tensor. In backward, what was left out gets a gradient of 0."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ... import shapes
from ...boundary import public
from ...core import strides
from ...core.basic_ops import SliceBackward0
from ...core.graph import Gradients, Node
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...core.views import AsStridedBackwardBackward0, View, make_view
from ...devices import CPU
from ...hints import Array, Ints, Namespace, Shape
from .. import checks
from ..keywords import also_named
from ..results import SeveralResults, apply_several
from . import geometries

__all__ = [
    "chunk",
    "diagonal",
    "dsplit",
    "hsplit",
    "narrow",
    "select",
    "split",
    "split_with_sizes",
    "tensor_split",
    "unbind",
    "vsplit",
]


def _checked_dim(name: str, shape: Shape, dim: int, error: type[Exception] = RuntimeError) -> int:
    """A dim counted from the front, which has to exist."""
    if not shape:
        raise error(f"{name}() cannot be applied to a 0-dim tensor, which has no axis")
    return shapes.wrap_dim(dim, len(shape))


class SelectBackward0(View):
    """One position along `dim`. The caller has checked the index, and counted it from the front."""

    dim: int
    input_names, scalars = ("input", "index"), ("index",)

    def geometry(self, input: Geometry) -> Geometry:
        self.stride = input.strides[self.dim]
        return strides.select(input, self.dim, 0)

    def offset(self, index: int) -> int:
        return index * self.stride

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
    dim, index = _checked_dim("select", shape, dim, IndexError), shapes.whole(index, "index")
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
    dim = _checked_dim("narrow", shape, dim)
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

# Pieces of one shape: the geometry of one, and where along `dim` each of them starts.
Pieces: TypeAlias = tuple[Geometry, Sequence[int]]


class Splitting(SeveralResults):
    """Cuts its input into pieces along `dim`. They are all views, and they share one node."""

    dim: int
    input_names = ("input",)

    def pieces(self, input: Geometry) -> list[Pieces]:
        raise NotImplementedError

    def rule(self, input: Metadata) -> Any:
        pieces = self.pieces(input.geometry)
        self.groups = [(input.new(piece.shape, strides=piece.strides), starts) for piece, starts in pieces]
        self.stride = input.strides[self.dim]
        self.count = sum(len(starts) for _, starts in pieces)
        return (input,)  # It stands for all the pieces, of which there may be thousands.

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        input, views = inputs[0], []
        if self.count > 64:  # A view has no elements of its own, but Python's objects take memory too.
            CPU.check_room(512 * self.count)
        for metadata, starts in self.groups:
            for start in starts:
                views.append(make_view(input, metadata, start * self.stride, "multi_output"))
        return tuple(views)

    def link(self, node: Node, result: Sequence[Tensor]) -> None:
        node.result_count = len(result)
        for index, view in enumerate(result):
            node.attach(view, index)

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        starts = [start for _, group in self.groups for start in group]
        arrived = [(start, grad) for start, grad in zip(starts, grads, strict=True) if grad is not None]
        if not arrived or not wanted[0]:
            return [None]
        places, pieces = zip(*arrived, strict=True)
        return [apply(SplitBackwardBackward0(self.input_shape, self.dim, places), *pieces)]


class SplitBackwardBackward0(Op):
    """Put pieces back in their places, among zeros. Those from `unbind` lack the axis `dim`."""

    shape: Shape
    dim: int
    starts: Shape

    def rule(self, *pieces: Metadata) -> Metadata:
        self.differentiable, self.is_unbound = range(len(pieces)), pieces[0].ndim < len(self.shape)
        return pieces[0].new(self.shape)

    def forward(self, xp: Namespace, *pieces: Array) -> Array:
        whole, before = xp.zeros(self.shape, pieces[0].dtype), [slice(None)] * self.dim
        for start, piece in zip(self.starts, pieces, strict=True):
            whole[*before, start if self.is_unbound else slice(start, start + piece.shape[self.dim])] = piece
        return whole

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        results: Gradients = []
        for start, piece, is_wanted in zip(self.starts, self.inputs, wanted, strict=True):
            op = SelectBackward0(self.dim) if self.is_unbound else SliceBackward0(self.dim, piece.shape[self.dim], 1)
            results.append(apply(op, grads[0], start) if is_wanted and grads[0] is not None else None)
        return results


class SplitWithSizesBackward0(Splitting):
    sizes: Shape

    def pieces(self, input: Geometry) -> list[Pieces]:
        self.dim = _checked_dim("split", input.shape, self.dim)
        if sum(self.sizes) != (length := input.shape[self.dim]) or min(self.sizes, default=0) < 0:
            raise RuntimeError(
                f"split_with_sizes expects split_sizes to sum exactly to {length}, none negative, "
                f"but got {list(self.sizes)}"
            )
        return [
            (strides.take_range(input, self.dim, range(size)), [end - size])
            for size, end in zip(self.sizes, itertools.accumulate(self.sizes), strict=True)
        ]


class SplitBackward0(Splitting):
    """Pieces of one size, and a last one with what remains."""

    size: int

    def pieces(self, input: Geometry) -> list[Pieces]:
        self.dim = _checked_dim("split", input.shape, self.dim)
        length = input.shape[self.dim]
        if self.size < (1 if length else 0):
            raise RuntimeError(f"split expects split_size be positive, but got split_size={self.size}")
        starts = range(0, length, self.size) if length else range(1)
        return [
            (strides.take_range(input, self.dim, range(min(self.size, length))), starts[:-1]),
            (strides.take_range(input, self.dim, range(length - starts[-1])), starts[-1:]),
        ]


class UnbindBackward0(Splitting):
    def pieces(self, input: Geometry) -> list[Pieces]:
        self.dim = _checked_dim("unbind", input.shape, self.dim, IndexError)
        return [(strides.select(input, self.dim, 0), range(input.shape[self.dim]))]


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
    dim, sizes = shapes.whole(dim, "dim"), shapes.integers(given, "split_size")
    op = SplitWithSizesBackward0(dim, sizes) if isinstance(given, (tuple, list)) else SplitBackward0(dim, sizes[0])
    return apply_several(op, checks.tensor(tensor))


@public
def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """Views of at most `chunks` pieces along `dim`, of equal size but for the last.

    >>> chunk(arange(5), 2)
    (tensor([0, 1, 2]), tensor([3, 4]))
    """
    shape = input._metadata.shape
    dim, chunks = _checked_dim("chunk", shape, dim), shapes.whole(chunks, "chunks")
    if chunks <= 0:
        raise RuntimeError(f"chunk expects `chunks` to be greater than 0, got: {chunks}")
    size = -(-shape[dim] // chunks)  # rounded up
    return apply_several(SplitBackward0(dim, size) if size else SplitWithSizesBackward0(dim, (0,) * chunks), input)


@public
@also_named(
    indices="indices_or_sections", sections="indices_or_sections", tensor_indices_or_sections="indices_or_sections"
)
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


@public
def split_with_sizes(input: Tensor, split_sizes: Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
    """Views of consecutive pieces of the sizes listed.

    >>> arange(3).split_with_sizes([1, 2])
    (tensor([0]), tensor([1, 2]))
    """
    return split(input, shapes.sequence(split_sizes, "split_sizes"), dim)


def _split_evenly(name: str, input: Tensor, cuts: Ints, dim: int) -> tuple[Tensor, ...]:
    pieces = tensor_split(input, cuts, dim)
    if isinstance(cuts, int) and input.shape[dim] % cuts:
        raise RuntimeError(
            f"{name}: the size {input.shape[dim]} of dimension {dim} is not divisible by {cuts}. Use tensor_split."
        )
    return pieces


@public
@also_named(indices="indices_or_sections", sections="indices_or_sections")
def hsplit(input: Tensor, indices_or_sections: Ints) -> tuple[Tensor, ...]:
    """Cut the columns into equal views, or at the given indices.

    >>> hsplit(arange(4).view(1, 4), 2)
    (tensor([[0, 1]]), tensor([[2, 3]]))
    """
    return _split_evenly("hsplit", input, indices_or_sections, int(input.ndim > 1))


@public
@also_named(indices="indices_or_sections", sections="indices_or_sections")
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
    return apply_several(UnbindBackward0(shapes.whole(dim, "dim")), input)


@public
def iterate(self: Tensor) -> Iterator[Tensor]:
    if not self._metadata.ndim:
        raise TypeError(
            "iteration over a 0-d tensor\nIt is a single number, with no axis to loop over. item() gives it."
        )
    return iter(apply_several(UnbindBackward0(0), self))


@public
@also_named(indices="indices_or_sections", sections="indices_or_sections")
def dsplit(input: Tensor, indices_or_sections: Ints) -> tuple[Tensor, ...]:
    """Cut the third axis into equal views, or at the given indices.

    >>> dsplit(zeros(1, 1, 4), 2)[0].shape
    torch.Size([1, 1, 2])
    """
    if input.ndim < 3:
        raise RuntimeError(f"dsplit requires a tensor with at least 3 dimensions, but got {input.ndim}")
    return _split_evenly("dsplit", input, indices_or_sections, 2)
