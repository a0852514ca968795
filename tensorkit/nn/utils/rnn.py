"""Making one batch of sequences of different lengths."""

from __future__ import annotations

from collections.abc import Sequence

from ..._tensor import Tensor
from ...boundary import public
from ...missing import module_getattr

__all__ = ["pad_sequence"]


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


__getattr__ = module_getattr(globals())
