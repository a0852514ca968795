"""Powers, roots, exponentials and logarithms."""

from __future__ import annotations

import math
import numbers

from ...boundary import public
from ...core.dtypes import Kind
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Operand
from .. import checks
from ..unported.elementwise import Pointwise, pointwise_
from ..unported.shortcuts import binary, unary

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
    "pow",
    "rsqrt",
    "rsqrt_",
    "sqrt",
    "sqrt_",
    "square",
    "square_",
]


class Power(Pointwise):
    def forward(self, xp: Namespace, input: Array, exponent: Array) -> Array:
        if input.dtype.kind != "i":
            return xp.power(input, exponent)
        # A negative power of an integer is a fraction, which rounds to 0 unless the base is 1 or -1.
        return xp.where((exponent < 0) & (abs(input) != 1), 0, input ** xp.where(exponent < 0, exponent % 2, exponent))


class PowBackward0(Power):
    """A tensor to the power of a number."""

    numbers_are_arrays = False

    def forward(self, xp: Namespace, input: Array, exponent: Array) -> Array:
        if input.dtype.kind == "f":
            return xp.power_by_number(input, exponent)
        return super().forward(xp, input, exponent)

    def grad_input(self, grad: Tensor, input: Tensor, exponent: Tensor) -> Tensor:
        return grad * (exponent * input ** (exponent - 1)) if exponent != 0 else grad.new_zeros(grad.shape)


class PowBackward1(Power):
    """A tensor to the power of a tensor."""

    def grad_input(self, grad: Tensor, input: Tensor, exponent: Tensor) -> Tensor:
        return (grad * (exponent * input ** (exponent.to(grad.dtype) - 1))).where(exponent != 0, 0)

    def grad_exponent(self, grad: Tensor, input: Tensor, exponent: Tensor, result: Tensor) -> Tensor:
        return grad * (result * input.to(grad.dtype).log()).where((input != 0) | (exponent < 0), 0)


class PowBackward2(Power):
    """A number to the power of a tensor."""

    def grad_exponent(self, grad: Tensor, input: Tensor, exponent: Tensor, result: Tensor) -> Tensor:
        slope = result * (grad.new_ones(()) * input).log()
        return grad * (slope if input != 0 else slope.where(exponent < 0, 0))


def _raising(input: Operand, exponent: Operand) -> Pointwise:
    if not isinstance(exponent, Tensor):
        if not checks.tensor(input).dtype.is_floating_point and isinstance(exponent, numbers.Integral) and exponent < 0:
            raise RuntimeError(
                "Integers to negative integer powers are not allowed.\nConvert the tensor with .float()."
            )
        return PowBackward0()
    return PowBackward1() if isinstance(input, Tensor) else PowBackward2()


@public
def pow(input: Operand, exponent: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input ** exponent`. A new tensor.

    >>> pow(tensor([2, 3]), 2), pow(10, tensor([1.0, -1.0]))
    (tensor([4, 9]), tensor([10.0000,  0.1000]))
    """
    return binary(_raising(input, exponent), input, exponent, out)


@public
def pow_(input: Tensor, exponent: Operand) -> Tensor:
    """`pow`, in place.

    >>> tensor([2, 3]).pow_(3)
    tensor([ 8, 27])
    """
    return pointwise_(_raising(input, exponent), input, exponent)


@public
def square(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`input ** 2`. A new tensor.

    >>> square(tensor([2, -3]))
    tensor([4, 9])
    """
    return pow(input, 2, out=out)


@public
def square_(input: Tensor) -> Tensor:
    """`square`, in place.

    >>> tensor([2, -3]).square_()
    tensor([4, 9])
    """
    return pow_(input, 2)


class SqrtBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.sqrt(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return grad / (2 * result)


@public
def sqrt(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The square root of each element; nan below 0. A new tensor.

    >>> sqrt(tensor([9.0, -1.0]))
    tensor([3., nan])
    """
    return unary(SqrtBackward0(), input, out)


@public
def sqrt_(input: Tensor) -> Tensor:
    """`sqrt`, in place.

    >>> tensor([9.0, -1.0]).sqrt_()
    tensor([3., nan])
    """
    return pointwise_(SqrtBackward0(), input)


class RsqrtBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return 1 / xp.sqrt(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return -0.5 * grad * result**3


@public
def rsqrt(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`1 / sqrt(input)`. A new tensor.

    >>> rsqrt(tensor([4.0, 16.0]))
    tensor([0.5000, 0.2500])
    """
    return unary(RsqrtBackward0(), input, out)


@public
def rsqrt_(input: Tensor) -> Tensor:
    """`rsqrt`, in place.

    >>> tensor([4.0, 16.0]).rsqrt_()
    tensor([0.5000, 0.2500])
    """
    return pointwise_(RsqrtBackward0(), input)


class ExpBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        # In float32 it would miss a digit that exp(12) shows.
        return xp.exp(input, dtype="float64").astype(input.dtype)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return grad * result


@public
def exp(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """e to the power of each element. A new tensor.

    >>> exp(tensor([0.0, 1.0]))
    tensor([1.0000, 2.7183])
    """
    return unary(ExpBackward0(), input, out)


@public
def exp_(input: Tensor) -> Tensor:
    """`exp`, in place.

    >>> tensor([0.0, 1.0]).exp_()
    tensor([1.0000, 2.7183])
    """
    return pointwise_(ExpBackward0(), input)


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
    return unary(Expm1Backward0(), input, out)


@public
def expm1_(input: Tensor) -> Tensor:
    """`expm1`, in place.

    >>> tensor([1e-9]).expm1_()
    tensor([1.0000e-09])
    """
    return pointwise_(Expm1Backward0(), input)


class Exp2Backward0(Pointwise):
    always_float = True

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
    return unary(LogBackward0(), input, out)


@public
def log_(input: Tensor) -> Tensor:
    """`log`, in place.

    >>> tensor([1.0, 0.0, -1.0]).log_()
    tensor([0., -inf, nan])
    """
    return pointwise_(LogBackward0(), input)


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
    return unary(Log2Backward0(), input, out)


@public
def log2_(input: Tensor) -> Tensor:
    """`log2`, in place.

    >>> tensor([1.0, 8.0]).log2_()
    tensor([0., 3.])
    """
    return pointwise_(Log2Backward0(), input)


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
    return unary(Log10Backward0(), input, out)


@public
def log10_(input: Tensor) -> Tensor:
    """`log10`, in place.

    >>> tensor([1.0, 100.0]).log10_()
    tensor([0., 2.])
    """
    return pointwise_(Log10Backward0(), input)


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
    return unary(Log1PBackward0(), input, out)


@public
def log1p_(input: Tensor) -> Tensor:
    """`log1p`, in place.

    >>> tensor([1e-9]).log1p_()
    tensor([1.0000e-09])
    """
    return pointwise_(Log1PBackward0(), input)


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
