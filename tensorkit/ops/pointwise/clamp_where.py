"""Operations that choose, element by element, between two or three values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, overload

from ...boundary import public
from ...core import dtypes
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.pointwise import Pointwise, common_dtype
from ...core.tensor import Tensor
from ...data_types import promotion, type_info
from ...errors.lines import warn
from ...hints import Array, Cast, Namespace, Number, Operand
from .. import checks
from ..out import apply_into

__all__ = [
    "clamp",
    "clamp_",
    "clamp_max",
    "clamp_max_",
    "clamp_min",
    "clamp_min_",
    "clip",
    "clip_",
    "fmax",
    "fmin",
    "maximum",
    "minimum",
    "nan_to_num",
    "nan_to_num_",
    "where",
]


class WhereBackward0(Pointwise):
    """The branch that was not chosen gets a gradient of 0, which is not the same as being skipped."""

    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
        condition, *choices = operands
        if condition.dtype not in (dtypes.bool_, dtypes.uint8):
            raise RuntimeError(
                "where expected condition to be a boolean tensor, "
                f"but got a tensor with dtype {condition.dtype._old_name}\n"
                "Make the condition with a comparison, such as x > 0."
            )
        return common_dtype(choices)

    def cast_for(self, position: int) -> Cast | None:
        """The condition is not promoted. A number has to fit the dtype, where arithmetic would wrap it round."""
        convert, dtype = super().cast_for(position), self.result.dtype
        if position == 0 and self.inputs[0].backend is self.backend:
            return None
        if convert and self.inputs[position].is_number:
            return lambda number: convert(type_info.assigned(number, dtype))
        return convert

    def forward(self, xp: Namespace, condition: Array, input: Array, other: Array) -> Array:
        return xp.where(condition, input, other)

    def grad_input(self, grad: Tensor, condition: Tensor) -> Tensor:
        return grad.where(condition, 0)

    def grad_other(self, grad: Tensor, condition: Tensor) -> Tensor:
        return where(condition, 0, grad)


def _warn_if_uint8(condition: Tensor) -> None:
    if condition._metadata.dtype is dtypes.uint8:
        warn("where received a uint8 condition tensor. This is deprecated; use a bool one.")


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
    _warn_if_uint8(condition)
    operands = condition, input, other
    return apply(WhereBackward0(), *operands) if out is None else apply_into(out, WhereBackward0(), *operands)


@public
def where_else(self: Tensor, condition: Tensor, other: Operand) -> Tensor:
    """This tensor where the condition holds, and `other` elsewhere. A new tensor.

    >>> tensor([1, 2]).where(tensor([True, False]), 0)
    tensor([1, 0])
    """
    _warn_if_uint8(condition)
    return apply(WhereBackward0(), condition, self, other)


class MaximumBackward0(Pointwise):
    """In a tie, each side gets half of the gradient."""

    ufunc = "maximum"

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
    return apply_into(out, MaximumBackward0(), checks.tensor(input), checks.tensor(other))


class MinimumBackward0(Pointwise):
    """In a tie, each side gets half of the gradient."""

    ufunc = "minimum"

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
    return apply_into(out, MinimumBackward0(), checks.tensor(input), checks.tensor(other))


@public
def fmax(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Like `maximum`, but a number wins over nan. A new tensor.

    >>> fmax(tensor([nan, 5.0]), tensor([3.0, 3.0]))
    tensor([3., 5.])
    """
    return where((input >= other) | other.isnan(), input, other, out=out)


