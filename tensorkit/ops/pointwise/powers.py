"""Powers and roots."""

from __future__ import annotations

import numbers

from ...boundary import public
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...data_types.type_info import fitted
from ...hints import Array, Cast, Namespace, Operand
from .. import checks
from ..out import apply_into

__all__ = ["pow", "rsqrt", "rsqrt_", "sqrt", "sqrt_", "square", "square_"]


class Power(Pointwise):
    def forward(self, xp: Namespace, input: Array, exponent: Array) -> Array:
        if input.dtype.kind != "i":
            return xp.power(input, exponent)
        # A negative power of an integer is a fraction, which rounds to 0 unless the base is 1 or -1.
        return xp.where((exponent < 0) & (abs(input) != 1), 0, input ** xp.where(exponent < 0, exponent % 2, exponent))


class PowBackward0(Power):
    """A tensor to the power of a number."""

    numbers_are_arrays = False

    def cast_for(self, position: int) -> Cast | None:
        """The exponent has to fit the dtype."""
        convert, dtype = super().cast_for(position), self.compute_dtype()
        if convert and self.inputs[position].is_number and (dtype._is_half or not dtype.is_floating_point):
            return lambda number: convert(fitted(number, dtype))
        return convert

    def forward(self, xp: Namespace, input: Array, exponent: Array) -> Array:
        if input.dtype.kind == "f":
            return xp.power_by_number(input, exponent)
        return input**exponent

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

    def rule(self, *inputs: Metadata) -> Metadata:
        return super().rule(*inputs).new()  # Unlike other element-wise results, PyTorch makes this one row-major.

    def grad_exponent(self, grad: Tensor, input: Tensor, exponent: Tensor, result: Tensor) -> Tensor:
        derivative = result * (grad.new_ones(()) * input).log()
        return grad * (derivative if input != 0 else derivative.where(exponent < 0, 0))


def _raising(input: Operand, exponent: Operand) -> Pointwise:
    if isinstance(exponent, Tensor):
        return PowBackward1() if isinstance(input, Tensor) else PowBackward2()
    is_float = checks.tensor(input)._metadata.dtype.is_floating_point
    if not is_float and isinstance(exponent, numbers.Integral) and exponent < 0:
        raise RuntimeError("Integers to negative integer powers are not allowed.\nConvert the tensor with .float().")
    return PowBackward0()


@public
def pow(input: Operand, exponent: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input ** exponent`. A new tensor.

    >>> pow(tensor([2, 3]), 2), pow(10, tensor([1.0, -1.0]))
    (tensor([4, 9]), tensor([10.0000,  0.1000]))
    """
    op = _raising(input, exponent)
    return apply(op, input, exponent) if out is None else apply_into(out, op, input, exponent)


@public
def pow_(input: Tensor, exponent: Operand) -> Tensor:
    """`pow`, in place.

    >>> tensor([2, 3]).pow_(3)
    tensor([ 8, 27])
    """
    return apply_(_raising(input, exponent), input, exponent)


@public
def square(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`input ** 2`. A new tensor.

    >>> square(tensor([2, -3]))
    tensor([4, 9])
    """
    return apply_into(out, PowBackward0(), checks.tensor(input), 2)


@public
def square_(input: Tensor) -> Tensor:
    """`square`, in place.

    >>> tensor([2, -3]).square_()
    tensor([4, 9])
    """
    return apply_(PowBackward0(), input, 2)


class SqrtBackward0(Pointwise):
    ufunc = "sqrt"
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
    return apply(SqrtBackward0(), input) if out is None else apply_into(out, SqrtBackward0(), input)


@public
def sqrt_(input: Tensor) -> Tensor:
    """`sqrt`, in place.

    >>> tensor([9.0, -1.0]).sqrt_()
    tensor([3., nan])
    """
    return apply_(SqrtBackward0(), input)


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
    return apply_into(out, RsqrtBackward0(), input)


@public
def rsqrt_(input: Tensor) -> Tensor:
    """`rsqrt`, in place.

    >>> tensor([4.0, 16.0]).rsqrt_()
    tensor([0.5000, 0.2500])
    """
    return apply_(RsqrtBackward0(), input)
