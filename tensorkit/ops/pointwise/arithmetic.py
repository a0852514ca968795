"""Adding, subtracting and multiplying."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from ...boundary import may_come_second, public
from ...core import dtypes
from ...core.basic_ops import AddBackward0, MulBackward0
from ...core.dtypes import Kind
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.pointwise import Pointwise, common_dtype
from ...core.tensor import Tensor
from ...data_types.type_info import fitted
from ...hints import Array, Cast, Namespace, Number, Operand
from .. import checks
from ..out import apply_into

__all__ = ["add", "addcdiv", "addcmul", "lerp", "mul", "multiply", "neg", "neg_", "negative", "sub", "subtract"]


def _check_can_subtract(operands: Sequence[Metadata]) -> None:
    if any(each.dtype is dtypes.bool_ for each in operands):
        raise RuntimeError(
            "Subtraction, the `-` operator, with a bool tensor is not supported.\n"
            "To invert a mask use ~mask. To count with it, convert it first: mask.long()."
        )


class SubBackward0(Pointwise):
    ufunc = "subtract"

    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
        _check_can_subtract(operands)
        return super().dtype_for(operands)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input - other

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_other(self, grad: Tensor) -> Tensor:
        return -grad


class RsubBackward1(Pointwise):
    """A number minus a tensor."""

    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
        _check_can_subtract(operands)
        return super().dtype_for(operands)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return other - input

    def grad_input(self, grad: Tensor) -> Tensor:
        return -grad


class RsubBackward0(RsubBackward1):
    """The same for two tensors. Python asks for it when the right one is of a subclass."""

    def grad_other(self, grad: Tensor) -> Tensor:
        return grad


def subtract_from(input: Tensor, other: Operand) -> Tensor:
    return apply(RsubBackward0() if isinstance(other, Tensor) else RsubBackward1(), input, other)


class Scaled(Pointwise):
    """Its last input is a factor, which has to fit the dtype."""

    rounds_factor: ClassVar[bool] = False  # Or else beside 16-bit floats it only has to fit float32.

    def prepare(self) -> None:
        super().prepare()
        self.is_predictable = True

    def cast_for(self, position: int) -> Cast | None:
        if position < len(self.operands):
            return super().cast_for(position)
        dtype = self.compute_dtype()
        dtype = dtypes.float32 if dtype._is_half and not self.rounds_factor else dtype
        return lambda factor: fitted(factor, dtype)


class ScaledAdd(Scaled):
    """`input + alpha * other`. PyTorch shows it under the name of a plain sum or difference."""

    node_name = "AddBackward0"
    scalars, rounds_factor = ("alpha",), True

    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
        dtype, alpha = super().dtype_for(operands), self.inputs[-1]
        if alpha.dtype.is_floating_point and not dtype.is_floating_point:
            raise RuntimeError("For integral input tensors, argument alpha must not be a floating point number.")
        if alpha.dtype is dtypes.bool_ and dtype is not dtypes.bool_:
            raise RuntimeError("Boolean alpha only supported for Boolean results.")
        return dtype

    def forward(self, xp: Namespace, input: Array, other: Array, alpha: Number) -> Array:
        return input + xp.scalar(input.dtype, alpha) * other

    def forward_(self, xp: Namespace, input: Array, other: Array, alpha: Number) -> None:
        input += xp.scalar(input.dtype, alpha) * other

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_other(self, grad: Tensor, alpha: Number) -> Tensor:
        return grad * alpha


class ScaledSub(ScaledAdd):
    """It is given `-alpha`."""

    node_name = "SubBackward0"

    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
        _check_can_subtract(operands)
        return super().dtype_for(operands)


@public
@may_come_second("alpha")
def add(input: Operand, other: Operand, *, alpha: Number = 1, out: Tensor | None = None) -> Tensor:
    """`input + alpha * other`, with broadcasting. A new tensor.

    >>> add(tensor([[10], [20]]), tensor([1, 2, 3]))
    tensor([[11, 12, 13],
            [21, 22, 23]])
    """
    if type(alpha) is int and alpha == 1:
        return apply(AddBackward0(), input, other) if out is None else apply_into(out, AddBackward0(), input, other)
    return apply_into(out, ScaledAdd(), input, other, checks.number(alpha))


@public
@may_come_second("alpha")
def add_(input: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
    """`add`, in place.

    >>> tensor([1, 2]).add_(10)
    tensor([11, 12])
    """
    if type(alpha) is int and alpha == 1:
        return apply_(AddBackward0(), input, other)
    return apply_(ScaledAdd(), input, other, checks.number(alpha))


@public
@may_come_second("alpha")
def sub(input: Operand, other: Operand, *, alpha: Number = 1, out: Tensor | None = None) -> Tensor:
    """`input - alpha * other`, with broadcasting. A new tensor.

    >>> sub(3.14, tensor(3))
    tensor(0.1400)
    """
    if type(alpha) is int and alpha == 1:
        return apply(SubBackward0(), input, other) if out is None else apply_into(out, SubBackward0(), input, other)
    return apply_into(out, ScaledSub(), input, other, -checks.number(alpha))


@public
@may_come_second("alpha")
def sub_(input: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
    """`sub`, in place.

    >>> tensor([1.0, 2.0]).sub_(tensor([4.0, 8.0]), alpha=0.1)
    tensor([0.6000, 1.2000])
    """
    if type(alpha) is int and alpha == 1:
        return apply_(SubBackward0(), input, other)
    return apply_(ScaledSub(), input, other, -checks.number(alpha))


@public
def mul(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input * other`, element by element, with broadcasting. A new tensor.

    >>> mul(tensor([1, 2]), tensor([10, 100]))
    tensor([ 10, 200])
    """
    return apply(MulBackward0(), input, other) if out is None else apply_into(out, MulBackward0(), input, other)


