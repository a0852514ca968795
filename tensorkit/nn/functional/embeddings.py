"""Turning the numbers of words or classes into vectors."""

from __future__ import annotations

from ... import shapes
from ...autograd.grad_mode import no_grad
from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Shape
from ...ops import checks

__all__ = ["embedding", "one_hot"]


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
    if sparse:
        raise NotImplementedError("tensorkit does not offer sparse tensors, so leave sparse=False")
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
    checks.row_bounds(input._metadata.backend.xp, input._array, shape[0], 0)
    if max_norm is not None:
        _renormalize(weight, input.unique(), max_norm, norm_type)
    return apply(EmbeddingBackward0(padding_idx, bool(scale_grad_by_freq)), weight, input)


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
    if array.size:
        smallest, largest = read(array.min(), "check"), read(array.max(), "size" if num_classes == -1 else "check")
    if smallest < 0:
        raise RuntimeError(f"Class values must be non-negative. One of them is {smallest}.")
    if num_classes != -1 and largest >= num_classes:
        raise RuntimeError(
            f"Class values must be smaller than num_classes. One is {largest}, and there are {num_classes}."
        )
    return apply(OneHot(max(num_classes, largest + 1)), tensor)
