"""Turning the numbers of words or classes into vectors."""

from __future__ import annotations

import math

from ... import shapes
from ...autograd.grad_mode import no_grad
from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...devices.meta import META
from ...hints import Array, Namespace, Shape
from ...ops import checks
from ...ops.creation.ranges import arange
from ...ops.indexing.searching import searchsorted

__all__ = ["embedding", "embedding_bag", "one_hot"]


class EmbeddingBackward0(Op):
    padding_idx: int | None
    scale_grad_by_freq: bool
    is_predictable = True

    def rule(self, weight: Metadata, indices: Metadata) -> Metadata:
        return weight.new((*indices.shape, weight.shape[1]))

    def cast_for(self, position: int) -> None:
        """Rows are only copied, so a table of 16-bit floats need not be converted."""

    def forward(self, xp: Namespace, weight: Array, indices: Array) -> Array:
        return weight[indices]

    def grad_weight(self, grad: Tensor, indices: Tensor) -> Tensor:
        if self.scale_grad_by_freq:
            flat = indices.reshape(-1)
            counts = flat.new_zeros(self.input_shape[0]).index_add_(0, flat, flat.new_ones(len(flat)))
            grad = grad / counts[indices].unsqueeze(-1)
        if self.padding_idx is not None:
            grad = grad.masked_fill((indices == self.padding_idx).unsqueeze(-1), 0)
        return apply(EmbeddingDenseBackwardBackward0(self.input_shape), grad, indices)


class EmbeddingDenseBackwardBackward0(Op):
    """Add each row of a gradient into a table of zeros, at the row that it was read from."""

    shape: Shape

    def rule(self, upstream: Metadata, indices: Metadata) -> Metadata:
        return upstream.new(self.shape)

    def forward(self, xp: Namespace, upstream: Array, indices: Array) -> Array:
        table, width = xp.zeros(self.shape, upstream.dtype), self.shape[1]
        # `add.at` is many times faster with single elements of a flat array than with rows.
        elements = indices.astype("int64")[..., None] * width + xp.arange(width)
        xp.add.at(table.ravel(), elements.ravel(), upstream.ravel())
        return table

    def grad_upstream(self, grad: Tensor, indices: Tensor) -> Tensor:
        return apply(EmbeddingBackward0(None, False), grad, indices)


def refuse_sparse(sparse: bool) -> None:
    if sparse:
        raise NotImplementedError("tensorkit does not offer sparse tensors, so leave sparse=False")


def _renormalize(weight: Tensor, rows: Tensor, max_norm: float, norm_type: float) -> None:
    """Scale down, in place, those of the rows that are longer than `max_norm`."""
    with no_grad():
        lengths = weight[rows].norm(norm_type, dim=1, keepdim=True)
        weight[rows] *= (max_norm / (lengths + 1e-7)).where(lengths > max_norm, 1)


@public
def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """A copy of the row of `weight` for each index. The row `padding_idx` gets no gradient.

    >>> F.embedding(tensor([1, 1, 0]), tensor([[0.0, 1.0], [2.0, 3.0]]))
    tensor([[2., 3.],
            [2., 3.],
            [0., 1.]])
    """
    refuse_sparse(sparse)
    if input._metadata.dtype not in (dtypes.int64, dtypes.int32):
        raise RuntimeError(
            "Expected tensor for argument #1 'indices' to have one of the following scalar types: Long, Int; "
            f"but got {input.type()} instead\nAn embedding takes the numbers of rows. Convert them with .long()."
        )
    if len(shape := weight._metadata.shape) != 2:
        raise RuntimeError(f"'weight' must be 2-D, not {list(shape)}")
    if padding_idx is not None:
        if not -shape[0] <= padding_idx < shape[0]:
            raise AssertionError("Padding_idx must be within num_embeddings")
        padding_idx = shapes.whole(padding_idx, "padding_idx") % shape[0]
    if input._metadata.backend is not META:  # which has no values to check
        checks.row_bounds(input._metadata.backend.xp, input._array, shape[0], 0)
        if max_norm is not None:
            _renormalize(weight, input.unique(), max_norm, norm_type)
    return apply(EmbeddingBackward0(padding_idx, bool(scale_grad_by_freq)), weight, input)


