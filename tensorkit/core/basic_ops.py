"""Enough operations to train with. The rest, in `tensorkit/ops/`, are written in the same way."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from ..devices import Backend
from ..devices.transfers import values_on
from ..hints import Array, Cast, Namespace, Number, Shape
from ..observer import Cause
from ..shapes import resolve
from . import dtypes, strides
from .dtypes import dtype
from .grad_mode import state
from .metadata import Metadata, describe
from .op import Op, Plan, apply
from .pointwise import Pointwise
from .strides import Geometry
from .tensor import Tensor, wrap
from .views import View, ViewPlan

# Arithmetic


class AddBackward0(Pointwise):
    ufunc = "add"

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input + other

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_other(self, grad: Tensor) -> Tensor:
        return grad


class MulBackward0(Pointwise):
    ufunc = "multiply"  # NumPy's function for `*=`, which writes in place.
    exact_numbers = True  # A Python number is not rounded to float16 first.

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input * other

    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad * other

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input


# Derivatives are written with these two. tensorkit/methods.py gives them kinder errors, and adds all the others.
setattr(Tensor, "__add__", lambda self, other: apply(AddBackward0(), self, other))  # noqa: B010
setattr(Tensor, "__mul__", lambda self, other: apply(MulBackward0(), self, other))  # noqa: B010


# New tensors and copies


class Full(Op):
    metadata: Metadata
    scalars, is_predictable = ("value",), True

    def choose_backend(self) -> Backend:
        return self.metadata.backend

    def rule(self, value: Metadata) -> Metadata:
        return self.metadata

    def forward(self, xp: Namespace, value: Number) -> Array:
        array = self.backend.empty(self.metadata)
        xp.fill(array, value)
        return array


class CloneBackward0(Op):
    metadata: Metadata  # Of the copy.
    is_predictable = True

    def rule(self, input: Metadata) -> Metadata:
        return self.metadata

    def cast_for(self, position: int) -> Cast | None:
        return None

    def forward(self, xp: Namespace, input: Array) -> Array:
        copy = self.metadata.backend.empty(self.metadata)
        copy[...] = input
        return copy

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad


class TransferPlan(Plan):
    op: ToCopyBackward0

    def run(self, inputs: Sequence[Any]) -> Any:
        result = self.result
        array = values_on(result.backend, inputs[0], self.op.cause, self.op.non_blocking)
        is_ready = array.strides == result.byte_strides and array.dtype == result.numpy_dtype
        return wrap(array if is_ready else result.backend.copy_as(array, result), result)


class ToCopyBackward0(CloneBackward0):
    """A copy in another dtype, or on another device. The backward pass converts the gradient's dtype by itself."""

    cause: Cause = "to"
    non_blocking: bool = False

    def rule(self, input: Metadata) -> Metadata:
        self.plan_class = Plan if self.metadata.backend is input.backend else TransferPlan
        return self.metadata

    def grad_input(self, grad: Tensor) -> Tensor:
        return moved(grad, self.backend, "backward")


def moved(input: Tensor, backend: Backend, cause: Cause) -> Tensor:
    if input._backend is backend:
        return input
    copy = input._metadata.preserved
    return apply(ToCopyBackward0(describe(copy.dtype, copy.shape, backend, copy.strides), cause), input)


# Views


class SliceBackward0(View):
    """`length` elements along `dim`, `step` apart, from `start` on."""

    dim: int
    length: int
    step: int
    input_names, scalars = ("input", "start"), ("start",)

    def geometry(self, input: Geometry) -> Geometry:
        self.index_stride = input.strides[self.dim]
        return strides.take_range(input, self.dim, range(0, self.length * self.step, self.step))

    def grad_input(self, grad: Tensor, start: int) -> Tensor:
        return apply(SliceBackwardBackward0(self.input_shape, self.dim, self.step), grad, start)


class SliceBackwardBackward0(Op):
    """Put a slice back in its place, among zeros."""

    shape: Shape
    dim: int
    step: int
    scalars = ("start",)

    def rule(self, input: Metadata, start: Metadata) -> Metadata:
        return input.new(self.shape)

    def forward(self, xp: Namespace, input: Array, start: int) -> Array:
        whole, stop = xp.zeros(self.shape, input.dtype), start + input.shape[self.dim] * self.step
        whole[*[slice(None)] * self.dim, start : stop : self.step] = input
        return whole

    def grad_input(self, grad: Tensor, start: int) -> Tensor:
        return apply(SliceBackward0(self.dim, self.input_shape[self.dim], self.step), grad, start)


