"""Python's operators. `a + b` calls `a.__add__(b)`, and if that declines, `b.__radd__(a)`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .boundary import for_learner, public
from .core import dtypes
from .core.basic_ops import MulBackward0
from .core.in_place import apply_
from .core.op import Op, apply
from .core.tensor import Tensor
from .devices import foreign
from .hints import Operand
from .ops.comparison import comparisons
from .ops.creation import interop
from .ops.pointwise import division, logic

Operation = Op | Callable[..., Any]
Operator = Callable[[Tensor, Any], Tensor]


def method(operation: Operation, symbol: str, run: Callable[..., Tensor] = apply) -> Operator:
    """Make an operator of an Op or a function. It declines what is neither a tensor nor a number."""
    op = operation if isinstance(operation, Op) else None
    function: Any = getattr(operation, "__wrapped__", operation)

    def call(self: Tensor, other: Any) -> Any:
        try:
            return function(self, other) if op is None else run(op, self, other)
        except Exception as error:
            if (refusal := _refusal(error, call, other)) is None:
                return NotImplemented  # NumPy may know what to do, through `__array__`
            # Reading a traceback? Your own line is above, and what went wrong is below.
            raise refusal from None

    call.__name__ = symbol
    return call


def _refusal(error: Exception, operator: Operator, other: Any) -> Exception | None:
    """What a failed operator should raise, or None if it should let the other operand try."""
    symbol, is_number = operator.__name__, isinstance(other, int | float | np.integer | np.floating | np.bool_)
    if isinstance(other, Tensor) or (is_number and symbol != "@"):
        return for_learner(error, operator, (), {})
    if foreign.is_gpu_array(other):
        return TypeError(f"unsupported operand type(s) for {symbol}: a Tensor and an array\n{foreign.FROM_DLPACK}")
    if isinstance(other, complex) or (isinstance(other, list | tuple) and symbol not in ("==", "!=", "*")):
        return _unsupported(symbol, other, f"'Tensor' and '{type(other).__name__}'")
    return None


def reflected(function: Operation, symbol: str) -> Operator:
    """The same, for when the tensor is on the right. `function` takes the tensor first."""
    forward = method(function, symbol)

    def call(self: Tensor, other: Any) -> Tensor:
        if isinstance(other, np.ndarray):
            raise _unsupported(symbol, other, "'numpy.ndarray' and 'Tensor'")
        return forward(self, other)

    return call


def _unsupported(symbol: str, other: object, types: str) -> TypeError:
    cure = "Make a tensor of it first, with tensor(...)."
    if isinstance(other, np.ndarray):
        cure = "Convert the array first, with from_numpy(array)."
    elif isinstance(other, complex):
        cure = "tensorkit does not offer complex numbers."
    return TypeError(f"unsupported operand type(s) for {symbol}: {types}\n{cure}")


def swapped(operation: Operation) -> Operator:
    if isinstance(operation, Op):
        return lambda self, other: apply(operation, other, self)
    return lambda self, other: operation(other, self)


def family(
    symbol: str, plain: Operation, on_the_right: Operation | None = None, in_place: Operation | None = None
) -> tuple[Operator, Operator, Operator]:
    """The methods for `x + y`, `2 + x` and `x += y`."""
    return (
        method(plain, symbol),
        reflected(on_the_right or swapped(plain), symbol),
        method(in_place or plain, symbol + "=", apply_),
    )


def equal_to(self: Tensor, other: Any) -> Tensor:
    """Alone among the comparisons, `==` also takes a NumPy array."""
    return apply(comparisons.EqBackward0(), self, interop.around(other) if isinstance(other, np.ndarray) else other)


@public
def inverted(self: Tensor) -> Tensor:
    if self.dtype.is_floating_point:
        raise TypeError("~ (operator.invert) is only implemented on integer and Boolean-type tensors\nTry ~(x > 0).")
    return logic.bitwise_not(self)


def dividing(self: Tensor, other: Operand) -> Tensor:
    return apply(MulBackward0(), division.reciprocal(self), other)


@public
def positive(input: Tensor) -> Tensor:
    """`+input`, which is the tensor itself and no copy.

    >>> +tensor([1, -2])
    tensor([ 1, -2])
    """
    if input.dtype is dtypes.bool_:
        raise RuntimeError("The `+` operator, on a bool tensor is not supported.")
    return input
