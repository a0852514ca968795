"""Whole parts and signs."""

from __future__ import annotations

from typing import ClassVar

from ... import shapes
from ...boundary import public
from ...core.dtypes import Kind
from ...core.in_place import apply_
from ...core.op import apply
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...hints import Array, Namespace
from ..out import apply_into

__all__ = [
    "abs",
    "abs_",
    "absolute",
    "ceil",
    "ceil_",
    "floor",
    "floor_",
    "frac",
    "round",
    "round_",
    "sign",
    "trunc",
    "trunc_",
]


class Staircase(Pointwise):
    """Flat between its steps. The gradient is 0 everywhere, on the steps too."""

    input_names = ("input",)
    kinds: ClassVar[tuple[Kind, ...]] = (Kind.INTEGER, Kind.FLOAT)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)


class FloorBackward0(Staircase):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.floor(input)


@public
def floor(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Round down. A new tensor.

    >>> floor(tensor([1.7, -1.7]))
    tensor([ 1., -2.])
    """
    return apply_into(out, FloorBackward0(), input)


@public
def floor_(input: Tensor) -> Tensor:
    """`floor`, in place.

    >>> tensor([1.7, -1.7]).floor_()
    tensor([ 1., -2.])
    """
    return apply_(FloorBackward0(), input)


class CeilBackward0(Staircase):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.ceil(input)


@public
def ceil(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Round up. A new tensor.

    >>> ceil(tensor([1.2, -1.2]))
    tensor([ 2., -1.])
    """
    return apply_into(out, CeilBackward0(), input)


@public
def ceil_(input: Tensor) -> Tensor:
    """`ceil`, in place.

    >>> tensor([1.2, -1.2]).ceil_()
    tensor([ 2., -1.])
    """
    return apply_(CeilBackward0(), input)


class TruncBackward0(Staircase):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.trunc(input)


@public
def trunc(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Round toward 0. A new tensor.

    >>> trunc(tensor([1.7, -1.7]))
    tensor([ 1., -1.])
    """
    return apply_into(out, TruncBackward0(), input)


@public
def trunc_(input: Tensor) -> Tensor:
    """`trunc`, in place.

    >>> tensor([1.7, -1.7]).trunc_()
    tensor([ 1., -1.])
    """
    return apply_(TruncBackward0(), input)


class FracBackward0(Pointwise):
    kinds = (Kind.FLOAT,)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return input - xp.trunc(input)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad


@public
def frac(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """What `trunc` cuts off. A new tensor.

    >>> frac(tensor([1.5, -2.25]))
    tensor([ 0.5000, -0.2500])
    """
    return apply_into(out, FracBackward0(), input)


class RoundBackward0(Staircase):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.rint(input) if input.dtype.kind == "f" else input.copy()


class RoundBackward1(Staircase):
    decimals: int
    kinds = (Kind.FLOAT,)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.round(input, self.decimals)


def _rounding(input: Tensor, decimals: int | None) -> Pointwise:
    if decimals is None or (decimals == 0 and not input.dtype.is_floating_point):
        return RoundBackward0()
    return RoundBackward1(shapes.whole(decimals, "decimals"))


@public
def round(input: Tensor, *, decimals: int | None = None, out: Tensor | None = None) -> Tensor:
    """Round to the nearest integer, or to some `decimals`. Halves go to the even neighbor. A new tensor.

    >>> round(tensor([0.5, 1.5, 2.5]))
    tensor([0., 2., 2.])
    """
    return apply_into(out, _rounding(input, decimals), input)


@public
def round_(input: Tensor, *, decimals: int | None = None) -> Tensor:
    """`round`, in place.

    >>> tensor([3.14159]).round_(decimals=2)
    tensor([3.1400])
    """
    return apply_(_rounding(input, decimals), input)


class SignBackward0(Staircase):
    kinds = tuple(Kind)

    def forward(self, xp: Namespace, input: Array) -> Array:
        if input.dtype.kind == "b":
            return input
        zero = xp.constant(0, input.dtype)
        return (input > zero).astype(input.dtype) - (input < zero)


@public
def sign(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """-1, 0 or 1 for each element. A new tensor.

    >>> sign(tensor([-3.0, 0.0, 2.0]))
    tensor([-1.,  0.,  1.])
    """
    return apply_into(out, SignBackward0(), input)


@public
def sign_(input: Tensor) -> Tensor:
    """`sign`, in place.

    >>> tensor([-3.0, 0.0, 2.0]).sign_()
    tensor([-1.,  0.,  1.])
    """
    return apply_(SignBackward0(), input)


class AbsBackward0(Pointwise):
    """At the kink the gradient is 0."""

    ufunc = "abs"
    kinds = (Kind.INTEGER, Kind.FLOAT)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.abs(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input.sign()


@public
def abs(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The absolute value of each element. A new tensor.

    >>> abs(tensor([-3, 2]))
    tensor([3, 2])
    """
    return apply(AbsBackward0(), input) if out is None else apply_into(out, AbsBackward0(), input)


@public
def abs_(input: Tensor) -> Tensor:
    """`abs`, in place.

    >>> tensor([-3, 2]).abs_()
    tensor([3, 2])
    """
    return apply_(AbsBackward0(), input)


absolute = abs
