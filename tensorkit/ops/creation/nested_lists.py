"""Reading Python's numbers and nested lists: their shape, their dtype and their values."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import shapes
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.grad_mode import state
from ...core.tensor import Tensor
from ...data_types import promotion, type_info
from ...data_types.parsing import dtype_of_numpy
from ...devices import CPU, foreign
from ...devices.transfers import values_on
from ...errors.lines import warn
from ...hints import Array, Shape

_SEQUENCES = (list, tuple, range, np.ndarray, Sequence)
_PLAIN_SEQUENCES, _PLAIN_NUMBERS = {list, tuple}, {bool, int, float}


class NestedLists:
    """Data that has been seen to be rectangular. `items` are its innermost numbers, or arrays, in order."""

    def __init__(self, data: Any) -> None:
        self.shape = _first_shape(data)
        self.items, are_arrays = _flatten(data, self.shape)
        self.types = set(map(type, self.items))
        if not (are_arrays or self.types <= _PLAIN_NUMBERS):
            CPU.check_room(48 * len(self.items))
            self.items = [_checked_element(item) for item in self.items]
            self.types = set(map(type, self.items))

    def inferred_dtype(self) -> dtypes.dtype:
        types, items = self.types, self.items
        if types <= _PLAIN_NUMBERS:
            return dtypes.default if float in types or not types else dtypes.int64 if int in types else dtypes.bool_
        samples = items if isinstance(items[0], np.ndarray) else {type(item): item for item in items}.values()
        found = {
            dtype_of_numpy(each.dtype) if hasattr(each, "dtype") else promotion.common_dtype([each]) for each in samples
        }
        return functools.reduce(dtypes.promote, found)

    def to_array(self, dtype: dtypes.dtype) -> Array:
        CPU.check_room((8 + dtype.itemsize) * math.prod(self.shape))
        if dtype._kind is Kind.INTEGER and not isinstance(self.items[0], np.ndarray):
            wide = self._integers(dtype)
        else:
            wide = np.array(self.items, np.float64 if dtype.is_floating_point else None)
        return wide.reshape(self.shape).astype(dtype._numpy)

    def _integers(self, dtype: dtypes.dtype) -> Array:
        """NumPy would wrap a number around where the dtype cannot hold it, and PyTorch refuses."""
        numbers = self.items
        if not self.types <= _PLAIN_NUMBERS:
            numbers = [item.item() if isinstance(item, np.generic) else item for item in numbers]
        nans = [] if self.types == {int} else [each for each in numbers if each != each][:1]
        for extreme in (min(numbers), max(numbers), *nans):
            if isinstance(extreme, int) and not -(2**63) <= extreme < 2**63:
                raise ValueError("Overflow when unpacking long long\nA tensor's integers have at most 64 bits.")
            if isinstance(extreme, float) or dtype is not dtypes.int64:
                type_info.fitted(extreme, dtype, dtype._name)
        return np.array(numbers, np.int64)


def _is_sequence(item: Any) -> bool:
    if type(item) in _PLAIN_NUMBERS:
        return False
    if isinstance(item, str | bytes):
        raise (ValueError if item else TypeError)(
            f"too many dimensions '{type(item).__name__}'\n"
            f"A tensor holds numbers, not text such as {item!r:.30}. Give each word a number first."
        )
    return (isinstance(item, _SEQUENCES) or is_labeled(item)) and getattr(item, "ndim", 1) > 0


def is_labeled(item: Any) -> bool:
    """Whether it is a table, a column or an index of pandas, which need not be installed."""
    return hasattr(type(item), "to_numpy") and hasattr(type(item), "__len__")


def _unlabeled(item: Any) -> Any:
    """A column's values, as scalars that keep its dtype."""
    if not is_labeled(item):
        return item
    if item.ndim > 1:
        raise TypeError("not a sequence\nLooping over a table gives its labels, not its rows. Pass its .to_numpy().")
    return list(item.to_numpy())


def _first(sequence: Any) -> Any:
    try:
        return sequence[0]
    except KeyError:
        raise ValueError(
            f"could not determine the shape of object type '{type(sequence).__name__}'\n"
            "It is indexed by labels, and has none called 0. Pass its .to_numpy()."
        ) from None


def _first_shape(data: Any) -> Shape:
    """The shape that the first item at each depth suggests."""
    if isinstance(data, (str, bytes)):
        raise TypeError(f"new(): invalid data type '{type(data).__name__}'\nA tensor holds numbers, not text.")
    shape: list[int] = []
    is_plain = True
    while type(data) in _PLAIN_SEQUENCES or _is_sequence(data):
        shape.append(len(data))
        if len(shape) > shapes.MAX_DIMS:
            raise ValueError(f"too many dimensions '{type(data).__name__}': a tensor can have {shapes.MAX_DIMS}")
        if not len(data):
            break
        is_plain, data = type(data) in _PLAIN_SEQUENCES or isinstance(data, np.ndarray), _first(data)
    # A list holds its numbers already, where something like a range has yet to make them.
    CPU.check_room((8 if is_plain else 48) * math.prod(filter(None, shape)))
    return tuple(shape)


def _flatten(data: Any, shape: Shape) -> tuple[list[Any], bool]:
    """The innermost items in order, and whether they are whole arrays, which NumPy joins far faster."""
    level = [data]
    for dim, size in enumerate(shape):
        if level and type(level[0]) not in _PLAIN_SEQUENCES:
            if is_labeled(level[0]):
                level = [_unlabeled(item) for item in level]
            if all(isinstance(item, np.ndarray) and item.shape == shape[dim:] for item in level):
                return level, True
        inner: list[Any] = []
        for item in level:
            if type(item) is not list and not _is_sequence(item) and not (isinstance(item, Tensor) and item.ndim):
                raise TypeError(
                    f"not a sequence\nAt dim {dim} there is {item!r:.30}, where its neighbors have a list of {size}."
                )
            if len(item) != size:
                raise ValueError(
                    f"expected sequence of length {size} at dim {dim} (got {len(item)})\n"
                    "A tensor is rectangular. Pad the rows to one length."
                )
            inner.extend(item)
        level = inner
    return level, False


def _checked_element(item: Any) -> Any:
    if isinstance(item, Tensor):
        if item.numel() != 1:
            raise ValueError(
                "only one element tensors can be converted to Python scalars\nTo join tensors, use stack([...])."
            )
        if item.requires_grad and state.grad_enabled:
            warn(
                "Converting a tensor with requires_grad=True to a scalar leaves its history behind, so no gradient "
                "will reach it.\nTo keep the history use stack([...]), and to drop it on purpose use detach().",
                once=True,
            )
        return values_on(CPU, item, "number").reshape(())[()]
    if _is_sequence(item):
        raise TypeError(
            f"must be real number, not {type(item).__name__}\n"
            "A tensor is rectangular, but here is a list among numbers."
        )
    if isinstance(item, np.ndarray | np.generic):
        return np.asarray(item)[()]
    if isinstance(item, int | float):
        return item if type(item) is bool else int(item) if isinstance(item, int) else float(item)
    if foreign.is_gpu_array(item):
        raise TypeError(
            "Could not infer dtype of a GPU array inside a list\n"
            "Make tensors of the arrays, and join those: stack([from_dlpack(each) for each in arrays])."
        )
    fix = (
        "tensorkit does not offer complex numbers."
        if isinstance(item, complex)
        else "A tensor is made of numbers, in lists or in an array."
    )
    raise RuntimeError(f"Could not infer dtype of {type(item).__name__}\n{fix}")
