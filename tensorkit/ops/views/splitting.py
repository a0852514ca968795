"""Cutting a tensor into several views, which share one node."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ... import shapes
from ...boundary import public
from ...core import strides
from ...core.basic_ops import SliceBackward0
from ...core.grad_mode import state
from ...core.graph import Gradients
from ...core.metadata import Metadata
from ...core.op import Op, apply, plan_for
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...core.views import AsStridedBackward0
from ...devices import CPU
from ...hints import Array, Ints, Namespace, Shape
from .. import checks
from ..keywords import also_named
from ..results import SeveralResults, SeveralResultsPlan, apply_several
from .slicing import SelectBackward0, checked_dim

__all__ = ["chunk", "dsplit", "hsplit", "split", "split_with_sizes", "tensor_split", "unbind", "vsplit"]

# Pieces of one shape: the geometry of one, and where along `dim` each of them starts.
Pieces: TypeAlias = tuple[Geometry, Sequence[int]]


class SplittingPlan(SeveralResultsPlan):
    op: Splitting

    def prepare(self) -> None:
        views = [(AsStridedBackward0(piece.shape, piece.strides), starts) for piece, starts in self.op.groups]
        self.groups = [(plan_for(view, self.op.inputs[0], int), starts) for view, starts in views]

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        input, views, is_recording = inputs[0], [], state.grad_enabled
        if self.op.count > 64:  # A view has no elements of its own, but Python's objects take memory too.
            CPU.check_room(512 * self.op.count)
        for plan, starts in self.groups:
            for start in starts:
                views.append(view := plan.run((input, start * self.op.stride)))
                if is_recording and view._base is not None:
                    view._creation_mode = "multi_output"
        return tuple(views)


class Splitting(SeveralResults):
    """Cuts its input into pieces along `dim`. They are all views, and they share one node."""

    dim: int
    input_names, plan_class = ("input",), SplittingPlan

    def pieces(self, input: Geometry) -> list[Pieces]:
        raise NotImplementedError

    def rule(self, input: Metadata) -> Any:
        self.groups = self.pieces(input.geometry)
        self.stride = input.strides[self.dim]
        self.count = sum(len(starts) for _, starts in self.groups)
        return (input,)  # It stands for all the pieces, of which there may be thousands.

    def prepare(self) -> None:
        super().prepare()
        self.float_count = self.count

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
        self.dim = checked_dim("split", input.shape, self.dim)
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
        self.dim = checked_dim("split", input.shape, self.dim)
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
        self.dim = checked_dim("unbind", input.shape, self.dim, IndexError)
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
    dim, chunks = checked_dim("chunk", shape, dim), shapes.whole(chunks, "chunks")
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
