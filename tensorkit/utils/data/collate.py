"""Making one batch of several items, which may be tuples and dicts nested to any depth."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...boundary import public
from ...core.tensor import Tensor
from ...ops.creation.from_data import as_tensor
from ...ops.indexing.joining import stack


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
    return _regrouped(first, [default_collate(each) for each in zip(*batch, strict=True)])


def _on_each_leaf(change: Callable[[Any], Any], item: Any) -> Any:
    if isinstance(item, Mapping):
        return {key: _on_each_leaf(change, each) for key, each in item.items()}
    if isinstance(item, tuple | list):
        return _regrouped(item, [_on_each_leaf(change, each) for each in item])
    return change(item)


def _regrouped(like: Any, parts: list[Any]) -> Any:
    """A named tuple stays one. Any other sequence becomes a list, as in PyTorch."""
    return type(like)(*parts) if hasattr(like, "_fields") else parts


def converted(item: Any) -> Any:
    """An item that is served on its own, with tensors in place of NumPy's numbers."""

    def convert(leaf: Any) -> Any:
        is_numeric = isinstance(leaf, np.ndarray | np.generic) and leaf.dtype.kind not in "SUO"
        return as_tensor(leaf) if is_numeric else leaf

    return _on_each_leaf(convert, item)


def pinned(batch: Any) -> Any:
    """The batch with each of its tensors in pinned memory."""
    return _on_each_leaf(lambda leaf: leaf.pin_memory() if isinstance(leaf, Tensor) else leaf, batch)