@public
def fmin(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Like `minimum`, but a number wins over nan. A new tensor.

    >>> fmin(tensor([nan, 1.0]), tensor([3.0, 3.0]))
    tensor([3., 1.])
    """
    return where((input <= other) | other.isnan(), input, other, out=out)


class ClampBackward1(Pointwise):
    """Bounds that are numbers. An element exactly on a bound keeps its gradient."""

    numbers_are_arrays = False

    def prepare(self) -> None:
        super().prepare()
        self.is_predictable = True

    def cast_for(self, position: int) -> Cast | None:
        """A bound has to fit the dtype."""
        if self.inputs[position].is_number:
            return lambda bound: type_info.fitted(bound, self.result.dtype)
        return super().cast_for(position)

    def forward(self, xp: Namespace, input: Array, min: Array, max: Array) -> Array:
        return xp.clamp(input, min, max)

    def grad_input(self, grad: Tensor, input: Tensor, min: Tensor, max: Tensor) -> Tensor:
        return grad.where((input >= min) & (input <= max), 0)


class ClampBackward0(ClampBackward1):
    """Bounds that are tensors."""

    def grad_min(self, grad: Tensor, input: Tensor, min: Tensor, max: Tensor) -> Tensor:
        return grad.where((input < min) & (min < max), 0)

    def grad_max(self, grad: Tensor, input: Tensor, min: Tensor, max: Tensor) -> Tensor:
        return grad.where((input > max) | (max < min), 0)


def _clamping(input: Tensor, min: Operand | None, max: Operand | None) -> tuple[Pointwise, Tensor, Operand, Operand]:
    """The operation and its operands. A missing bound becomes one that nothing can exceed."""
    dtype = input._metadata.dtype
    if min is None or max is None:
        if (bound := max if min is None else min) is None:
            raise RuntimeError("torch.clamp: At least one of 'min' or 'max' must not be None")
        lowest, highest = type_info.limits(dtype if dtype.is_floating_point else promotion.common_dtype((input, bound)))
        min, max = (lowest, bound) if min is None else (bound, highest)
    op = ClampBackward0() if isinstance(min, Tensor) or isinstance(max, Tensor) else ClampBackward1()
    return op, input, min, max


@public
def clamp(
    input: Tensor, min: Operand | None = None, max: Operand | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Raise what is below `min`, and lower what is above `max`. A new tensor.

    >>> clamp(tensor([-2, 1, 7]), 0, 5)
    tensor([0, 1, 5])
    """
    call = _clamping(input, min, max)
    return apply(*call) if out is None else apply_into(out, *call)


@public
def clamp_(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """`clamp`, in place.

    >>> tensor([-2, 1, 7]).clamp_(min=0)
    tensor([0, 1, 7])
    """
    return apply_(*_clamping(input, min, max))


@public
def clamp_min(input: Tensor, min: Operand, *, out: Tensor | None = None) -> Tensor:
    """`clamp` with only a lower bound. A new tensor.

    >>> clamp_min(tensor([-1, 2]), 0)
    tensor([0, 2])
    """
    return apply_into(out, *_clamping(input, min, None))


@public
def clamp_max(input: Tensor, max: Operand, *, out: Tensor | None = None) -> Tensor:
    """`clamp` with only an upper bound. A new tensor.

    >>> clamp_max(tensor([-1, 2]), 0)
    tensor([-1,  0])
    """
    return apply_into(out, *_clamping(input, None, max))


@public
def clamp_min_(input: Tensor, min: Operand) -> Tensor:
    """`clamp_min`, in place.

    >>> tensor([-1, 2]).clamp_min_(0)
    tensor([0, 2])
    """
    return apply_(*_clamping(input, min, None))


@public
def clamp_max_(input: Tensor, max: Operand) -> Tensor:
    """`clamp_max`, in place.

    >>> tensor([-1, 2]).clamp_max_(0)
    tensor([-1,  0])
    """
    return apply_(*_clamping(input, None, max))


clip, clip_ = clamp, clamp_


class NanToNumBackward0(Pointwise):
    scalars = ("nan", "posinf", "neginf")

    def forward(self, xp: Namespace, input: Array, nan: Number, posinf: Number, neginf: Number) -> Array:
        return xp.nan_to_num(input, nan=nan, posinf=posinf, neginf=neginf)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input.isfinite()


def _replacements(input: Tensor, nan: float | None, posinf: float | None, neginf: float | None) -> list[Number]:
    largest = type_info.largest(dtypes.floating(input._metadata.dtype))
    pairs = (nan, 0.0), (posinf, largest), (neginf, -largest)
    return [default if given is None else checks.number(given) for given, default in pairs]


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
    return apply_into(out, NanToNumBackward0(), input, *_replacements(input, nan, posinf, neginf))


@public
def nan_to_num_(
    input: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """`nan_to_num`, in place.

    >>> tensor([nan, 1.0]).nan_to_num_()
    tensor([0., 1.])
    """
    return apply_(NanToNumBackward0(), input, *_replacements(input, nan, posinf, neginf))
