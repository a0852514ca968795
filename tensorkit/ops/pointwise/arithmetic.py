"""Adding, subtracting and multiplying."""

from __future__ import annotations

from collections.abc import Sequence

from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import AddBackward0, MulBackward0
from ...core.dtypes import Kind
from ...core.pointwise import common_dtype
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Number, Operand
from .. import checks
from ..deprecated.signatures import may_come_second
from ..unported.elementwise import Pointwise, pointwise, pointwise_
from ..unported.shortcuts import binary, unary

__all__ = ["add", "addcdiv", "addcmul", "lerp", "mul", "multiply", "neg", "neg_", "negative", "sub", "subtract"]


class SubBackward0(Pointwise):
    ufunc = "subtract"

    def dtype_for(self, operands: Sequence[Operand]) -> dtypes.dtype:
        if any(each.dtype is dtypes.bool_ for each in operands):
            raise RuntimeError(
                "Subtraction, the `-` operator, with a bool tensor is not supported.\n"
                "To invert a mask use ~mask. To count with it, convert it first: mask.long()."
            )
        return super().dtype_for(operands)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input - other

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_other(self, grad: Tensor) -> Tensor:
        return -grad


class RsubBackward1(Pointwise):
    """A number minus a tensor."""

    def dtype_for(self, operands: Sequence[Operand]) -> dtypes.dtype:
        return SubBackward0().dtype_for(operands)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return other - input

    def grad_input(self, grad: Tensor) -> Tensor:
        return -grad


class ScaledAdd(Pointwise):
    """`input + alpha * other`. PyTorch shows it under the name of a plain sum or difference."""

    alpha: Number
    ufunc = ""

    def dtype_for(self, operands: Sequence[Operand]) -> dtypes.dtype:
        dtype = super().dtype_for(operands)
        if isinstance(self.alpha, float) and not dtype.is_floating_point:
            raise RuntimeError("For integral input tensors, argument alpha must not be a floating point number.")
        if isinstance(self.alpha, bool) and dtype is not dtypes.bool_:
            raise RuntimeError("Boolean alpha only supported for Boolean results.")
        return dtype

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input + xp.asarray(self.alpha).astype(input.dtype) * other

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_other(self, grad: Tensor) -> Tensor:
        return grad * self.alpha


class ScaledSub(ScaledAdd):
    def dtype_for(self, operands: Sequence[Operand]) -> dtypes.dtype:
        SubBackward0().dtype_for(operands)
        return super().dtype_for(operands)


ScaledAdd.node_class.__name__, ScaledSub.node_class.__name__ = "AddBackward0", "SubBackward0"


def _adding(alpha: Number) -> Pointwise:
    return AddBackward0() if alpha == 1 and type(alpha) is int else ScaledAdd(checks.number(alpha))


def _subtracting(alpha: Number) -> Pointwise:
    return SubBackward0() if alpha == 1 and type(alpha) is int else ScaledSub(-checks.number(alpha))


@public
@may_come_second("alpha")
def add(input: Operand, other: Operand, *, alpha: Number = 1, out: Tensor | None = None) -> Tensor:
    """`input + alpha * other`, with broadcasting. A new tensor.

    >>> add(tensor([[10], [20]]), tensor([1, 2, 3]))
    tensor([[11, 12, 13],
            [21, 22, 23]])
    """
    return binary(_adding(alpha), input, other, out)


