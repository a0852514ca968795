"""The inverses of `sinh`, `cosh` and `tanh`."""

from __future__ import annotations

from ...boundary import public
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...hints import Array, Namespace
from ..out import apply_into

__all__ = ["acosh", "arccosh", "arcsinh", "arctanh", "asinh", "atanh"]


class AsinhBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.arcsinh(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * (input * input + 1).rsqrt()


@public
def asinh(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The inverse of `sinh`. A new tensor.

    >>> asinh(tensor([0.0, 1.0]))
    tensor([0.0000, 0.8814])
    """
    return apply_into(out, AsinhBackward0(), input)


class AcoshBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.arccosh(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * (input * input - 1).rsqrt()


@public
def acosh(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The inverse of `cosh`. A new tensor.

    >>> acosh(tensor([1.0, 2.0]))
    tensor([0.0000, 1.3170])
    """
    return apply_into(out, AcoshBackward0(), input)


class AtanhBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.arctanh(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad / (1 - input * input)


@public
def atanh(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The inverse of `tanh`. A new tensor.

    >>> atanh(tensor([0.5, 1.0]))
    tensor([0.5493,    inf])
    """
    return apply_into(out, AtanhBackward0(), input)


arcsinh, arccosh, arctanh = asinh, acosh, atanh