@public
def mul_(input: Tensor, other: Operand) -> Tensor:
    """`mul`, in place.

    >>> tensor([1, 2]).mul_(tensor([10, 100]))
    tensor([ 10, 200])
    """
    return apply_(MulBackward0(), input, other)


class NegBackward0(Pointwise):
    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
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
    return apply(NegBackward0(), input) if out is None else apply_into(out, NegBackward0(), input)


@public
def neg_(input: Tensor) -> Tensor:
    """`neg`, in place.

    >>> tensor([1, -2]).neg_()
    tensor([-1,  2])
    """
    return apply_(NegBackward0(), input)


subtract, subtract_, multiply, multiply_, negative, negative_ = sub, sub_, mul, mul_, neg, neg_


class AddcmulBackward0(Scaled):
    scalars = ("value",)
    kinds = (Kind.INTEGER, Kind.FLOAT)

    def forward(self, xp: Namespace, input: Array, tensor1: Array, tensor2: Array, value: Number) -> Array:
        return input + xp.scalar(input.dtype, value) * tensor1 * tensor2

    def forward_(self, xp: Namespace, input: Array, tensor1: Array, tensor2: Array, value: Number) -> None:
        input += xp.scalar(input.dtype, value) * tensor1 * tensor2

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_tensor1(self, grad: Tensor, tensor2: Tensor, value: Number) -> Tensor:
        return grad * (tensor2 * value)

    def grad_tensor2(self, grad: Tensor, tensor1: Tensor, value: Number) -> Tensor:
        return grad * (tensor1 * value)


@public
@may_come_second("value")
def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1, out: Tensor | None = None) -> Tensor:
    """`input + value * tensor1 * tensor2`. A new tensor.

    >>> addcmul(ones(2), tensor([1.0, 2.0]), tensor([3.0, 4.0]), value=10)
    tensor([31., 81.])
    """
    operands = checks.tensor(input), checks.tensor(tensor1), checks.tensor(tensor2)
    return apply_into(out, AddcmulBackward0(), *operands, checks.number(value))


@public
@may_come_second("value")
def addcmul_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
    """`addcmul`, in place.

    >>> ones(2).addcmul_(tensor([1.0, 2.0]), tensor([3.0, 4.0]))
    tensor([4., 9.])
    """
    return apply_(AddcmulBackward0(), input, checks.tensor(tensor1), checks.tensor(tensor2), checks.number(value))