@public
@may_come_second("alpha")
def add_(input: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
    """`add`, in place.

    >>> tensor([1, 2]).add_(10)
    tensor([11, 12])
    """
    return pointwise_(_adding(alpha), input, other)


@public
@may_come_second("alpha")
def sub(input: Operand, other: Operand, *, alpha: Number = 1, out: Tensor | None = None) -> Tensor:
    """`input - alpha * other`, with broadcasting. A new tensor.

    >>> sub(3.14, tensor(3))
    tensor(0.1400)
    """
    return binary(_subtracting(alpha), input, other, out)


@public
@may_come_second("alpha")
def sub_(input: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
    """`sub`, in place.

    >>> tensor([1.0, 2.0]).sub_(tensor([4.0, 8.0]), alpha=0.1)
    tensor([0.6000, 1.2000])
    """
    return pointwise_(_subtracting(alpha), input, other)


@public
def mul(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input * other`, element by element, with broadcasting. A new tensor.

    >>> mul(tensor([1, 2]), tensor([10, 100]))
    tensor([ 10, 200])
    """
    return binary(MulBackward0(), input, other, out)


@public
def mul_(input: Tensor, other: Operand) -> Tensor:
    """`mul`, in place.

    >>> tensor([1, 2]).mul_(tensor([10, 100]))
    tensor([ 10, 200])
    """
    return pointwise_(MulBackward0(), input, other)


class NegBackward0(Pointwise):
    def dtype_for(self, operands: Sequence[Operand]) -> dtypes.dtype:
        if (dtype := super().dtype_for(operands)) is dtypes.bool_:
            raise RuntimeError(
                "Negation, the `-` operator, on a bool tensor is not supported.\nTo invert a mask use ~mask."
            )
        return dtype

    def forward(self, xp: Namespace, input: Array) -> Array:
        return -input

    def grad_input(self, grad: Tensor) -> Tensor:
        return -grad


@public
def neg(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`-input`. A new tensor.

    >>> neg(tensor([1, -2]))
    tensor([-1,  2])
    """
    return unary(NegBackward0(), input, out)


@public
def neg_(input: Tensor) -> Tensor:
    """`neg`, in place.

    >>> tensor([1, -2]).neg_()
    tensor([-1,  2])
    """
    return pointwise_(NegBackward0(), input)


subtract, subtract_, multiply, multiply_, negative, negative_ = sub, sub_, mul, mul_, neg, neg_


class AddcmulBackward0(Pointwise):
    value: Number
    kinds = (Kind.INTEGER, Kind.FLOAT)

    def forward(self, xp: Namespace, input: Array, tensor1: Array, tensor2: Array) -> Array:
        return input + xp.asarray(self.value).astype(input.dtype) * tensor1 * tensor2

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_tensor1(self, grad: Tensor, tensor2: Tensor) -> Tensor:
        return grad * (tensor2 * self.value)

    def grad_tensor2(self, grad: Tensor, tensor1: Tensor) -> Tensor:
        return grad * (tensor1 * self.value)


@public
@may_come_second("value")
def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1, out: Tensor | None = None) -> Tensor:
    """`input + value * tensor1 * tensor2`. A new tensor.

    >>> addcmul(ones(2), tensor([1.0, 2.0]), tensor([3.0, 4.0]), value=10)
    tensor([31., 81.])
    """
    return pointwise(AddcmulBackward0(checks.number(value)), *map(checks.tensor, (input, tensor1, tensor2)), out=out)


@public
@may_come_second("value")
def addcmul_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
    """`addcmul`, in place.

    >>> ones(2).addcmul_(tensor([1.0, 2.0]), tensor([3.0, 4.0]))
    tensor([4., 9.])
    """
    return pointwise_(AddcmulBackward0(checks.number(value)), input, *map(checks.tensor, (tensor1, tensor2)))


class AddcdivBackward0(Pointwise):
    value: Number

    def dtype_for(self, operands: Sequence[Operand]) -> dtypes.dtype:
        if not common_dtype(operands[1:]).is_floating_point:
            raise RuntimeError("Integer division with addcdiv is no longer supported.\nConvert a tensor with .float().")
        return super().dtype_for(operands)

    def forward(self, xp: Namespace, input: Array, tensor1: Array, tensor2: Array) -> Array:
        return input + self.value * tensor1 / tensor2

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_tensor1(self, grad: Tensor, tensor2: Tensor) -> Tensor:
        return grad * (self.value / tensor2)

    def grad_tensor2(self, grad: Tensor, tensor1: Tensor, tensor2: Tensor) -> Tensor:
        return -grad * (self.value * tensor1 / (tensor2 * tensor2))


@public
@may_come_second("value")
def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1, out: Tensor | None = None) -> Tensor:
    """`input + value * tensor1 / tensor2`. A new tensor.

    >>> addcdiv(ones(2), tensor([1.0, 2.0]), tensor([4.0, 4.0]), value=10)
    tensor([3.5000, 6.0000])
    """
    return pointwise(AddcdivBackward0(checks.number(value)), *map(checks.tensor, (input, tensor1, tensor2)), out=out)


@public
@may_come_second("value")
def addcdiv_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
    """`addcdiv`, in place.

    >>> ones(2).addcdiv_(tensor([1.0, 2.0]), tensor([4.0, 4.0]))
    tensor([1.2500, 1.5000])
    """
    return pointwise_(AddcdivBackward0(checks.number(value)), input, *map(checks.tensor, (tensor1, tensor2)))


def _between(xp: Namespace, start: Array, end: Array, weight: Array) -> Array:
    # Measuring from the nearer end makes weights of 0 and 1 exact.
    return xp.where(abs(weight) < 0.5, start + weight * (end - start), end - (end - start) * (1 - weight))


class LerpBackward0(Pointwise):
    weight: Number
    kinds = (Kind.FLOAT,)

    def forward(self, xp: Namespace, input: Array, end: Array, weight: Array) -> Array:
        return _between(xp, input, end, weight)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad * (1 - self.weight)

    def grad_end(self, grad: Tensor) -> Tensor:
        return grad * self.weight


class LerpBackward1(Pointwise):
    kinds = (Kind.FLOAT,)

    def forward(self, xp: Namespace, input: Array, end: Array, weight: Array) -> Array:
        return _between(xp, input, end, weight)

    def grad_input(self, grad: Tensor, weight: Tensor) -> Tensor:
        return grad * (1 - weight)

    def grad_end(self, grad: Tensor, weight: Tensor) -> Tensor:
        return grad * weight

    def grad_weight(self, grad: Tensor, input: Tensor, end: Tensor) -> Tensor:
        return grad * (end - input)


def _interpolating(input: Tensor, end: Tensor, weight: Operand) -> Pointwise:
    checks.same_dtype(f"expected dtype {input.dtype} for `end` but got dtype {end.dtype}", input=input, end=end)
    if not isinstance(weight, Tensor):
        return LerpBackward0(checks.number(weight))
    if weight.ndim:
        checks.same_dtype(
            f"expected dtype {input.dtype} for `weight` but got dtype {weight.dtype}", input=input, weight=weight
        )
    return LerpBackward1()


@public
def lerp(input: Tensor, end: Tensor, weight: Operand, *, out: Tensor | None = None) -> Tensor:
    """The point that is `weight` of the way from `input` to `end`. A new tensor.

    >>> lerp(zeros(2), tensor([4.0, 8.0]), 0.25)
    tensor([1., 2.])
    """
    return pointwise(_interpolating(input, end, weight), input, end, weight, out=out)


@public
def lerp_(input: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """`lerp`, in place.

    >>> zeros(2).lerp_(tensor([4.0, 8.0]), 0.25)
    tensor([1., 2.])
    """
    return pointwise_(_interpolating(input, end, weight), input, end, weight)
