"""Making one batch of sequences of different lengths."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...hints import Array, Namespace
from ...namespaces import attribute_hooks
from ...ops.creation.from_data import as_tensor
from ...ops.creation.ranges import arange

__all__ = [
    "PackedSequence",
    "invert_permutation",
    "pack_padded_sequence",
    "pack_sequence",
    "pad_packed_sequence",
    "pad_sequence",
    "unpack_sequence",
    "unpad_sequence",
]


@public
def pad_sequence(
    sequences: Tensor | Iterable[Tensor],
    batch_first: bool = False,
    padding_value: float = 0.0,
    padding_side: str = "right",
) -> Tensor:
    """Stack sequences as (step, batch, ...), after padding each to the longest. A new tensor.

    >>> nn.utils.rnn.pad_sequence([tensor([1, 2]), tensor([3])], batch_first=True)
    tensor([[1, 2],
            [3, 0]])
    """
    sequences = list(sequences)
    if not sequences:
        raise RuntimeError("received an empty list of sequences")
    if padding_side not in ("left", "right"):
        raise RuntimeError(f"Expected padding_side to be one of left or right, but got {padding_side}.")
    longest = max(map(len, sequences))
    sizes = (len(sequences), longest) if batch_first else (longest, len(sequences))
    result = sequences[0].new_full((*sizes, *sequences[0].shape[1:]), padding_value)
    for index, each in enumerate(sequences):
        start = longest - len(each) if padding_side == "left" else 0
        result.select(0 if batch_first else 1, index).narrow(0, start, len(each)).copy_(each)
    return result


@public
def unpad_sequence(padded_sequences: Tensor, lengths: Tensor, batch_first: bool = False) -> list[Tensor]:
    """A copy of each sequence, without its padding.

    >>> nn.utils.rnn.unpad_sequence(tensor([[1, 2], [3, 0]]), tensor([2, 1]), batch_first=True)
    [tensor([1, 2]), tensor([3])]
    """
    sequences = padded_sequences if batch_first else padded_sequences.transpose(0, 1)
    steps = arange(sequences.shape[1], device=sequences.device)
    return [each[steps < length] for each, length in zip(sequences, lengths, strict=True)]


@public
def invert_permutation(permutation: Tensor | None) -> Tensor | None:
    """The order that undoes this one. A new tensor.

    >>> nn.utils.rnn.invert_permutation(tensor([2, 0, 1]))
    tensor([1, 2, 0])
    """
    return None if permutation is None else permutation.argsort()


class _PackedFields(NamedTuple):
    data: Tensor
    batch_sizes: Tensor  # how many sequences are still going at each step
    sorted_indices: Tensor | None
    unsorted_indices: Tensor | None


class PackedSequence(_PackedFields):
    """Sequences without their padding: all the first steps, longest sequence first, then all the second steps.

    >>> nn.utils.rnn.pack_padded_sequence(tensor([[1, 2], [3, 0]]), [2, 1], batch_first=True).data
    tensor([1, 3, 2])
    """

    def __new__(
        cls,
        data: Any,
        batch_sizes: Tensor | None = None,
        sorted_indices: Tensor | None = None,
        unsorted_indices: Tensor | None = None,
    ) -> Self:
        if batch_sizes is None:  # The fields may come together, as one tuple.
            if isinstance(data, Tensor):
                raise TypeError("PackedSequence needs batch_sizes. To make one, use pack_sequence.")
            return cls(*data)
        if batch_sizes.device.type != "cpu":
            raise ValueError("batch_sizes should always be on CPU, where the loop over the steps runs")
        if unsorted_indices is None:
            unsorted_indices = invert_permutation(sorted_indices)
        return super().__new__(cls, data, batch_sizes, sorted_indices, unsorted_indices)

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """Like a tensor's `to`. The indices follow the data to its device, and `batch_sizes` stays on the CPU."""
        if (data := self.data.to(*args, **kwargs)) is self.data:
            return self
        indices = self.sorted_indices, self.unsorted_indices
        return type(self)(data, self.batch_sizes, *[each if each is None else each.to(data.device) for each in indices])

    def cuda(self, *args: Any, **kwargs: Any) -> Self:
        return self.to(self.data.new_empty(0).cuda(*args, **kwargs).device)

    def cpu(self, *args: Any, **kwargs: Any) -> Self:
        return self.to("cpu", *args, **kwargs)

    @property
    def is_cuda(self) -> bool:
        return self.data.is_cuda

    def pin_memory(self) -> Self:
        return self._replace(data=self.data.pin_memory())

    def is_pinned(self) -> bool:
        return self.data.is_pinned()

    def double(self) -> Self:
        return self.to(dtypes.float64)

    def float(self) -> Self:
        return self.to(dtypes.float32)

    def half(self) -> Self:
        return self.to(dtypes.float16)

    def long(self) -> Self:
        return self.to(dtypes.int64)

    def int(self) -> Self:
        return self.to(dtypes.int32)

    def short(self) -> Self:
        return self.to(dtypes.int16)

    def char(self) -> Self:
        return self.to(dtypes.int8)

    def byte(self) -> Self:
        return self.to(dtypes.uint8)