class AddcdivBackward0(Scaled):
    scalars = ("value",)

    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
        if not common_dtype(operands[1:]).is_floating_point:
            raise RuntimeError("Integer division with addcdiv is no longer supported.\nConvert a tensor with .float().")
        return super().dtype_for(operands)

    def forward(self, xp: Namespace, input: Array, tensor1: Array, tensor2: Array, value: Number) -> Array:
        return input + value * tensor1 / tensor2

    def forward_(self, xp: Namespace, input: Array, tensor1: Array, tensor2: Array, value: Number) -> None:
        input += value * tensor1 / tensor2

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_tensor1(self, grad: Tensor, tensor2: Tensor, value: Number) -> Tensor:
        return grad * (value / tensor2)

    def grad_tensor2(self, grad: Tensor, tensor1: Tensor, tensor2: Tensor, value: Number) -> Tensor:
        return -grad * (value * tensor1 / (tensor2 * tensor2))


@public
@may_come_second("value")
def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1, out: Tensor | None = None) -> Tensor:
    """`input + value * tensor1 / tensor2`. A new tensor.

    >>> addcdiv(ones(2), tensor([1.0, 2.0]), tensor([4.0, 4.0]), value=10)
    tensor([3.5000, 6.0000])
    """
    operands = checks.tensor(input), checks.tensor(tensor1), checks.tensor(tensor2)
    return apply_into(out, AddcdivBackward0(), *operands, checks.number(value))


@public
@may_come_second("value")
def addcdiv_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
    """`addcdiv`, in place.

    >>> ones(2).addcdiv_(tensor([1.0, 2.0]), tensor([4.0, 4.0]))
    tensor([1.2500, 1.5000])
    """
    return apply_(AddcdivBackward0(), input, checks.tensor(tensor1), checks.tensor(tensor2), checks.number(value))


class Lerp(Pointwise):
    """It measures from the nearer end, which makes weights of 0 and 1 exact."""

    kinds = (Kind.FLOAT,)

    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
        input, end, weight = self.inputs
        if input.is_number or end.is_number:
            raise TypeError("expected a Tensor, not a number")
        checks.same_dtype(f"expected dtype {input.dtype} for `end` but got dtype {end.dtype}", input=input, end=end)
        if weight.ndim:
            phrase = f"expected dtype {input.dtype} for `weight` but got dtype {weight.dtype}"
            checks.same_dtype(phrase, input=input, weight=weight)
        return super().dtype_for(self.inputs)


class LerpBackward0(Lerp):
    scalars = ("weight",)

    def forward(self, xp: Namespace, input: Array, end: Array, weight: Number) -> Array:
        weight = input.dtype.type(weight)
        return input + weight * (end - input) if abs(weight) < 0.5 else end - (end - input) * (1 - weight)

    def grad_input(self, grad: Tensor, weight: Number) -> Tensor:
        return grad * (1 - weight)

    def grad_end(self, grad: Tensor, weight: Number) -> Tensor:
        return grad * weight


class LerpBackward1(Lerp):
    def forward(self, xp: Namespace, input: Array, end: Array, weight: Array) -> Array:
        return xp.where(abs(weight) < 0.5, input + weight * (end - input), end - (end - input) * (1 - weight))

    def grad_input(self, grad: Tensor, weight: Tensor) -> Tensor:
        return grad * (1 - weight)

    def grad_end(self, grad: Tensor, weight: Tensor) -> Tensor:
        return grad * weight

    def grad_weight(self, grad: Tensor, input: Tensor, end: Tensor) -> Tensor:
        return grad * (end - input)


@public
def lerp(input: Tensor, end: Tensor, weight: Operand, *, out: Tensor | None = None) -> Tensor:
    """The point that is `weight` of the way from `input` to `end`. A new tensor.

    >>> lerp(zeros(2), tensor([4.0, 8.0]), 0.25)
    tensor([1., 2.])
    """
    if isinstance(weight, Tensor):
        return apply_into(out, LerpBackward1(), input, end, weight)
    return apply_into(out, LerpBackward0(), input, end, checks.number(weight))


@public
def lerp_(input: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """`lerp`, in place.

    >>> zeros(2).lerp_(tensor([4.0, 8.0]), 0.25)
    tensor([1., 2.])
    """
    if isinstance(weight, Tensor):
        return apply_(LerpBackward1(), input, end, weight)
    return apply_(LerpBackward0(), input, end, checks.number(weight))
