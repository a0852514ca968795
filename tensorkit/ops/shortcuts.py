"""Quick routes through `elementwise.pointwise`, for when it would have nothing to decide.

Most operands are row-major float32 or float64 tensors of one dtype on the CPU. They need no promotion, and their
result is like them. Nothing here changes an answer, so you can skip this file when reading.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy import asarray

from .. import _tensor
from ..autograd.history import record
from ..devices import CPU
from ..state import state
from .elementwise import Pointwise, pointwise

if TYPE_CHECKING:
    from .._tensor import Tensor


def unary(node: Pointwise, input: Tensor, out: Tensor | None = None) -> Tensor:
    dtype = input._plain_dtype
    if out is not None or dtype not in node.plain_dtypes:
        return pointwise(node, input, out=out)
    result = _tensor.wrap(asarray(state.quietly(node.forward, CPU.xp, input._array)), dtype, CPU)
    if input._requires_grad and state.grad_enabled:
        record(node, (input,), result)
    return result


def binary(node: Pointwise, input: Any, other: Any, out: Tensor | None = None) -> Tensor:
    dtype = input._plain_dtype if isinstance(input, _tensor.Tensor) else None
    if out is not None or dtype not in node.plain_dtypes:
        return pointwise(node, input, other, out=out)
    if isinstance(other, _tensor.Tensor) and other._plain_dtype is dtype:
        second, is_tracked = other._array, other._requires_grad
    elif type(other) is float or (type(other) is int and abs(other) < 2**63):
        second, is_tracked = other, False
    else:
        return pointwise(node, input, other)
    try:
        array = asarray(state.quietly(node.forward, CPU.xp, input._array, second))
    except ValueError:
        array = None
    if array is None:  # the shapes clash, and the long way explains how
        return pointwise(node, input, other)
    result = _tensor.wrap(array, dtype, CPU)
    if state.grad_enabled and (is_tracked or input._requires_grad):
        record(node, (input, other), result)
    return result


def infix(node_class: type[Pointwise], long_way: Callable[[Tensor, Any], Tensor]) -> Callable[[Tensor, Any], Tensor]:
    """`a + b` and its kin between two CPU tensors, all in one call. The node is made only if it has to be recorded."""
    ufunc, plain_dtypes, new = getattr(CPU.xp, node_class.ufunc), node_class.plain_dtypes, object.__new__

    def operator(self: Tensor, other: Any) -> Tensor:
        __tracebackhide__ = True  # IPython then leaves this frame out of a traceback
        dtype = self._plain_dtype
        if not isinstance(other, _tensor.Tensor) or other._plain_dtype is not dtype or dtype not in plain_dtypes:
            return long_way(self, other)
        try:
            array = asarray(state.quietly(ufunc, self._array, other._array))
        except (ValueError, MemoryError):
            array = None
        if array is None or state.inference:
            return long_way(self, other)
        result = new(_tensor.Tensor)
        result._array, result._dtype, result._plain_dtype = array, dtype, dtype
        if state.grad_enabled and (self._requires_grad or other._requires_grad):
            record(node_class(), (self, other), result)
        return result

    return operator