class PackPaddedSequenceBackward0(Op):
    """Picks the elements that are not padding, each by its step and its sequence."""

    def rule(self, input: Metadata, steps: Metadata, sequences: Metadata) -> Metadata:
        return input.new((steps.numel, *input.shape[2:]))

    def forward(self, xp: Namespace, input: Array, steps: Array, sequences: Array) -> Array:
        return input[steps, sequences]

    def grad_input(self, grad: Tensor, steps: Tensor, sequences: Tensor) -> Tensor:
        return grad.new_zeros(self.input_shape).index_put((steps, sequences), grad)


@public
def pack_padded_sequence(
    input: Tensor, lengths: Tensor | Sequence[int], batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence:
    """Drop the padding, so that a recurrent layer stops at each sequence's own end. A copy.

    >>> nn.utils.rnn.pack_padded_sequence(zeros(3, 2), [3, 1]).batch_sizes
    tensor([2, 1, 1])
    """
    steps = input.transpose(0, 1) if batch_first else input
    counts = as_tensor(lengths, device="cpu").long()
    if counts.shape != steps.shape[1:2] or counts.min() < 1 or counts.max() > len(steps):
        raise RuntimeError(f"Expected {steps.size(1)} lengths from 1 to {len(steps)}, but got {counts.tolist()}")
    ordered, order = counts.sort(descending=True)
    if enforce_sorted and not ordered.equal(counts):
        raise RuntimeError("`lengths` array must be sorted in decreasing order. Or pass enforce_sorted=False.")
    going = arange(int(ordered[0]), device="cpu")[:, None] < ordered  # (step, sequence): True until the sequence ends
    places = going.nonzero().to(input.device).unbind(1)
    if enforce_sorted:
        return PackedSequence(apply(PackPaddedSequenceBackward0(), steps, *places), going.sum(1))
    order = order.to(input.device)
    data = apply(PackPaddedSequenceBackward0(), steps.index_select(1, order), *places)
    return PackedSequence(data, going.sum(1), order)


@public
def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """Pack sequences that have no padding yet. A copy.

    >>> nn.utils.rnn.pack_sequence([tensor([1, 2]), tensor([3])]).data
    tensor([1, 3, 2])
    """
    return pack_padded_sequence(pad_sequence(sequences), [len(each) for each in sequences], False, enforce_sorted)


@public
def pad_packed_sequence(
    sequence: PackedSequence, batch_first: bool = False, padding_value: float = 0.0, total_length: int | None = None
) -> tuple[Tensor, Tensor]:
    """The padded batch again, and the lengths. New tensors.

    >>> nn.utils.rnn.pad_packed_sequence(nn.utils.rnn.pack_padded_sequence(ones(2, 2), [2, 1]))
    (tensor([[1., 1.],
            [1., 0.]]), tensor([2, 1]))
    """
    data, batch_sizes, _, order = sequence
    if total_length is not None and total_length < len(batch_sizes):
        raise ValueError(f"total_length is {total_length}, but the longest sequence has {len(batch_sizes)} steps")
    steps = list(data.split(batch_sizes.tolist()))
    if total_length is not None:
        steps += [data[:0]] * (total_length - len(steps))
    padded = pad_sequence(steps, True, padding_value)  # pads each step to the whole batch
    lengths = (arange(padded.shape[1], device="cpu")[:, None] < batch_sizes).sum(1)
    padded = padded.transpose(0, 1) if batch_first else padded
    if order is None:
        return padded, lengths
    return padded.index_select(0 if batch_first else 1, order), lengths[order.cpu()]


@public
def unpack_sequence(packed_sequences: PackedSequence) -> list[Tensor]:
    """A copy of each sequence, in the order that they had before packing.

    >>> nn.utils.rnn.unpack_sequence(nn.utils.rnn.pack_sequence([tensor([1, 2]), tensor([3])]))
    [tensor([1, 2]), tensor([3])]
    """
    return unpad_sequence(*pad_packed_sequence(packed_sequences))


__getattr__, __dir__ = attribute_hooks(globals())
