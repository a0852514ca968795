"""Operations that choose, element by element, between two or three values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, overload

from ... import promotion, type_info
from ...boundary import public
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.pointwise import common_dtype
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Array, Namespace, Operand
from .. import checks
from ..unported.elementwise import Pointwise, as_operand, pointwise, pointwise_
from ..unported.shortcuts import binary, unary

__all__ = [
    "clamp",
    "clamp_",
    "clamp_max",
    "clamp_min",
    "clip",
    "clip_",
    "maximum",
    "minimum",
    "nan_to_num",
    "nan_to_num_",
    "where",
]


class WhereBackward0(Pointwise):
    """The branch that was not chosen gets a gradient of 0, which is not the same as being skipped."""

    def dtype_for(self, operands: Sequence[Operand]) -> dtypes.dtype:
        return common_dtype(operands[1:])

    def forward(self, xp: Namespace, condition: Array, input: Array, other: Array) -> Array:
        return xp.where(condition, input, other)

    def grad_input(self, grad: Tensor, condition: Tensor) -> Tensor:
        return grad.where(condition, 0)

    def grad_other(self, grad: Tensor, condition: Tensor) -> Tensor:
        return where(condition, 0, grad)


@overload
def where(condition: Tensor) -> tuple[Tensor, ...]: ...
@overload
def where(condition: Tensor, input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor: ...
@public
def where(
    condition: Tensor, input: Operand | None = None, other: Operand | None = None, *, out: Tensor | None = None
) -> Any:
    """`input` where the condition holds and `other` elsewhere. Given only a condition, its indices. New tensors.

    >>> x = tensor([-1.0, 2.0])
    >>> where(x > 0, x, 0), where(x > 0)
    (tensor([0., 2.]), (tensor([1]),))
    """
    if input is None and other is None and out is None:
        return checks.tensor(condition).nonzero(as_tuple=True)
    if input is None or other is None:
        raise TypeError("where() takes a condition alone, or a condition and two values to choose between")
    if condition.dtype is dtypes.uint8:
        warn("where received a uint8 condition tensor. This is deprecated; use a bool one.")
    elif condition.dtype is not dtypes.bool_:
        raise RuntimeError(
            "where expected condition to be a boolean tensor, "
            f"but got a tensor with dtype {condition.dtype._old_name}\n"
            "Make the condition with a comparison, such as x > 0."
        )
    for each in (input, other):
        if not isinstance(each, Tensor):
            type_info.fitted(as_operand(each), promotion.common_dtype((input, other)))
    return pointwise(WhereBackward0(), condition, input, other, out=out)


@public
def where_else(self: Tensor, condition: Tensor, other: Operand) -> Tensor:
    """This tensor where the condition holds, and `other` elsewhere. A new tensor.

    >>> tensor([1, 2]).where(tensor([True, False]), 0)
    tensor([1, 0])
    """
    return where(condition, self, other)


class MaximumBackward0(Pointwise):
    """In a tie, each side gets half of the gradient."""

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.maximum(input, other)

    def grad_input(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return where(input == other, grad / 2, grad).masked_fill(input < other, 0)

    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return where(input == other, grad / 2, grad).masked_fill(input > other, 0)


@public
def maximum(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The larger of each pair of elements. A new tensor.

    >>> maximum(tensor([1, 5]), tensor([3, 3]))
    tensor([3, 5])
    """
    return binary(MaximumBackward0(), checks.tensor(input), checks.tensor(other), out)


