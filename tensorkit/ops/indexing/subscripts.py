"""`x[...]` and `x[...] = value`.

Integers, slices, None and `...` only change the geometry, so they give a view, and they are applied first. Index
tensors, lists and masks can pick any elements at all, which no strides could describe, so reading with them copies.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import Full, SliceBackward0
from ...core.in_place import apply_
from ...core.op import apply
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...core.views import View
from ...data_types.type_info import assigned
from ...devices import CPU
from ...devices.transfers import value_of
from ...errors.lines import warn
from ...rewording import for_learner
from .. import checks
from ..creation import from_data
from ..views.reshaping import UnsqueezeBackward0
from ..views.slicing import SelectBackward0
from . import advanced, filling

_NESTED = (Tensor, Sequence, np.ndarray, slice, type(None), type(...))
_PLAIN = {int, slice, type(None)}  # These need no parsing.
_SELECT_ROW = SelectBackward0(0)
_selecting, _slicing = map(functools.lru_cache(maxsize=1024), (SelectBackward0, SliceBackward0))  # Quicker to call.


class AliasBackward0(View):
    def geometry(self, input: Geometry) -> Geometry:
        return input

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad


def getitem(self: Tensor, index: Any) -> Tensor:
    try:  # This does the work of `public`, whose wrapper would add a sixth to the time.
        if type(index) is int and (shape := self._metadata.shape) and -shape[0] <= index < shape[0]:
            return apply(_SELECT_ROW, self, index % shape[0])  # The commonest index needs no parsing.
        view, key = _resolve(self, index)
        if key:
            return advanced.read(view, key)
    except Exception as error:
        # Reading a traceback? Your own line is above, and what went wrong is below.
        raise for_learner(error, getitem, (self, index), {}) from error.__cause__
    if view is not self:
        return view
    return apply(SliceBackward0(0, len(self), 1), self, 0) if type(index) is slice else apply(AliasBackward0(), self)


@public
def setitem(self: Tensor, index: Any, value: Any) -> None:
    if isinstance(value, (int, float)):
        value = assigned(value, self._metadata.dtype)
    elif isinstance(value, np.integer):
        value = assigned(value.item(), self._metadata.dtype)
    elif not isinstance(value, Tensor):
        kind = ("numpy." if isinstance(value, np.ndarray | np.generic) else "") + type(value).__name__
        raise TypeError(
            f"can't assign a {kind} to a {self.type()}\nThe value must be a Python number or a tensor(...)."
        )
    view, key = _resolve(self, index)
    if isinstance(value, Tensor):
        _assign_tensor(view, key, value)
    elif key or not self._metadata.ndim:
        _assign_tensor(view, key, apply(Full(self._metadata.new(())), value))
    else:
        apply_(filling.FillBackward3(), view, value)


def _assign_tensor(view: Tensor, key: list[Tensor | None], value: Tensor) -> None:
    shape, wanted = value._metadata.shape, view._metadata.shape
    if not key and shape == wanted:
        filling.assign(view, value)
    elif not key and not shape:
        view.fill_(value)
    else:
        if shape[:1] == (1,):  # Leading axes of size 1 are dropped, so the value may have more axes than its place.
            value = value.view(shape[next((dim for dim, size in enumerate(shape) if size != 1), len(shape)) :])
        if key:
            advanced.write(view, key, value)
        else:
            filling.assign(view, value.expand(wanted))


def delitem(self: Tensor, index: Any) -> None:
    raise TypeError("Tensor does not support deleting items\nPick the elements to keep instead, with a mask or cat().")


def _resolve(input: Tensor, index: Any) -> tuple[Tensor, list[Tensor | None]]:
    """The view that the basic indices give, and the index tensors that remain for it (None stands for `:`)."""
    view, shape = input, input._metadata.shape
    items = index if isinstance(index, tuple) else _list_items(index) if isinstance(index, list) else (index,)
    skipped = len(shape) - len(items)
    for item in items:
        if type(item) not in _PLAIN or skipped < 0:
            items, skipped = _parse(input, index, items)
            break
    key: list[Tensor | None] = []
    dim = input_dim = key_dim = 0  # How many axes have been passed: of the view, of the input, and by the key.
    for item in items:
        if type(item) is slice:
            if not (item.start is item.stop is item.step is None):
                try:
                    start, stop, step = item.indices(size := shape[input_dim])
                except (TypeError, ValueError) as error:
                    raise _bad_slice(item, error) from None
                if step < 0:
                    raise _bad_slice(item)
                if item.start or stop != size or step != 1:
                    length = (stop - start + step - 1) // step if stop > start else 0
                    view = apply(_slicing(dim, length, step), view, start)
            dim, input_dim = dim + 1, input_dim + 1
        elif type(item) is int:
            size = shape[input_dim]
            if not -size <= item < size:
                raise checks.out_of_bounds(item, size, input_dim)
            view = apply(_selecting(dim), view, item % size)
            input_dim += 1
        elif item is ...:
            dim, input_dim = dim + skipped, input_dim + skipped
        elif item is None:
            view = apply(UnsqueezeBackward0(dim), view)
            dim += 1
        else:
            key += [None] * (dim - key_dim)
            if type(item) is bool:  # a mask for an axis of size 1 that is not there yet
                view, covered = apply(UnsqueezeBackward0(dim), view), 1
                key.append(input.new_full((1,), item, dtype=dtypes.bool_))
            else:
                input_dim += (covered := _axes_used(item))
                key.append(item)
            dim = key_dim = dim + covered
    return view, key


def _parse(input: Tensor, index: Any, given: Sequence[Any]) -> tuple[list[Any], int]:
    """The items between the brackets, normalized, and how many of the input's axes they leave for a `...`."""
    items, unnamed, ellipses = [], input._metadata.ndim, 0
    for item in given:
        if type(item) is slice or type(item) is int:
            unnamed -= 1
        elif item is ...:
            ellipses += 1
        elif item is not None:
            item = _normalized(item)
            unnamed -= _axes_used(item)
        items.append(item)
    if unnamed < 0:
        raise _too_many_indices(input, index, items)
    if ellipses > 1 and unnamed and any(item is not ... for item in items[-ellipses + 1 :]):
        raise IndexError("too many indices: each `...` stands for all the axes not mentioned, so use only one")
    return items, unnamed


