"""Making one batch of several items, which may be tuples and dicts nested to any depth."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, MutableMapping, MutableSequence, Sequence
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
    if isinstance(first, Tensor) or (isinstance(first, np.ndarray) and _is_numeric(first)):
        return stack([each if isinstance(each, Tensor) else as_tensor(each) for each in batch])
    if isinstance(first, int | float | np.generic):
        return as_tensor(batch, float if isinstance(first, float) else None)
    if isinstance(first, Mapping):
        return _mapping_like(first, {key: default_collate([each[key] for each in batch]) for key in first})
    if not isinstance(first, Sequence):
        found = first.dtype if isinstance(first, np.ndarray) else type(first)
        raise TypeError(
            f"default_collate: batch must contain tensors, numpy arrays, numbers, dicts or lists; found {found}"
        )
    if any(len(each) != len(first) for each in batch):
        raise RuntimeError(
            "each element in list of batch should be of equal size\nPad them, in a collate_fn of your own."
        )
    return _sequence_like(first, [default_collate(each) for each in zip(*batch, strict=True)])


@public
def default_convert(data: Any) -> Any:
    """One item, with tensors in place of NumPy's arrays and numbers. It serves when `batch_size` is None.

    >>> utils.data.default_convert((np.arange(2, dtype=np.int64), 5))
    [tensor([0, 1]), 5]
    """
    if isinstance(data, np.ndarray | np.generic) and _is_numeric(data):
        return as_tensor(data)
    return _on_each_part(default_convert, data)


converted = default_convert  # Its name in a loader that 0.1.0 pickled.


def pinned(batch: Any) -> Any:
    """The batch in pinned memory. A class of your own can take part by having a `pin_memory` method."""
    if hasattr(batch, "pin_memory"):
        return batch.pin_memory()
    return tuple(map(pinned, batch)) if type(batch) is tuple else _on_each_part(pinned, batch)


def _is_numeric(array: Any) -> bool:
    return array.dtype.kind not in "SUO"


def _on_each_part(change: Callable[[Any], Any], item: Any) -> Any:
    if isinstance(item, Mapping):
        return _mapping_like(item, {key: change(item[key]) for key in item})
    if isinstance(item, Sequence) and not isinstance(item, str | bytes):
        return _sequence_like(item, [change(each) for each in item])
    return item


def _mapping_like(model: Any, parts: dict[Any, Any]) -> Any:
    """The parts in a mapping of the model's type, if one can be made. A copy keeps its other attributes too."""
    try:
        if not isinstance(model, MutableMapping):
            return type(model)(parts)
        result = copy.copy(model)
        result.update(parts)
        return result
    except TypeError:
        return parts


def _sequence_like(model: Any, parts: list[Any]) -> Any:
    """The same for a sequence. But a tuple becomes a list, as in PyTorch, unless it is a named one."""
    if isinstance(model, tuple):
        return type(model)(*parts) if hasattr(model, "_fields") else parts
    try:
        if not isinstance(model, MutableSequence):
            return type(model)(parts)
        result = copy.copy(model)
        for position, part in enumerate(parts):
            result[position] = part
        return result
    except TypeError:
        return parts
