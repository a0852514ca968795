"""Making one batch of sequences of different lengths."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...boundary import public
from ...core.tensor import Tensor
from ...namespaces import attribute_hooks
from ...ops.creation.from_data import as_tensor
from ...ops.creation.ranges import arange

__all__ = ["PackedSequence", "pack_padded_sequence", "pad_packed_sequence", "pad_sequence"]


@public
def pad_sequence(
    sequences: Sequence[Tensor], batch_first: bool = False, padding_value: float = 0.0, padding_side: str = "right"
) -> Tensor:
    """Stack sequences as (step, batch, ...), after padding each to the longest. A new tensor.

    >>> nn.utils.rnn.pad_sequence([tensor([1, 2]), tensor([3])], batch_first=True)
    tensor([[1, 2],
            [3, 0]])
    """
    if not len(sequences):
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


class PackedSequence(NamedTuple):
    """Sequences without their padding: all the first steps, longest sequence first, then all the second steps.

    >>> nn.utils.rnn.pack_padded_sequence(tensor([[1, 2], [3, 0]]), [2, 1], batch_first=True).data
    tensor([1, 3, 2])
    """

    data: Tensor
    batch_sizes: Tensor  # how many sequences are still going at each step
    sorted_indices: Tensor | None = None
    unsorted_indices: Tensor | None = None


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
    order = order.to(input.device)
    going = arange(len(steps), device="cpu")[:, None] < ordered  # (step, sequence): True until the sequence ends
    data = steps[:, order][going.to(input.device)]
    batch_sizes = going.sum(1)[: int(ordered[0])]
    if enforce_sorted:
        return PackedSequence(data, batch_sizes)
    return PackedSequence(data, batch_sizes, order, order.argsort())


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
    if order is not None:
        padded, lengths = padded.index_select(1, order), lengths[order.cpu()]
    return (padded.transpose(0, 1) if batch_first else padded), lengths


__getattr__, __dir__ = attribute_hooks(globals())
