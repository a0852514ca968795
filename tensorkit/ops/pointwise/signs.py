"""Reading and moving the sign of a number. A float has one even when it is 0 or infinite."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Operand
from .. import checks
from ..out import apply_into, deliver
from .rounding import SignBackward0

__all__ = ["copysign", "heaviside", "isneginf", "isposinf", "sgn", "signbit"]


class SgnBackward0(SignBackward0):
    pass


@public
def sgn(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For real numbers, the same as `sign`. A new tensor.

    >>> sgn(tensor([-2.0, 0.0, 3.0]))
    tensor([-1.,  0.,  1.])
    """
    return apply_into(out, SgnBackward0(), input)


class Signbit(Pointwise):
    gives_bool = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.signbit(input) if input.dtype.kind == "f" else input < 0


@public
def signbit(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Whether each element has a minus sign, as -0.0 does. A new tensor.

    >>> signbit(tensor([-1.0, -0.0, 0.0]))
    tensor([ True,  True, False])
    """
    return apply_into(out, Signbit(), input)


class CopysignBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.copysign(input, other)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        return grad * input.sign() * result.sign()

    def grad_other(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(self.inputs[1].shape)


@public
def copysign(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """The size of `input` with the sign of `other`. A new tensor.

    >>> copysign(tensor([1.0, -2.0]), tensor([-5.0, 5.0]))
    tensor([-1.,  2.])
    """
    return apply_into(out, CopysignBackward0(), checks.tensor(input), other)


@public
def heaviside(input: Tensor, values: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A step: 0 below zero, 1 above it, and `values` at zero itself. A new tensor.

    >>> heaviside(tensor([-1.0, 0.0, 2.0]), tensor(0.5))
    tensor([0.0000, 0.5000, 1.0000])
    """
    checks.same_dtype("heaviside is not yet implemented for tensors with different dtypes.", input=input, values=values)
    return deliver((input > 0).to(input.dtype).where(input != 0, values), out)


@public
def isposinf(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Whether each element is infinity. A new tensor.

    >>> isposinf(tensor([inf, -inf]))
    tensor([ True, False])
    """
    return deliver(checks.tensor(input) == math.inf, out)


@public
def isneginf(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Whether each element is minus infinity, as a masked score is. A new tensor.

    >>> isneginf(tensor([inf, -inf]))
    tensor([False,  True])
    """
    return deliver(checks.tensor(input) == -math.inf, out)
