"""Python's operators. `a + b` calls `a.__add__(b)`, and if that declines, `b.__radd__(a)`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _tensor, dtypes
from ..boundary import for_learner, public
from ..hints import Operand
from . import arithmetic, division
from .elementwise import pointwise

if TYPE_CHECKING:
    from .._tensor import Tensor


Operator = Callable[["Tensor", Any], "Tensor"]


def method(function: Callable[..., Tensor], symbol: str) -> Operator:
    """Make an operator of a function. It declines operands that are neither tensors nor numbers."""
    run = getattr(function, "__wrapped__", function)

    def call(self: Tensor, other: Any) -> Tensor:
        try:
            return run(self, other)
        except Exception as error:
            if isinstance(other, _tensor.Tensor | int | float | np.number | np.bool_):
                raise for_learner(error, run, (self, other), {}) from None
            if isinstance(other, list | tuple | complex) and symbol not in ("==", "!=", "*"):
                raise _unsupported(symbol, other) from None
            return NotImplemented  # NumPy may know what to do, through `__array__`

    return call


def reflected(function: Callable[..., Tensor], symbol: str) -> Operator:
    """The same, for when the tensor is on the right. `function` takes the tensor first."""
    forward = method(function, symbol)

    def call(self: Tensor, other: Any) -> Tensor:
        if isinstance(other, np.ndarray):
            raise _unsupported(symbol, other)
        return forward(self, other)

    return call


def _unsupported(symbol: str, other: object) -> TypeError:
    kind, cure = type(other).__name__, "Make a tensor of it first, with tensor(...)."
    if isinstance(other, np.ndarray):
        kind, cure = "numpy.ndarray", "Convert the array first, with from_numpy(array)."
    elif isinstance(other, complex):
        cure = "tensorkit does not offer complex numbers."
    return TypeError(f"unsupported operand type(s) for {symbol}: 'Tensor' and '{kind}'\n{cure}")


def swapped(function: Callable[..., Tensor]) -> Operator:
    return lambda self, other: function(other, self)


def family(
    symbol: str,
    plain: Callable[..., Tensor],
    in_place: Callable[..., Tensor],
    on_the_right: Callable[..., Tensor] | None = None,
) -> tuple[Operator, Operator, Operator]:
    """The methods for `x + y`, `2 + x` and `x += y`."""
    return method(plain, symbol), reflected(on_the_right or swapped(plain), symbol), method(in_place, symbol + "=")


def plus(self: Tensor, other: Operand) -> Tensor:
    return pointwise(arithmetic.AddBackward0(), self, other)


def minus(self: Tensor, other: Operand) -> Tensor:
    return pointwise(arithmetic.SubBackward0(), self, other)


def subtracted_from(self: Tensor, other: Operand) -> Tensor:
    return pointwise(arithmetic.RsubBackward1(), self, other)


def dividing(self: Tensor, other: Operand) -> Tensor:
    return pointwise(arithmetic.MulBackward0(), division.reciprocal(self), other)


@public
def positive(input: Tensor) -> Tensor:
    """`+input`, which is the tensor itself and no copy.

    >>> +tensor([1, -2])
    """
    if input._dtype is dtypes.bool_:
        raise RuntimeError("The `+` operator, on a bool tensor is not supported.")
    return input