class ExpandBackward0(View):
    """An element that was read many times gets the sum of their gradients."""

    shape: Shape

    def geometry(self, input: Geometry) -> Geometry:
        return strides.expand(input, self.shape)

    def grad_input(self, grad: Tensor) -> Tensor:
        return sum_to_shape(grad, self.input_shape)


class Reshaping(View):
    """The same elements in the same order, so the gradient only has to go back to the old shape."""

    def grad_input(self, grad: Tensor) -> Tensor:
        return reshape(grad, self.input_shape)


class ViewBackward0(Reshaping):
    shape: Shape

    def geometry(self, input: Geometry) -> Geometry:
        geometry = strides.view(input, self.shape)
        assert geometry is not None, "`reshaping_for` has checked"
        return geometry


class ReshapeAliasBackward0(ViewBackward0):
    """A `reshape` that could share memory although its input is not contiguous."""


class AliasPlan(ViewPlan):
    def run(self, inputs: Sequence[Any]) -> Any:
        return inputs[0]._alias(self.result, inputs[0]._offset)


class UnsafeViewBackward0(ViewBackward0):
    """The new shape of a temporary that nothing else can see, so the result need not count as a view."""

    plan_class = AliasPlan


@functools.lru_cache(maxsize=4096)
def reshaping_for(input: Metadata, shape: Shape) -> ViewBackward0:
    """One size in `shape` may be -1."""
    shape = resolve(shape, input.shape)
    if strides.view(input.geometry, shape) is None:
        return UnsafeViewBackward0(shape)
    return ViewBackward0(shape) if input.is_contiguous else ReshapeAliasBackward0(shape)


def reshape(input: Tensor, shape: Shape) -> Tensor:
    """A view if the strides allow one, and otherwise a copy."""
    op = reshaping_for(input._metadata, shape)
    if type(op) is UnsafeViewBackward0:
        input = apply(CloneBackward0(input._metadata.new()), input)
    return apply(op, input)


# Sums


class Reduction(Op):
    """Collapses `dims`, to size 1 with `keepdim` and otherwise altogether."""

    dims: Shape
    keepdim: bool

    def rule(self, *args: Any, **kwargs: Any) -> Metadata:
        kept = [size for dim, size in enumerate(self.input_shape) if dim not in self.dims]
        return self.inputs[0].new(self.shape_with_ones if self.keepdim else tuple(kept), self.result_dtype())

    def result_dtype(self) -> dtype:
        return self.compute_dtype() or self.inputs[0].dtype

    @functools.cached_property
    def shape_with_ones(self) -> Shape:
        return tuple(1 if dim in self.dims else size for dim, size in enumerate(self.input_shape))

    @functools.cached_property
    def count(self) -> int:
        """How many elements go into each result."""
        return math.prod(self.input_shape[dim] for dim in self.dims)

    def restored(self, reduced: Tensor) -> Tensor:
        """Put the collapsed axes back with size 1, so that a result or its gradient lines up with the input."""
        return reduced if self.keepdim or not self.result.ndim else reshape(reduced, self.shape_with_ones)


class SumBackward0(Reduction):
    dtype: dtypes.dtype | None = None
    is_predictable = True

    def compute_dtype(self) -> dtypes.dtype | None:
        return self.dtype

    def result_dtype(self) -> dtypes.dtype:
        """Integers and bools add up as int64."""
        given = self.inputs[0].dtype
        return self.dtype or (given if given.is_floating_point else dtypes.int64)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.total(input, self.dims, self.keepdim)

    def grad_input(self, grad: Tensor) -> Tensor:
        return apply(ExpandBackward0(self.input_shape), self.restored(grad))


class SumBackward1(SumBackward0):
    """Over chosen axes."""


def sum_to_shape(input: Tensor, shape: Shape) -> Tensor:
    """Undo broadcasting: sum over each axis that was added in front, or stretched from size 1."""
    for op in _summing_steps(input._metadata.shape, shape, state.grad_enabled):
        input = apply(op, input)
    return input


@functools.lru_cache(maxsize=1024)
def _summing_steps(big: Shape, small: Shape, may_be_recorded: bool) -> tuple[Op, ...]:
    """PyTorch keeps the summed axes, and then drops the added ones with a view, which shows only if it is recorded."""
    added = len(big) - len(small)
    dims = tuple(dim for dim, size in enumerate(big) if dim < added or small[dim - added] != size)
    if not dims:
        return ()
    if not small:
        return (SumBackward0(dims, False),)
    if len(dims) == added and not may_be_recorded:
        return (SumBackward1(dims, False),)
    return (SumBackward1(dims, True), ViewBackward0(small)) if added else (SumBackward1(dims, True),)
