"""Functions of angles, which are in radians, and their hyperbolic kin."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.dtypes import Kind
from ...core.in_place import apply_
from ...core.op import apply
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...hints import Array, Namespace
from .. import checks
from ..out import apply_into

__all__ = [
    "acos",
    "acos_",
    "arccos",
    "arcsin",
    "arctan",
    "arctan2",
    "asin",
    "asin_",
    "atan",
    "atan2",
    "atan_",
    "cos",
    "cos_",
    "cosh",
    "cosh_",
    "deg2rad",
    "hypot",
    "rad2deg",
    "sin",
    "sin_",
    "sinh",
    "sinh_",
    "tan",
    "tan_",
]


class SinBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.sin(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input.cos()


@public
def sin(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The sine of each element. A new tensor.

    >>> sin(tensor([0.0, pi / 2]))
    tensor([0., 1.])
    """
    return apply(SinBackward0(), input) if out is None else apply_into(out, SinBackward0(), input)


@public
def sin_(input: Tensor) -> Tensor:
    """`sin`, in place.

    >>> tensor([0.0, pi / 2]).sin_()
    tensor([0., 1.])
    """
    return apply_(SinBackward0(), input)


class CosBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.cos(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * -input.sin()


@public
def cos(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The cosine of each element. A new tensor.

    >>> cos(tensor([0.0, pi]))
    tensor([ 1., -1.])
    """
    return apply(CosBackward0(), input) if out is None else apply_into(out, CosBackward0(), input)


@public
def cos_(input: Tensor) -> Tensor:
    """`cos`, in place.

    >>> tensor([0.0, pi]).cos_()
    tensor([ 1., -1.])
    """
    return apply_(CosBackward0(), input)


class TanBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.tan(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return grad * (1 + result**2)


@public
def tan(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The tangent of each element. A new tensor.

    >>> tan(tensor([0.0, 1.0]))
    tensor([0.0000, 1.5574])
    """
    return apply_into(out, TanBackward0(), input)


@public
def tan_(input: Tensor) -> Tensor:
    """`tan`, in place.

    >>> tensor([0.0, 1.0]).tan_()
    tensor([0.0000, 1.5574])
    """
    return apply_(TanBackward0(), input)


class AsinBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.arcsin(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * (1 - input * input).rsqrt()


@public
def asin(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The angle whose sine is each element. A new tensor.

    >>> asin(tensor([0.0, 1.0]))
    tensor([0.0000, 1.5708])
    """
    return apply_into(out, AsinBackward0(), input)


@public
def asin_(input: Tensor) -> Tensor:
    """`asin`, in place.

    >>> tensor([0.0, 1.0]).asin_()
    tensor([0.0000, 1.5708])
    """
    return apply_(AsinBackward0(), input)


class AcosBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.arccos(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * -(1 - input * input).rsqrt()


@public
def acos(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The angle whose cosine is each element. A new tensor.

    >>> acos(tensor([0.0, 1.0]))
    tensor([1.5708, 0.0000])
    """
    return apply_into(out, AcosBackward0(), input)


@public
def acos_(input: Tensor) -> Tensor:
    """`acos`, in place.

    >>> tensor([0.0, 1.0]).acos_()
    tensor([1.5708, 0.0000])
    """
    return apply_(AcosBackward0(), input)


class AtanBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.arctan(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad / (input * input + 1)


@public
def atan(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The angle whose tangent is each element. A new tensor.

    >>> atan(tensor([0.0, 1.0]))
    tensor([0.0000, 0.7854])
    """
    return apply_into(out, AtanBackward0(), input)


@public
def atan_(input: Tensor) -> Tensor:
    """`atan`, in place.

    >>> tensor([0.0, 1.0]).atan_()
    tensor([0.0000, 0.7854])
    """
    return apply_(AtanBackward0(), input)


class SinhBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.sinh(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input.cosh()


@public
def sinh(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The hyperbolic sine. A new tensor.

    >>> sinh(tensor([0.0, 1.0]))
    tensor([0.0000, 1.1752])
    """
    return apply_into(out, SinhBackward0(), input)


@public
def sinh_(input: Tensor) -> Tensor:
    """`sinh`, in place.

    >>> tensor([0.0, 1.0]).sinh_()
    tensor([0.0000, 1.1752])
    """
    return apply_(SinhBackward0(), input)


class CoshBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.cosh(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input.sinh()


@public
def cosh(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The hyperbolic cosine. A new tensor.

    >>> cosh(tensor([0.0, 1.0]))
    tensor([1.0000, 1.5431])
    """
    return apply_into(out, CoshBackward0(), input)


@public
def cosh_(input: Tensor) -> Tensor:
    """`cosh`, in place.

    >>> tensor([0.0, 1.0]).cosh_()
    tensor([1.0000, 1.5431])
    """
    return apply_(CoshBackward0(), input)


class Atan2Backward0(Pointwise):
    """At the origin, where there is no angle, the gradient is 0."""

    always_float = True

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.arctan2(input, other)

    def grad_input(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return grad * other * _inverse_square_distance(input, other)

    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return grad * -input.to(grad.dtype) * _inverse_square_distance(input, other)


def _inverse_square_distance(y: Tensor, x: Tensor) -> Tensor:
    square = y * y + x * x
    return square.reciprocal().where(square != 0, 0)


@public
def atan2(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The angle of the point whose y is `input` and whose x is `other`. A new tensor.

    >>> atan2(tensor([1.0, -1.0]), tensor([0.0, -1.0]))
    tensor([ 1.5708, -2.3562])
    """
    return apply_into(out, Atan2Backward0(), checks.tensor(input), checks.tensor(other))


@public
def atan2_(input: Tensor, other: Tensor) -> Tensor:
    """`atan2`, in place.

    >>> tensor([1.0, -1.0]).atan2_(tensor([0.0, -1.0]))
    tensor([ 1.5708, -2.3562])
    """
    return apply_(Atan2Backward0(), input, checks.tensor(other))


arcsin, arccos, arctan, arctan2 = asin, acos, atan, atan2


class Deg2RadBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return input * (math.pi / 180)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad * (math.pi / 180)


@public
def deg2rad(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """From degrees to radians. A new tensor.

    >>> deg2rad(tensor(180))
    tensor(3.1416)
    """
    return apply_into(out, Deg2RadBackward0(), input)


class Rad2DegBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return input * (180 / math.pi)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad * (180 / math.pi)


@public
def rad2deg(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """From radians to degrees. A new tensor.

    >>> rad2deg(tensor(1))
    tensor(57.2958)
    """
    return apply_into(out, Rad2DegBackward0(), input)


class HypotBackward0(Pointwise):
    kinds = (Kind.FLOAT,)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.hypot(input, other)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        return grad * input / result

    def grad_other(self, grad: Tensor, other: Tensor, result: Tensor) -> Tensor:
        return grad * other / result


@public
def hypot(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`sqrt(input**2 + other**2)`, without overflow on the way. A new tensor.

    >>> hypot(tensor(3.0), tensor(4.0))
    tensor(5.)
    """
    return apply_into(out, HypotBackward0(), checks.tensor(input), checks.tensor(other))
