"""Quick routes for the commonest calls, for when the long way would have nothing to decide.

Most operands are row-major float32 or float64 tensors of one dtype on the CPU. They need no promotion, and their
result is like them. Nothing here changes an answer, so you can skip this file when reading.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy import asarray, ndarray

from .. import _tensor
from ..autograd.history import mark_as_view, record
from ..autograd.leaves import edge_to_leaf
from ..autograd.node import Node
from ..devices import CPU
from ..devices.cpu import SMALL
from ..hints import Array, Shape
from ..state import state
from ..strides import row_major
from .apply import apply_view
from .elementwise import Pointwise, pointwise

if TYPE_CHECKING:
    from .._tensor import Tensor

_new, _xp = object.__new__, CPU.xp


def unary(node: Pointwise, input: Tensor, out: Tensor | None = None) -> Tensor:
    dtype, array, switches = input._plain_dtype, input._array, state.__dict__  # one look-up for this thread's switches
    if out is not None or dtype not in node.plain_dtypes or switches["inference"] or array.size > SMALL:
        return pointwise(node, input, out=out)
    array = switches["quietly"](node.forward, _xp, array)
    result = _new(_tensor.Tensor)
    result._array = array if type(array) is ndarray else asarray(array)
    result._dtype = result._plain_dtype = dtype
    if switches["grad_enabled"] and input._requires_grad:
        record(node, (input,), result, (input._edge or edge_to_leaf(input),))
    return result


def binary(node: Pointwise, input: Any, other: Any, out: Tensor | None = None) -> Tensor:
    dtype, switches = input._plain_dtype if isinstance(input, _tensor.Tensor) else None, state.__dict__
    if out is not None or dtype not in node.plain_dtypes or switches["inference"]:
        return pointwise(node, input, other, out=out)
    first = input._array
    if isinstance(other, _tensor.Tensor) and other._plain_dtype is dtype:
        second = other._array
        is_safe = first.size * second.size <= SMALL or _are_small_twins(first, second)
    else:
        second = other
        is_safe = (type(other) is float or (type(other) is int and abs(other) < 2**63)) and first.size <= SMALL
    try:
        array = switches["quietly"](node.forward, _xp, first, second) if is_safe else None
    except ValueError:  # the shapes clash, and the long way explains how
        array = None
    if array is None:
        return pointwise(node, input, other)
    result = _new(_tensor.Tensor)
    result._array = array if type(array) is ndarray else asarray(array)
    result._dtype = result._plain_dtype = dtype
    if switches["grad_enabled"] and (input._requires_grad or (second is not other and other._requires_grad)):
        record(node, (input, other), result)
    return result


def infix(node_class: type[Pointwise], long_way: Callable[[Tensor, Any], Tensor]) -> Callable[[Tensor, Any], Tensor]:
    """`a + b` and its kin between two small tensors, in one call. The node is made only if it has to be recorded."""
    ufunc, plain_dtypes = getattr(_xp, node_class.ufunc), node_class.plain_dtypes

    def operator(self: Tensor, other: Any) -> Tensor:
        __tracebackhide__ = True  # IPython then leaves this frame out of a traceback
        dtype = self._plain_dtype
        if not isinstance(other, _tensor.Tensor) or other._plain_dtype is not dtype or dtype not in plain_dtypes:
            return long_way(self, other)
        first, second, switches = self._array, other._array, state.__dict__
        try:
            array = switches["quietly"](ufunc, first, second) if first.size * second.size <= SMALL else None
        except ValueError:
            array = None
        if array is None or switches["inference"]:
            return long_way(self, other)
        result = _new(_tensor.Tensor)
        result._array = array if type(array) is ndarray else asarray(array)
        result._dtype = result._plain_dtype = dtype
        if switches["grad_enabled"] and (self._requires_grad or other._requires_grad):
            edges = self._edge or edge_to_leaf(self), other._edge or edge_to_leaf(other)
            record(node_class(), (self, other), result, edges)
        return result

    return operator


def _are_small_twins(first: Array, second: Array) -> bool:
    return bool(first.size <= SMALL and first.shape == second.shape)


def sliced(input: Tensor, index: Any) -> Tensor | None:
    """`x[1:, ::2]` or `x[i]` in one step, if nothing has to be recorded. Otherwise None."""
    array = input._array
    if input._plain_dtype is None or (input._requires_grad and state.grad_enabled):
        return None
    items, shape = index if type(index) is tuple else (index,), array.shape
    old_strides, offset = row_major(shape), input._offset
    strides: Shape = ()
    try:
        for dim, item in enumerate(items):
            if type(item) is slice:
                start, stop, step = item.indices(shape[dim])
                if start >= stop or step < 0:
                    return None
                strides += (old_strides[dim] * step,)
            elif type(item) is int:
                start = item % shape[dim]
            else:
                return None
            offset += start * old_strides[dim]
        array = array[items] if strides else array[*items, ...]
    except (IndexError, TypeError, ValueError, ZeroDivisionError):
        return None
    return _view_of(input, array, strides + old_strides[len(items) :], offset)


def transposed(node: Node, input: Tensor) -> Tensor:
    """`t()` of a matrix. A linear layer takes several at each step of training."""
    array = input._array
    if array.ndim != 2 or input._backend is not CPU:
        return apply_view(node, input)
    view = _view_of(input, array.T, (input._strides or row_major(array.shape))[::-1], input._offset)
    if state.grad_enabled and input.requires_grad:
        record(node, (input,), view)
    return view


def _view_of(input: Tensor, array: Array, strides: Shape, offset: int) -> Tensor:
    view = _new(_tensor.Tensor)
    view._array, view._dtype = array, input._dtype
    view._strides, view._offset = strides, offset
    view._counter, view._storage = input._counter, (storage := input.untyped_storage())
    storage.add_reader(view)
    mark_as_view(view, input)
    return view