def _bag_offsets(input: Tensor, offsets: Tensor | None, include_last_offset: bool) -> tuple[Tensor, int]:
    """Where the bags start in the flattened input, and how many there are."""
    if input.ndim == 2 and offsets is None:
        return arange(len(input), device=input.device) * input.shape[1], len(input)
    if input.ndim != 1 or offsets is None or offsets.ndim != 1:
        raise ValueError(
            "embedding_bag takes a 2D input with a bag in each row and no offsets, or a 1D input with 1D offsets, "
            f"but the input is {input.ndim}D and offsets is {'None' if offsets is None else f'{offsets.ndim}D'}"
        )
    checks.index_dtype("embedding_bag", offsets)
    starts = [] if offsets.is_meta else offsets.tolist()
    if any(starts[:1]) or starts != sorted(starts) or max(starts, default=0) > len(input):
        raise RuntimeError(f"offsets must start at 0, never fall, and not pass the input's length of {len(input)}")
    return offsets.long(), len(offsets) - include_last_offset


def _largest_in_bags(rows: Tensor, bag: Tensor, bags: int) -> Tensor:
    """The bags are laid side by side, with -inf below the shorter ones."""
    place = arange(len(bag), device=bag.device) - searchsorted(bag, bag)
    longest = int(place.max()) + 1 if len(bag) and not bag.is_meta else 1
    return rows.new_full((bags, longest, rows.shape[1]), -math.inf).index_put((bag, place), rows).max(1).values


@public
def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor:
    """The "sum", "mean" or "max" of the rows of `weight` in each bag of indices. A new tensor.

    A bag is a row of a 2-d input, or runs from one of the `offsets` to the next. An empty one gives zeros.

    >>> F.embedding_bag(tensor([0, 1, 1]), tensor([[2.0], [4.0]]), offsets=tensor([0, 2]))
    tensor([[3.],
            [4.]])
    """
    if mode not in ("sum", "mean", "max"):
        raise ValueError(f"mode has to be one of sum, mean or max, not {mode!r}")
    if mode == "max" and scale_grad_by_freq:
        raise ValueError("scale_grad_by_freq does not go with mode='max'")
    if per_sample_weights is not None and per_sample_weights.shape != input.shape:
        raise ValueError(f"per_sample_weights has shape {list(per_sample_weights.shape)}, not {list(input.shape)}")
    if per_sample_weights is not None and mode != "sum":
        raise NotImplementedError(f"per_sample_weights is only supported for mode='sum', not {mode!r}")
    starts, bags = _bag_offsets(input, offsets, include_last_offset)
    indices = input.flatten()
    rows = embedding(indices, weight, padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse)
    if per_sample_weights is not None:
        checks.same_dtype("expected one dtype", weight=weight, per_sample_weights=per_sample_weights)
        rows = rows * per_sample_weights.reshape(-1, 1)
    bag = searchsorted(starts, arange(len(indices), device=input.device), right=True) - 1
    counted = (bag >= 0) & (bag < bags)
    if padding_idx is not None:
        counted &= indices != padding_idx % len(weight)
    if not counted.is_meta:  # Which rows are left out does not affect the result's shape.
        rows, bag = rows[counted], bag[counted]
    sizes = bag.new_zeros(bags).index_add(0, bag, bag.new_ones(len(bag))).unsqueeze(1)
    if mode == "max":
        return _largest_in_bags(rows, bag, bags).masked_fill(sizes == 0, 0)
    sums = rows.new_zeros(bags, rows.shape[1]).index_add(0, bag, rows)
    return sums if mode == "sum" else sums / sizes.clamp(min=1)


class OneHot(Op):
    classes: int

    def rule(self, input: Metadata) -> Metadata:
        return input.new((*input.shape, self.classes))

    def forward(self, xp: Namespace, input: Array) -> Array:
        result = xp.zeros(self.result.shape, "int64")
        result.ravel()[xp.arange(input.size) * self.classes + input.ravel()] = 1
        return result


@public
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """A new int64 tensor with a last axis of zeros that has a 1 at each class's number.

    >>> F.one_hot(tensor([2, 0]))
    tensor([[0, 0, 1],
            [1, 0, 0]])
    """
    if tensor.dtype is not dtypes.int64:
        raise RuntimeError("one_hot is only applicable to index tensor of type LongTensor.\nConvert it with .long().")
    array, read, num_classes = tensor._array, tensor._backend.xp.read, shapes.whole(num_classes, "num_classes")
    if not array.size and num_classes < 1:
        raise RuntimeError("Can not infer total number of classes from empty tensor.")
    smallest, largest = 0, -1
    if array.size and (num_classes == -1 or not tensor.is_meta):
        smallest, largest = read(array.min(), "check"), read(array.max(), "size" if num_classes == -1 else "check")
    if smallest < 0:
        raise RuntimeError(f"Class values must be non-negative. One of them is {smallest}.")
    if num_classes != -1 and largest >= num_classes:
        raise RuntimeError(
            f"Class values must be smaller than num_classes. One is {largest}, and there are {num_classes}."
        )
    return apply(OneHot(max(num_classes, largest + 1)), tensor)
