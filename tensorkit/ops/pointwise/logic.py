"""And, or and not: on truth values (`logical_`), and on the bits of integers and masks (`bitwise_`)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ...boundary import public
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.graph import Gradients
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.pointwise import Pointwise, common_dtype
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Namespace, Operand
from .. import checks
from ..out import apply_into

__all__ = [
    "bitwise_and",
    "bitwise_left_shift",
    "bitwise_not",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
]


class Logical(Pointwise):
    """It is recorded only when it is written in place into floats, and then passes no gradient back."""

    gives_bool = True

    def prepare(self) -> None:
        self.differentiable = range(len(self.inputs))
        super().prepare()

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        return [None] * len(wanted)


class Bitwise(Pointwise):
    kinds = (Kind.BOOL, Kind.INTEGER)

    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
        dtype = common_dtype(operands)
        if dtype.is_floating_point:
            error = dtype_errors.not_implemented(self.ufunc, dtype)
            if self.ufunc == "bitwise_xor":
                raise type(error)(f"{error}\nIf you meant a power, that is x ** 2. In Python, ^ is exclusive or.")
            raise type(error)(f"{error}\nTo join comparisons, put each in parentheses: (x > 0) & (x < 5).")
        if dtype is dtypes.bool_ and self.ufunc.endswith("shift"):
            raise dtype_errors.not_implemented(self.ufunc, dtype)
        return dtype

    def forward(self, xp: Namespace, *operands: Array) -> Array:
        return getattr(xp, self.ufunc)(*operands)


class LogicalAnd(Logical):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.logical_and(input, other)


@public
def logical_and(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Where both elements are true, that is, not 0. A new tensor.

    >>> logical_and(tensor([True, True, False]), tensor([5, 0, 0]))
    tensor([ True, False, False])
    """
    return apply_into(out, LogicalAnd(), checks.tensor(input), checks.tensor(other))


@public
def logical_and_(input: Tensor, other: Tensor) -> Tensor:
    """`logical_and`, in place.

    >>> tensor([True, True, False]).logical_and_(tensor([5, 0, 0]))
    tensor([ True, False, False])
    """
    return apply_(LogicalAnd(), input, checks.tensor(other))


class LogicalOr(Logical):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.logical_or(input, other)


@public
def logical_or(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Where either element is true, that is, not 0. A new tensor.

    >>> logical_or(tensor([True, True, False]), tensor([5, 0, 0]))
    tensor([ True,  True, False])
    """
    return apply_into(out, LogicalOr(), checks.tensor(input), checks.tensor(other))


@public
def logical_or_(input: Tensor, other: Tensor) -> Tensor:
    """`logical_or`, in place.

    >>> tensor([True, True, False]).logical_or_(tensor([5, 0, 0]))
    tensor([ True,  True, False])
    """
    return apply_(LogicalOr(), input, checks.tensor(other))


class LogicalXor(Logical):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.logical_xor(input, other)


@public
def logical_xor(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Where exactly one element is true, that is, not 0. A new tensor.

    >>> logical_xor(tensor([True, True, False]), tensor([5, 0, 0]))
    tensor([False,  True, False])
    """
    return apply_into(out, LogicalXor(), checks.tensor(input), checks.tensor(other))


@public
def logical_xor_(input: Tensor, other: Tensor) -> Tensor:
    """`logical_xor`, in place.

    >>> tensor([True, True, False]).logical_xor_(tensor([5, 0, 0]))
    tensor([False,  True, False])
    """
    return apply_(LogicalXor(), input, checks.tensor(other))


class LogicalNot(Logical):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.logical_not(input)


@public
def logical_not(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Where an element is false, that is, 0. A new tensor.

    >>> logical_not(tensor([5, 0]))
    tensor([False,  True])
    """
    return apply_into(out, LogicalNot(), input)


@public
def logical_not_(input: Tensor) -> Tensor:
    """`logical_not`, in place.

    >>> tensor([5, 0]).logical_not_()
    tensor([0, 1])
    """
    return apply_(LogicalNot(), input)


class BitwiseAnd(Bitwise):
    ufunc = "bitwise_and"


@public
def bitwise_and(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input & other`. A new tensor.

    >>> bitwise_and(tensor([0b1100]), 0b1010)
    tensor([8])
    """
    return apply_into(out, BitwiseAnd(), input, other)


@public
def bitwise_and_(input: Tensor, other: Operand) -> Tensor:
    """`bitwise_and`, in place.

    >>> tensor([0b1100]).bitwise_and_(0b1010)
    tensor([8])
    """
    return apply_(BitwiseAnd(), input, other)


class BitwiseOr(Bitwise):
    ufunc = "bitwise_or"


@public
def bitwise_or(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input | other`. A new tensor.

    >>> bitwise_or(tensor([0b1100]), 0b1010)
    tensor([14])
    """
    return apply_into(out, BitwiseOr(), input, other)


@public
def bitwise_or_(input: Tensor, other: Operand) -> Tensor:
    """`bitwise_or`, in place.

    >>> tensor([0b1100]).bitwise_or_(0b1010)
    tensor([14])
    """
    return apply_(BitwiseOr(), input, other)


class BitwiseXor(Bitwise):
    ufunc = "bitwise_xor"


@public
def bitwise_xor(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input ^ other`. A new tensor.

    >>> bitwise_xor(tensor([0b1100]), 0b1010)
    tensor([6])
    """
    return apply_into(out, BitwiseXor(), input, other)


@public
def bitwise_xor_(input: Tensor, other: Operand) -> Tensor:
    """`bitwise_xor`, in place.

    >>> tensor([0b1100]).bitwise_xor_(0b1010)
    tensor([6])
    """
    return apply_(BitwiseXor(), input, other)


class LeftShift(Bitwise):
    ufunc = "left_shift"


@public
def bitwise_left_shift(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input << other`. A new tensor.

    >>> bitwise_left_shift(tensor([0b1100]), 1)
    tensor([24])
    """
    return apply_into(out, LeftShift(), input, other)


@public
def bitwise_left_shift_(input: Tensor, other: Operand) -> Tensor:
    """`bitwise_left_shift`, in place.

    >>> tensor([0b1100]).bitwise_left_shift_(1)
    tensor([24])
    """
    return apply_(LeftShift(), input, other)


class RightShift(Bitwise):
    ufunc = "right_shift"


@public
def bitwise_right_shift(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input >> other`. A new tensor.

    >>> bitwise_right_shift(tensor([0b1100]), 1)
    tensor([6])
    """
    return apply_into(out, RightShift(), input, other)


@public
def bitwise_right_shift_(input: Tensor, other: Operand) -> Tensor:
    """`bitwise_right_shift`, in place.

    >>> tensor([0b1100]).bitwise_right_shift_(1)
    tensor([6])
    """
    return apply_(RightShift(), input, other)


class BitwiseNot(Bitwise):
    ufunc = "invert"


@public
def bitwise_not(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`~input`, which inverts a mask. A new tensor.

    >>> bitwise_not(tensor([True, False]))
    tensor([False,  True])
    """
    return apply_into(out, BitwiseNot(), input)


@public
def bitwise_not_(input: Tensor) -> Tensor:
    """`bitwise_not`, in place.

    >>> tensor([True, False]).bitwise_not_()
    tensor([False,  True])
    """
    return apply_(BitwiseNot(), input)
