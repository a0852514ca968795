"""Turning the numbers of words or classes into vectors."""

from __future__ import annotations

from ...autograd.grad_mode import no_grad
from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...devices.transfers import value_of
from ...hints import Array, Namespace
from ...ops import checks
from ...ops.unported.apply import apply
from ...ops.unported.node import Node


class EmbeddingBackward0(Node):
    padding_idx: int | None
    scale_grad_by_freq: bool

    def forward(self, xp: Namespace, weight: Array, indices: Array) -> Array:
        return weight[indices]

    def grad_weight(self, grad: Tensor, indices: Tensor) -> Tensor:
        rows, flat = grad.reshape(indices.numel(), *self.input_shape[1:]), indices.reshape(-1)
        if self.scale_grad_by_freq:
            counts = flat.new_zeros(self.input_shape[0]).index_add_(0, flat, flat.new_ones(len(flat)))
            rows = rows / counts[flat].unsqueeze(1)
        if self.padding_idx is not None:
            rows = rows.masked_fill((flat == self.padding_idx).unsqueeze(1), 0)
        return grad.new_zeros(self.input_shape).index_add_(0, flat, rows)


def _shorten(weight: Tensor, rows: Tensor, max_norm: float, norm_type: float) -> None:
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
    if input.dtype not in (dtypes.int64, dtypes.int32):
        raise RuntimeError(
            "Expected tensor for argument #1 'indices' to have one of the following scalar types: Long, Int; "
            f"but got {input.type()} instead\nAn embedding takes the numbers of rows. Convert them with .long()."
        )
    if weight._array.ndim != 2:
        raise RuntimeError(f"'weight' must be 2-D, not {list(weight.shape)}")
    if padding_idx is not None and not -len(weight) <= padding_idx < len(weight):
        raise AssertionError("Padding_idx must be within num_embeddings")
    checks.rows_within(input, len(weight), 0)
    if max_norm is not None:
        _shorten(weight, input.unique(), max_norm, norm_type)
    node = EmbeddingBackward0(None if padding_idx is None else padding_idx % len(weight), scale_grad_by_freq)
    weight._backend.check_room(input.numel() * weight.shape[1] * weight.element_size())
    return apply(node, weight, input)


@public
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """A new int64 tensor with a last axis of zeros that has a 1 at each class's number.

    >>> F.one_hot(tensor([2, 0]))
    tensor([[0, 0, 1],
            [1, 0, 0]])
    """
    if tensor.dtype is not dtypes.int64:
        raise RuntimeError("one_hot is only applicable to index tensor of type LongTensor.\nConvert it with .long().")
    if not tensor.numel() and num_classes < 1:
        raise RuntimeError("Can not infer total number of classes from empty tensor.")
    smallest, largest = 0, -1
    if tensor.numel():
        smallest, largest = int(tensor.min()), value_of(tensor.max(), "size" if num_classes == -1 else "check")
    if smallest < 0:
        raise RuntimeError(f"Class values must be non-negative. One of them is {smallest}.")
    if num_classes != -1 and largest >= num_classes:
        raise RuntimeError(
            f"Class values must be smaller than num_classes. One is {largest}, and there are {num_classes}."
        )
    return tensor.new_zeros(*tensor.shape, max(num_classes, largest + 1)).scatter(-1, tensor.unsqueeze(-1), 1)
