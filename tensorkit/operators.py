"""Python's operators. `a + b` calls `a.__add__(b)`, and if that declines, `b.__radd__(a)`."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from .boundary import Operation, Operator, public, public_operator, reflected_operator
from .core import dtypes
from .core.basic_ops import MulBackward0
from .core.in_place import apply_
from .core.op import Op, apply
from .core.tensor import Tensor
from .hints import Operand
from .ops.comparison import comparisons
from .ops.creation import interop
from .ops.pointwise import division, logic


def swapped(operation: Operation) -> Operator:
    function = functools.partial(apply, operation) if isinstance(operation, Op) else operation
    return lambda self, other: function(other, self)


def family(
    symbol: str, plain: Operation, on_the_right: Operation | None = None, in_place: Operation | None = None
) -> tuple[Operator, Operator, Operator]:
    """The methods for `x + y`, `2 + x` and `x += y`."""
    return (
        public_operator(plain, symbol),
        reflected_operator(on_the_right or swapped(plain), symbol),
        public_operator(in_place or plain, symbol + "=", apply_),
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
