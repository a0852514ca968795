"""Comparing elements, and asking what they are."""

from __future__ import annotations

from ...boundary import public
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...devices.transfers import value_of
from ...hints import Array, Namespace, Operand
from .. import checks
from ..out import apply_into

__all__ = [
    "allclose",
    "eq",
    "equal",
    "ge",
    "greater",
    "greater_equal",
    "gt",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "le",
    "less",
    "less_equal",
    "lt",
    "ne",
    "not_equal",
]


class Comparison(Pointwise):
    """Bools have no gradient, so a comparison is recorded only when it is written in place into floats."""

    input_names = ("input", "other")
    gives_bool = True

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)

    grad_other = grad_input


class EqBackward0(Comparison):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input == other


@public
def eq(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input == other` for each element, as bools. A new tensor.

    >>> eq(tensor([1, 2, 3]), 2)
    tensor([False,  True, False])
    """
    return apply_into(out, EqBackward0(), checks.tensor(input), other)


@public
def eq_(input: Tensor, other: Operand) -> Tensor:
    """`eq`, in place.

    >>> tensor([1, 2, 3]).eq_(2)
    tensor([0, 1, 0])
    """
    return apply_(EqBackward0(), input, other)


class NeBackward0(Comparison):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input != other


@public
def ne(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input != other` for each element, as bools. A new tensor.

    >>> ne(tensor([1, 2, 3]), 2)
    tensor([ True, False,  True])
    """
    return apply_into(out, NeBackward0(), checks.tensor(input), other)


@public
def ne_(input: Tensor, other: Operand) -> Tensor:
    """`ne`, in place.

    >>> tensor([1, 2, 3]).ne_(2)
    tensor([1, 0, 1])
    """
    return apply_(NeBackward0(), input, other)


class LtBackward0(Comparison):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input < other


@public
def lt(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input < other` for each element, as bools. A new tensor.

    >>> lt(tensor([1, 2, 3]), 2)
    tensor([ True, False, False])
    """
    return apply_into(out, LtBackward0(), checks.tensor(input), other)


@public
def lt_(input: Tensor, other: Operand) -> Tensor:
    """`lt`, in place.

    >>> tensor([1, 2, 3]).lt_(2)
    tensor([1, 0, 0])
    """
    return apply_(LtBackward0(), input, other)


class LeBackward0(Comparison):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input <= other


@public
def le(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input <= other` for each element, as bools. A new tensor.

    >>> le(tensor([1, 2, 3]), 2)
    tensor([ True,  True, False])
    """
    return apply_into(out, LeBackward0(), checks.tensor(input), other)


@public
def le_(input: Tensor, other: Operand) -> Tensor:
    """`le`, in place.

    >>> tensor([1, 2, 3]).le_(2)
    tensor([1, 1, 0])
    """
    return apply_(LeBackward0(), input, other)


class GtBackward0(Comparison):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input > other


@public
def gt(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input > other` for each element, as bools. A new tensor.

    >>> gt(tensor([1, 2, 3]), 2)
    tensor([False, False,  True])
    """
    return apply_into(out, GtBackward0(), checks.tensor(input), other)


@public
def gt_(input: Tensor, other: Operand) -> Tensor:
    """`gt`, in place.

    >>> tensor([1, 2, 3]).gt_(2)
    tensor([0, 0, 1])
    """
    return apply_(GtBackward0(), input, other)


class GeBackward0(Comparison):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input >= other


@public
def ge(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input >= other` for each element, as bools. A new tensor.

    >>> ge(tensor([1, 2, 3]), 2)
    tensor([False,  True,  True])
    """
    return apply_into(out, GeBackward0(), checks.tensor(input), other)


@public
def ge_(input: Tensor, other: Operand) -> Tensor:
    """`ge`, in place.

    >>> tensor([1, 2, 3]).ge_(2)
    tensor([0, 1, 1])
    """
    return apply_(GeBackward0(), input, other)


not_equal, less, less_equal, greater, greater_equal = ne, lt, le, gt, ge


class IsNan(Pointwise):
    gives_bool = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.isnan(input)


@public
def isnan(input: Tensor) -> Tensor:
    """Which elements are nan. Comparing cannot tell, as nan is unequal even to itself. A new tensor.

    >>> isnan(tensor([1.0, nan, inf]))
    tensor([False,  True, False])
    """
    return apply(IsNan(), input)


class IsInf(Pointwise):
    gives_bool = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.isinf(input)


@public
def isinf(input: Tensor) -> Tensor:
    """Which elements are inf or -inf. A new tensor.

    >>> isinf(tensor([1.0, nan, inf]))
    tensor([False, False,  True])
    """
    return apply(IsInf(), input)


class IsFinite(Pointwise):
    gives_bool = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.isfinite(input)


@public
def isfinite(input: Tensor) -> Tensor:
    """Which elements are neither infinite nor nan. A new tensor.

    >>> isfinite(tensor([1.0, nan, inf]))
    tensor([ True, False, False])
    """
    return apply(IsFinite(), input)


class IsClose(Pointwise):
    equal_nan: bool
    scalars = ("rtol", "atol")
    gives_bool = always_float = True

    def rule(self, *inputs: Metadata) -> Metadata:
        input, other = self.operands
        checks.same_dtype(f"{input.dtype._old_name} did not match {other.dtype._old_name}", input=input, other=other)
        return super().rule(*inputs)

    def forward(self, xp: Namespace, input: Array, other: Array, rtol: float, atol: float) -> Array:
        return xp.isclose(input, other, rtol, atol, self.equal_nan)


@public
def isclose(input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    """Where `|input - other| <= atol + rtol * |other|`. A new tensor.

    >>> isclose(tensor([1.0, 1.0]), tensor([1.000001, 1.1]))
    tensor([ True, False])
    """
    if rtol < 0 or atol < 0:
        raise RuntimeError(f"rtol and atol must be greater than or equal to zero, but got {rtol} and {atol}")
    operands = checks.tensor(input), checks.tensor(other)
    return apply(IsClose(bool(equal_nan)), *operands, checks.number(rtol), checks.number(atol))


@public
def allclose(input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere. The shapes are broadcast, not compared.

    >>> allclose(tensor([0.1]) * 3, tensor([0.3]))
    True
    """
    return bool(value_of(isclose(input, other, rtol, atol, equal_nan).all(), "compare"))


class Equal(Pointwise):
    """Compares and reduces in one step."""

    gives_bool = True

    def rule(self, *inputs: Metadata) -> Metadata:
        return super().rule(*inputs).new(())

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.all_nonzero(input == other)


@public
def equal(input: Tensor, other: Tensor) -> bool:
    """Whether two tensors have the same shape and the same values.

    >>> equal(tensor([1, 2]), tensor([1.0, 2.0])), equal(ones(2), ones(2, 1))
    (True, False)
    """
    if input._metadata.shape != other._metadata.shape:
        return False
    return bool(value_of(apply(Equal(), input, other), "compare"))
