"""Less usual functions of each element."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..boundary import public
from ..dtypes import Kind
from ..hints import Array, Namespace, Operand
from . import checks
from .elementwise import Pointwise
from .shortcuts import binary, unary

if TYPE_CHECKING:
    from .._tensor import Tensor

__all__ = ["clamp_max", "clamp_min", "deg2rad", "exp2", "frac", "hypot", "logaddexp", "logit", "rad2deg"]


class OfFloats(Pointwise):
    always_float = True


class Deg2RadBackward0(OfFloats):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return input * (math.pi / 180)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad * (math.pi / 180)


@public
def deg2rad(input: Tensor) -> Tensor:
    """From degrees to radians. A new tensor.

    >>> deg2rad(tensor(180))
    tensor(3.1416)
    """
    return unary(Deg2RadBackward0(), input)


class Rad2DegBackward0(OfFloats):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return input * (180 / math.pi)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad * (180 / math.pi)


@public
def rad2deg(input: Tensor) -> Tensor:
    """From radians to degrees. A new tensor.

    >>> rad2deg(tensor(1))
    tensor(57.2958)
    """
    return unary(Rad2DegBackward0(), input)


class Exp2Backward0(OfFloats):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.exp2(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return grad * result * math.log(2)


@public
def exp2(input: Tensor) -> Tensor:
    """2 to the power of each element. A new tensor.

    >>> exp2(tensor(3))
    tensor(8.)
    """
    return unary(Exp2Backward0(), input)


class FracBackward0(Pointwise):
    kinds = (Kind.FLOAT,)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return input - xp.trunc(input)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad


@public
def frac(input: Tensor) -> Tensor:
    """What `trunc` cuts off. A new tensor.

    >>> frac(tensor([1.5, -2.25]))
    tensor([ 0.5000, -0.2500])
    """
    return unary(FracBackward0(), input)


class LogitBackward0(OfFloats):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.log(input / (1 - input))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad / (input * (1 - input))


@public
def logit(input: Tensor, eps: float | None = None) -> Tensor:
    """The inverse of `sigmoid`. With `eps`, the input is first kept that far from 0 and 1. A new tensor.

    >>> logit(tensor([0.5, 0.9]))
    tensor([0.0000, 2.1972])
    """
    return unary(LogitBackward0(), input if eps is None else input.clamp(eps, 1 - eps))


class HypotBackward0(Pointwise):
    kinds = (Kind.FLOAT,)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.hypot(input, other)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        return grad * input / result

    def grad_other(self, grad: Tensor, other: Tensor, result: Tensor) -> Tensor:
        return grad * other / result


@public
def hypot(input: Tensor, other: Tensor) -> Tensor:
    """`sqrt(input**2 + other**2)`, without overflow on the way. A new tensor.

    >>> hypot(tensor(3.0), tensor(4.0))
    tensor(5.)
    """
    return binary(HypotBackward0(), checks.tensor(input), checks.tensor(other))


class LogaddexpBackward0(Pointwise):
    kinds = (Kind.FLOAT,)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.logaddexp(input, other)

    def grad_input(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return grad * (input - other).sigmoid()

    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return grad * (other - input).sigmoid()


@public
def logaddexp(input: Tensor, other: Tensor) -> Tensor:
    """`log(exp(input) + exp(other))`, without overflow on the way. A new tensor.

    >>> logaddexp(tensor(1000.0), tensor(1000.0))
    tensor(1000.6932)
    """
    return binary(LogaddexpBackward0(), checks.tensor(input), checks.tensor(other))


@public
def clamp_min(input: Tensor, min: Operand) -> Tensor:
    """`clamp` with only a lower bound. A new tensor.

    >>> clamp_min(tensor([-1, 2]), 0)
    tensor([0, 2])
    """
    return input.clamp(min=min)


@public
def clamp_max(input: Tensor, max: Operand) -> Tensor:
    """`clamp` with only an upper bound. A new tensor.

    >>> clamp_max(tensor([-1, 2]), 0)
    tensor([-1,  0])
    """
    return input.clamp(max=max)
