"""Exponentials and logarithms."""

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
    "exp",
    "exp2",
    "exp_",
    "expm1",
    "expm1_",
    "log",
    "log1p",
    "log1p_",
    "log2",
    "log2_",
    "log10",
    "log10_",
    "log_",
    "logaddexp",
]


class ExpBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.precise_exp(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return grad * result


@public
def exp(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """e to the power of each element. A new tensor.

    >>> exp(tensor([0.0, 1.0]))
    tensor([1.0000, 2.7183])
    """
    return apply(ExpBackward0(), input) if out is None else apply_into(out, ExpBackward0(), input)


@public
def exp_(input: Tensor) -> Tensor:
    """`exp`, in place.

    >>> tensor([0.0, 1.0]).exp_()
    tensor([1.0000, 2.7183])
    """
    return apply_(ExpBackward0(), input)


class Expm1Backward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.expm1(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return grad * (result + 1)


@public
def expm1(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`exp(input) - 1`, accurate near 0. A new tensor.

    >>> expm1(tensor([1e-9]))
    tensor([1.0000e-09])
    """
    return apply_into(out, Expm1Backward0(), input)


@public
def expm1_(input: Tensor) -> Tensor:
    """`expm1`, in place.

    >>> tensor([1e-9]).expm1_()
    tensor([1.0000e-09])
    """
    return apply_(Expm1Backward0(), input)


class Exp2Backward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.exp2(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return grad * result * math.log(2)


@public
def exp2(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """2 to the power of each element. A new tensor.

    >>> exp2(tensor(3))
    tensor(8.)
    """
    return apply_into(out, Exp2Backward0(), input)


class LogBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.log(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad / input


@public
def log(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The natural logarithm of each element. A new tensor.

    >>> log(tensor([1.0, 0.0, -1.0]))
    tensor([0., -inf, nan])
    """
    return apply(LogBackward0(), input) if out is None else apply_into(out, LogBackward0(), input)


@public
def log_(input: Tensor) -> Tensor:
    """`log`, in place.

    >>> tensor([1.0, 0.0, -1.0]).log_()
    tensor([0., -inf, nan])
    """
    return apply_(LogBackward0(), input)


class Log2Backward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.log2(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad / (input * math.log(2))


@public
def log2(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The logarithm to base 2. A new tensor.

    >>> log2(tensor([1.0, 8.0]))
    tensor([0., 3.])
    """
    return apply_into(out, Log2Backward0(), input)


@public
def log2_(input: Tensor) -> Tensor:
    """`log2`, in place.

    >>> tensor([1.0, 8.0]).log2_()
    tensor([0., 3.])
    """
    return apply_(Log2Backward0(), input)


class Log10Backward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.log10(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad / (input * math.log(10))


@public
def log10(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The logarithm to base 10. A new tensor.

    >>> log10(tensor([1.0, 100.0]))
    tensor([0., 2.])
    """
    return apply_into(out, Log10Backward0(), input)


@public
def log10_(input: Tensor) -> Tensor:
    """`log10`, in place.

    >>> tensor([1.0, 100.0]).log10_()
    tensor([0., 2.])
    """
    return apply_(Log10Backward0(), input)


class Log1PBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.log1p(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad / (input + 1)


@public
def log1p(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`log(1 + input)`, accurate near 0. A new tensor.

    >>> log1p(tensor([1e-9]))
    tensor([1.0000e-09])
    """
    return apply_into(out, Log1PBackward0(), input)


@public
def log1p_(input: Tensor) -> Tensor:
    """`log1p`, in place.

    >>> tensor([1e-9]).log1p_()
    tensor([1.0000e-09])
    """
    return apply_(Log1PBackward0(), input)


class LogaddexpBackward0(Pointwise):
    kinds = (Kind.FLOAT,)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.logaddexp(input, other)

    def grad_input(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return grad * (input - other).sigmoid()

    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return grad * (other - input).sigmoid()


@public
def logaddexp(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`log(exp(input) + exp(other))`, without overflow on the way. A new tensor.

    >>> logaddexp(tensor(1000.0), tensor(1000.0))
    tensor(1000.6932)
    """
    return apply_into(out, LogaddexpBackward0(), checks.tensor(input), checks.tensor(other))
