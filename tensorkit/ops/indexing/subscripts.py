"""`x[...]` and `x[...] = value`.

Integers, slices, None and `...` only change the geometry, so they give a view, and they are applied first. Index
tensors, lists and masks can pick any elements at all, which no strides could describe, so reading with them copies.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...boundary import public
from ...core import dtypes
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...devices.transfers import value_of
from ...errors.lines import warn
from .. import checks
from ..creation import from_data
from ..unported.apply import View, apply_view
from ..views.slicing import SelectBackward0, SliceBackward0
from . import advanced


class AliasBackward0(View):
    def forward(self, geometry: Geometry) -> Geometry:
        return geometry

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad


@public
def getitem(self: Tensor, index: Any) -> Tensor:
    view, key = _resolve(self, index)
    if key:
        return advanced.pick(view, key)
    if view is not self:
        return view
    return apply_view(SliceBackward0(0, range(len(self))) if isinstance(index, slice) else AliasBackward0(), self)


@public
def setitem(self: Tensor, index: Any, value: Any) -> None:
    if not isinstance(value, Tensor):
        if not isinstance(value, int | float | np.integer):
            kind = ("numpy." if isinstance(value, np.ndarray | np.generic) else "") + type(value).__name__
            raise TypeError(
                f"can't assign a {kind} to a {self.type()}\nThe value must be a Python number or a tensor(...)."
            )
        value = self.new_full((), checks.number(value))
    view, key = _resolve(self, index)
    if not key and value.shape == view.shape:
        view.copy_(value)
    elif not key and not value.ndim:
        view.fill_(value)
    else:
        leading_ones = next((dim for dim, size in enumerate(value.shape) if size != 1), value.ndim)
        value = value.view(value.shape[leading_ones:]) if leading_ones else value
        if key:
            advanced.index_put_(view, key, value)
        else:
            view.copy_(value.expand(view.shape))


def delitem(self: Tensor, index: Any) -> None:
    raise TypeError("Tensor does not support deleting items\nPick the elements to keep instead, with a mask or cat().")


def _resolve(input: Tensor, index: Any) -> tuple[Tensor, list[Tensor | None]]:
    """The view that the basic indices give, and the index tensors that remain for it (None stands for `:`)."""
    items = [_normalised(item) for item in _as_tuple(index)]
    spare = input._array.ndim - sum(map(_axes_used, items))
    if spare < 0:
        if not input.ndim and len(items) == 1 and isinstance(items[0], int):
            raise IndexError(
                "invalid index of a 0-dim tensor. Use `tensor.item()` to get its value as a Python number."
            )
        if not input.ndim and isinstance(index, slice):
            raise IndexError(
                "slice() cannot be applied to a 0-dim tensor.\nRead it with item(), or write to it with copy_()."
            )
        raise IndexError(f"too many indices for tensor of dimension {input.ndim}\nIts shape is {list(input.shape)}.")
    view, dim, source_dim = input, 0, 0
    key: list[Tensor | None] = []
    key_dim = 0  # how many of the view's axes the key accounts for
    for item in items:
        if dim + _axes_used(item) > view._array.ndim and item is not ...:
            raise IndexError("too many indices: each `...` stands for all the axes not mentioned, so use only one")
        if type(item) is int:
            size = view._array.shape[dim]
            if not -size <= item < size:
                raise checks.out_of_bounds(item, size, source_dim)
            view = apply_view(SelectBackward0(dim, item % size), view)
        elif isinstance(item, slice):
            everything = range(view._array.shape[dim])
            kept = _kept(everything, item)
            if item.start or (len(kept), kept.step) != (len(everything), 1):
                view = apply_view(SliceBackward0(dim, kept), view)
            dim += 1
        elif item is ...:
            dim, source_dim = dim + spare, source_dim + spare
        elif item is None:
            view = view.unsqueeze(dim)
            dim += 1
        else:
            if isinstance(item, bool):  # a mask for an axis of size 1 that is not there yet
                view, mask = view.unsqueeze(dim), input.new_full((1,), item, dtype=dtypes.bool_)
            else:
                mask = item
            key += [*[None] * (dim - key_dim), mask]
            dim = key_dim = dim + _axes_used(mask)
        source_dim += _axes_used(item)
    return view, key


def _as_tuple(index: Any) -> Sequence[Any]:
    if isinstance(index, tuple):
        return index
    nested = (Tensor, Sequence, np.ndarray, slice, type(None))
    if isinstance(index, list) and len(index) < 32 and any(isinstance(item, nested) or item is ... for item in index):
        warn("Using a non-tuple sequence for multidimensional indexing is deprecated: x[[a, b]] is read as x[a, b].")
        return index
    return (index,)


def _normalised(item: Any) -> Any:
    """One index as an int, bool, slice, None, `...` or tensor with dimensions."""
    if item is None or item is ... or isinstance(item, int | slice):
        return item if isinstance(item, bool) or not isinstance(item, int) else int(item)
    if isinstance(item, np.integer | np.bool_):
        return item.item()
    if isinstance(item, list | tuple | range | np.ndarray):
        item = from_data.tensor(item, device="cpu")
        item = item.long() if item.is_floating_point() or (item.dtype not in advanced.MASKS) else item
    if not isinstance(item, Tensor):
        hint = "\nDividing with / always gives a float; // keeps integers." if isinstance(item, float) else ""
        raise IndexError(
            "only integers, slices (`:`), ellipsis (`...`), None and long or byte Variables are valid indices "
            f"(got {type(item).__name__}){hint}"
        )
    if item.ndim or item.is_floating_point():
        return advanced.checked_dtype(item)
    number = value_of(item, "number")
    return bool(number) if item.dtype in advanced.MASKS else number


def _axes_used(item: Any) -> int:
    if isinstance(item, Tensor):
        return item.ndim if item.dtype is dtypes.bool_ else 1
    return 0 if item is None or item is ... or isinstance(item, bool) else 1


def _kept(everything: range, item: slice) -> range:
    try:
        if item.step is None or operator.index(item.step) > 0:
            return everything[item]
    except TypeError:
        raise TypeError(f"slice indices must be integers or None or have an __index__ method, unlike {item}") from None
    if item.step == 0:
        raise ValueError("slice step cannot be zero")
    raise ValueError(
        "step must be greater than zero\n"
        "Strides cannot be negative, so no view runs backwards. flip() gives a reversed copy."
    )
