"""Quotients and remainders."""

from __future__ import annotations

from ...boundary import public
from ...core.dtypes import Kind
from ...core.in_place import apply_
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Operand
from .. import checks
from ..out import apply_into

__all__ = ["div", "divide", "floor_divide", "fmod", "reciprocal", "reciprocal_", "remainder", "true_divide"]


class DivBackward0(Pointwise):
    ufunc = "divide"
    always_float = exact_numbers = True

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input / other

    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad / other

    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return -grad * (input / other / other)


def _check_divisor(xp: Namespace, input: Array, other: Array) -> None:
    if input.dtype.kind != "f" and input.size and not xp.read(xp.all_nonzero(other), "check"):
        raise RuntimeError("ZeroDivisionError\nIntegers have no inf or nan to give. Divide with / to get floats.")


class DivBackward2(Pointwise):
    """Division rounded to an integer: a staircase, whose derivative is 0."""

    rounding_mode: str
    kinds = (Kind.INTEGER, Kind.FLOAT)
    exact_numbers = True

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        _check_divisor(xp, input, other)
        if self.rounding_mode == "floor":
            return xp.floor_divide(input, other)
        return xp.trunc(input / other) if input.dtype.kind == "f" else (input - xp.fmod(input, other)) // other

    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)

    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)


def _dividing(rounding_mode: str | None) -> Pointwise:
    if rounding_mode is None:
        return DivBackward0()
    if rounding_mode not in ("trunc", "floor"):
        raise RuntimeError(
            f"div expected rounding_mode to be one of None, 'trunc', or 'floor' but found {rounding_mode!r}"
        )
    return DivBackward2(rounding_mode)


@public
def div(input: Operand, other: Operand, *, rounding_mode: str | None = None, out: Tensor | None = None) -> Tensor:
    """`input / other`, a float even for integers, unless `rounding_mode` is "floor" or "trunc". A new tensor.

    >>> div(tensor([7, -7]), 2), div(tensor([7, -7]), 2, rounding_mode="trunc")
    (tensor([ 3.5000, -3.5000]), tensor([ 3, -3]))
    """
    return apply_into(out, _dividing(rounding_mode), input, other)


@public
def div_(input: Tensor, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    """`div`, in place.

    >>> tensor([7.0, 1.0]).div_(2)
    tensor([3.5000, 0.5000])
    """
    return apply_(_dividing(rounding_mode), input, other)


divide, divide_ = div, div_


@public
def true_divide(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input / other`, never rounded. A new tensor.

    >>> true_divide(tensor([7.0, 1.0]), 2)
    tensor([3.5000, 0.5000])
    """
    return apply_into(out, DivBackward0(), input, other)


@public
def true_divide_(input: Tensor, other: Operand) -> Tensor:
    """`true_divide`, in place.

    >>> tensor([7.0, 1.0]).true_divide_(2)
    tensor([3.5000, 0.5000])
    """
    return apply_(DivBackward0(), input, other)


class ReciprocalBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return 1 / input

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return -grad * (result * result)


@public
def reciprocal(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`1 / input`. A new tensor.

    >>> reciprocal(tensor([4.0, 0.0]))
    tensor([0.2500,    inf])
    """
    return apply_into(out, ReciprocalBackward0(), input)


@public
def reciprocal_(input: Tensor) -> Tensor:
    """`reciprocal`, in place.

    >>> tensor([4.0, 0.0]).reciprocal_()
    tensor([0.2500,    inf])
    """
    return apply_(ReciprocalBackward0(), input)


class FloorDivide(Pointwise):
    """PyTorch gives `//` no derivative."""

    node_name = "NotImplemented"
    kinds = (Kind.INTEGER, Kind.FLOAT)
    exact_numbers = True

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        _check_divisor(xp, input, other)
        return xp.floor_divide(input, other)

    def grad_input(self, grad: Tensor) -> Tensor:
        raise RuntimeError(
            "derivative for aten::floor_divide is not implemented\n"
            "For a gradient of 0, use div(a, b, rounding_mode='floor')."
        )

    grad_other = grad_input


@public
def floor_divide(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input // other`, rounded down as in Python. A new tensor.

    >>> floor_divide(tensor([7, -7]), 2)
    tensor([ 3, -4])
    """
    return apply_into(out, FloorDivide(), input, other)


@public
def floor_divide_(input: Tensor, other: Operand) -> Tensor:
    """`floor_divide`, in place.

    >>> tensor([7, -7]).floor_divide_(2)
    tensor([ 3, -4])
    """
    return apply_(FloorDivide(), input, other)


class RemainderBackward0(Pointwise):
    kinds = (Kind.INTEGER, Kind.FLOAT)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        _check_divisor(xp, input, other)
        return xp.remainder(input, other)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad


class RemainderBackward1(RemainderBackward0):
    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return -grad * div(input, other, rounding_mode="floor")


class NumberRemainder(RemainderBackward0):
    """A number modulo a tensor, which also has no derivative in PyTorch."""

    node_name = "NotImplemented"

    def grad_other(self, grad: Tensor) -> Tensor:
        raise RuntimeError("derivative for aten::remainder is not implemented\nMake the number a tensor.")


def _taking_remainder(input: Operand, other: Operand) -> Pointwise:
    if not isinstance(other, Tensor):
        checks.tensor(input)
        return RemainderBackward0()
    return RemainderBackward1() if isinstance(input, Tensor) else NumberRemainder()


@public
def remainder(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input % other`, with the sign of `other` as in Python. A new tensor.

    >>> remainder(tensor([7, -7]), 3)
    tensor([1, 2])
    """
    return apply_into(out, _taking_remainder(input, other), input, other)


@public
def remainder_(input: Tensor, other: Operand) -> Tensor:
    """`remainder`, in place.

    >>> tensor([7, -7]).remainder_(3)
    tensor([1, 2])
    """
    return apply_(_taking_remainder(input, other), input, other)


class FmodBackward0(Pointwise):
    kinds = (Kind.INTEGER, Kind.FLOAT)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        _check_divisor(xp, input, other)
        return xp.fmod(input, other)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad


class FmodBackward1(FmodBackward0):
    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return -grad * div(input, other, rounding_mode="trunc")


def _taking_fmod(other: Operand) -> Pointwise:
    return FmodBackward1() if isinstance(other, Tensor) else FmodBackward0()


@public
def fmod(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """The remainder with the sign of `input`, as in C. A new tensor.

    >>> fmod(tensor([7, -7]), 3)
    tensor([ 1, -1])
    """
    return apply_into(out, _taking_fmod(other), checks.tensor(input), other)


@public
def fmod_(input: Tensor, other: Operand) -> Tensor:
    """`fmod`, in place.

    >>> tensor([7, -7]).fmod_(3)
    tensor([ 1, -1])
    """
    return apply_(_taking_fmod(other), input, other)