class MinimumBackward0(Pointwise):
    """In a tie, each side gets half of the gradient."""

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.minimum(input, other)

    def grad_input(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return where(input == other, grad / 2, grad).masked_fill(input > other, 0)

    def grad_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return where(input == other, grad / 2, grad).masked_fill(input < other, 0)


@public
def minimum(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The smaller of each pair of elements. A new tensor.

    >>> minimum(tensor([1, 5]), tensor([3, 3]))
    tensor([1, 3])
    """
    return binary(MinimumBackward0(), checks.tensor(input), checks.tensor(other), out)


class ClampBackward1(Pointwise):
    """Bounds that are numbers. An element exactly on a bound keeps its gradient."""

    numbers_are_arrays = False

    def forward(self, xp: Namespace, input: Array, min: Array, max: Array) -> Array:
        return xp.minimum(xp.maximum(input, min), max)

    def grad_input(self, grad: Tensor, input: Tensor, min: Tensor, max: Tensor) -> Tensor:
        return grad.where((input >= min) & (input <= max), 0)


class ClampBackward0(ClampBackward1):
    """Bounds that are tensors."""

    def grad_min(self, grad: Tensor, input: Tensor, min: Tensor, max: Tensor) -> Tensor:
        return grad.where((input < min) & (min < max), 0)

    def grad_max(self, grad: Tensor, input: Tensor, min: Tensor, max: Tensor) -> Tensor:
        return grad.where((input > max) | (max < min), 0)


def _clamping(input: Tensor, min: Operand | None, max: Operand | None) -> tuple[Pointwise, Tensor, Operand, Operand]:
    """The node and its operands. A missing bound becomes one that nothing can exceed."""
    bounds = [as_operand(each) for each in (min, max) if each is not None]
    if not bounds:
        raise RuntimeError("torch.clamp: At least one of 'min' or 'max' must not be None")
    dtype = promotion.common_dtype([checks.tensor(input), *bounds])
    lowest, highest = (-math.inf, math.inf) if dtype.is_floating_point else (False, True)
    if dtype._kind is Kind.INTEGER:
        lowest, highest = type_info.iinfo(dtype).min, type_info.iinfo(dtype).max
    numbers = [type_info.fitted(each, dtype) for each in bounds if not isinstance(each, Tensor)]
    node = ClampBackward1() if len(numbers) == len(bounds) else ClampBackward0()
    return node, input, lowest if min is None else min, highest if max is None else max


@public
def clamp(
    input: Tensor, min: Operand | None = None, max: Operand | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Raise what is below `min`, and lower what is above `max`. A new tensor.

    >>> clamp(tensor([-2, 1, 7]), 0, 5)
    tensor([0, 1, 5])
    """
    return pointwise(*_clamping(input, min, max), out=out)


@public
def clamp_(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """`clamp`, in place.

    >>> tensor([-2, 1, 7]).clamp_(min=0)
    tensor([0, 1, 7])
    """
    return pointwise_(*_clamping(input, min, max))


@public
def clamp_min(input: Tensor, min: Operand) -> Tensor:
    """`clamp` with only a lower bound. A new tensor.

    >>> clamp_min(tensor([-1, 2]), 0)
    tensor([0, 2])
    """
    return input.clamp(min=min)


@public
def clamp_max(input: Tensor, max: Operand) -> Tensor:
    """`clamp` with only an upper bound. A new tensor.

    >>> clamp_max(tensor([-1, 2]), 0)
    tensor([-1,  0])
    """
    return input.clamp(max=max)


clip, clip_ = clamp, clamp_


class NanToNumBackward0(Pointwise):
    replacements: tuple[float, float, float]

    def forward(self, xp: Namespace, input: Array) -> Array:
        nan, posinf, neginf = self.replacements
        return xp.nan_to_num(input, nan=nan, posinf=posinf, neginf=neginf)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input.isfinite()


def _replacing(input: Tensor, nan: float | None, posinf: float | None, neginf: float | None) -> Pointwise:
    largest = type_info.finfo(dtypes.floating(input.dtype)).max
    pairs = (nan, 0.0), (posinf, largest), (neginf, -largest)
    nan, posinf, neginf = (default if given is None else checks.number(given) for given, default in pairs)
    return NanToNumBackward0((nan, posinf, neginf))


@public
def nan_to_num(
    input: Tensor,
    nan: float | None = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Replace nan with 0, and each infinity with the dtype's limit, or with the values given. A new tensor.

    >>> nan_to_num(tensor([nan, inf, 1.0]), posinf=99)
    tensor([ 0., 99.,  1.])
    """
    return unary(_replacing(input, nan, posinf, neginf), input, out)


@public
def nan_to_num_(
    input: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """`nan_to_num`, in place.

    >>> tensor([nan, 1.0]).nan_to_num_()
    tensor([0., 1.])
    """
    return pointwise_(_replacing(input, nan, posinf, neginf), input)
