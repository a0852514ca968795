"""Making one batch of several items."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..._tensor import Tensor
from ...boundary import public
from ...ops.from_data import as_tensor
from ...ops.joining import stack


@public
def default_collate(batch: Sequence[Any]) -> Any:
    """Stack tensors, arrays or numbers into a new tensor. Tuples and dicts are collated part by part.

    >>> utils.data.default_collate([(ones(2), 0), (zeros(2), 1)])
    [tensor([[1., 1.],
            [0., 0.]]), tensor([0, 1])]
    """
    first = batch[0]
    if isinstance(first, str | bytes):
        return batch
    if isinstance(first, Tensor | np.ndarray):
        return stack([as_tensor(each) for each in batch])
    if isinstance(first, int | float | np.generic):
        return as_tensor(batch, float if isinstance(first, float) else None)
    if isinstance(first, Mapping):
        return {key: default_collate([each[key] for each in batch]) for key in first}
    if not isinstance(first, Sequence):
        raise TypeError(
            f"default_collate: batch must contain tensors, numpy arrays, numbers, dicts or lists; found {type(first)}"
        )
    if any(len(each) != len(first) for each in batch):
        raise RuntimeError(
            "each element in list of batch should be of equal size\nPad them, in a collate_fn of your own."
        )
    parts = [default_collate(each) for each in zip(*batch, strict=True)]
    return type(first)(*parts) if hasattr(first, "_fields") else parts


def pinned(batch: Any) -> Any:
    """The batch with each of its tensors in pinned memory."""
    if isinstance(batch, Mapping):
        return {key: pinned(each) for key, each in batch.items()}
    if isinstance(batch, tuple | list):
        parts = [pinned(each) for each in batch]
        return type(batch)(*parts) if hasattr(batch, "_fields") else parts
    return batch.pin_memory() if isinstance(batch, Tensor) else batch