def _list_items(index: list[Any]) -> Sequence[Any]:
    if len(index) < 32 and any(type(item) is not int and isinstance(item, _NESTED) for item in index):
        warn("Using a non-tuple sequence for multidimensional indexing is deprecated: x[[a, b]] is read as x[a, b].")
        return index
    return (index,)


def _normalized(item: Any) -> int | Tensor:
    """An index as an int, a bool, or a tensor with dimensions."""
    if not isinstance(item, Tensor):
        if isinstance(item, (np.integer, np.bool_)):
            return item.item()
        if isinstance(item, int):
            return item if type(item) is bool else int(item)
        if not isinstance(item, (list, tuple, range, np.ndarray)):
            hint = "\nDividing with / always gives a float; // keeps integers." if isinstance(item, float) else ""
            raise IndexError(
                "only integers, slices (`:`), ellipsis (`...`), None and long or byte Variables are valid indices "
                f"(got {type(item).__name__}){hint}"
            )
        item = from_data.copied(item, device=CPU.device)
        if item._metadata.dtype not in (dtypes.int64, *advanced.MASKS):
            item = item.long()
    metadata = item._metadata
    if metadata.ndim or metadata.dtype.is_floating_point:
        return advanced.checked_dtype(item)
    number: int = value_of(item, "number")
    return bool(number) if metadata.dtype in advanced.MASKS else number


def _axes_used(item: int | Tensor) -> int:
    if isinstance(item, Tensor):
        return item._metadata.ndim if item._metadata.dtype is dtypes.bool_ else 1
    return 0 if type(item) is bool else 1


def _too_many_indices(input: Tensor, index: Any, items: list[Any]) -> IndexError:
    if not input.ndim and len(items) == 1 and isinstance(items[0], int):
        return IndexError("invalid index of a 0-dim tensor. Use `tensor.item()` to get its value as a Python number.")
    if not input.ndim and isinstance(index, slice):
        return IndexError(
            "slice() cannot be applied to a 0-dim tensor.\nRead it with item(), or write to it with copy_()."
        )
    return IndexError(f"too many indices for tensor of dimension {input.ndim}\nIts shape is {list(input.shape)}.")


def _bad_slice(item: slice, error: Exception | None = None) -> Exception:
    if isinstance(error, TypeError):
        return TypeError(f"slice indices must be integers or None or have an __index__ method, unlike {item}")
    if item.step == 0:
        return ValueError("slice step cannot be zero")
    return ValueError(
        "step must be greater than zero\n"
        "Strides cannot be negative, so no view runs backwards. flip() gives a reversed copy."
    )
