"""Overwriting elements with a number, or with another tensor's values."""

from __future__ import annotations

import functools
from typing import ClassVar

from ... import shapes
from ...boundary import public
from ...core import dtypes, strides
from ...core.basic_ops import ExpandBackward0, Full, moved
from ...core.in_place import CopyBackwards, Overwrite, apply_, check_write
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...core.views import AsStridedBackward0
from ...data_types.type_info import filled, fitted
from ...devices import CPU
from ...devices.transfers import value_of
from ...errors import write_errors
from ...hints import Array, Namespace, Number, Operand, Shape
from .. import checks
from ..creation.casts import beside
from ..out import check_no_overlap, warn_if_expanded

__all__ = ["fill_", "index_fill", "masked_fill", "zero_"]


def assign(target: Tensor, source: Tensor) -> Tensor:
    ours, theirs = target._metadata, source._metadata
    shares_storage = source._storage is target._storage is not None
    if shares_storage or ours.has_internal_overlap or ours.shape != theirs.shape or ours.backend is not theirs.backend:
        check_write(target, [source])
        if not (shares_storage and source._geometry == target._geometry):  # `x[i] += 1` ends with such a copy.
            check_no_overlap(target, [source])
        if not strides.fits_into(theirs.shape, ours.shape):
            shape = strides.broadcast(ours.shape, theirs.shape)
            raise RuntimeError(f"output with shape {list(ours.shape)} doesn't match the broadcast shape {list(shape)}")
        source = moved(source, ours.backend, "copy_")
    return apply_(CopyBackwards(), target, source)


@public
def copy_(self: Tensor, other: Operand, non_blocking: bool = False) -> Tensor:
    """Copy another tensor's values into this one, in place. They are broadcast and converted to fit.

    >>> zeros(2, 2).copy_(tensor([1, 2]))
    tensor([[1., 2.],
            [1., 2.]])
    """
    if not isinstance(other, Tensor):
        number = checks.number(other)  # It is converted as a tensor's elements are, so it need not fit.
        other = apply(Full(self._metadata.new((), dtypes.float64 if type(number) is float else dtypes.int64)), number)
    return assign(self, other)


class Filling(Overwrite):
    """The old values have no effect on the new ones, so their gradient is 0."""

    input_names: ClassVar[tuple[str, ...]] = ("input",)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)


class FillBackward2(Filling):
    """Fills with a number."""

    def forward_(self, xp: Namespace, input: Array, value: Number) -> None:
        xp.fill(input, value)


class FillBackward3(Filling):
    """Fills with a 0-d tensor. PyTorch also counts the number in `x[i] = 1` as one."""

    def rule(self, input: Metadata, value: Metadata) -> Metadata:
        if input.has_internal_overlap:
            raise write_errors.overlaps_itself(input)
        return super().rule()

    def forward_(self, xp: Namespace, input: Array, value: Array | Number) -> None:
        if self.inputs[1].is_number:
            xp.fill(input, value)
        else:
            input[...] = value

    def grad_value(self, grad: Tensor) -> Tensor:
        return grad.sum()


def _fill_value(name: str, input: Tensor, value: Operand) -> Operand:
    """A number, or a 0-d tensor on the input's device. Either has to fit the input's dtype."""
    if not isinstance(value, Tensor):
        return fitted(checks.number(value), input._metadata.dtype)
    if not value.ndim and value.dtype is not input.dtype and not value.is_meta:
        fitted(value_of(value, "check"), input.dtype)
    return _value_tensor(name, input, value)


def _value_tensor(name: str, input: Tensor, value: Tensor) -> Tensor:
    if value.ndim:
        raise RuntimeError(
            f"{name} only supports a 0-dimensional value tensor, but got tensor with {value.ndim} dimension(s).\n"
            "To write several values, use copy_() or assign through an index."
        )
    return moved(beside(value, input), input._backend, "copy_")


@public
def fill_(input: Tensor, value: Operand) -> Tensor:
    """Set every element to one value, in place.

    >>> empty(2).fill_(7)
    tensor([7., 7.])
    """
    if isinstance(value, Tensor):
        return apply_(FillBackward3(), input, _value_tensor("fill_", input, value))
    return apply_(FillBackward2(), input, filled(checks.number(value), input._metadata.dtype, input._metadata.numel))


class ZeroBackward0(Filling):
    def forward_(self, xp: Namespace, input: Array) -> None:
        input.fill(0)


@public
def zero_(input: Tensor) -> Tensor:
    """Set every element to 0, in place.

    >>> ones(2).zero_()
    tensor([0., 0.])
    """
    return apply_(ZeroBackward0(), input)


class MaskedFillBackward0(Overwrite):
    """Fills with a number."""

    is_predictable = True

    def forward_(self, xp: Namespace, input: Array, mask: Array, value: Array | Number) -> None:
        xp.copyto(input, xp.scalar(input.dtype, value) if self.inputs[2].is_number else value, "unsafe", mask)

    def grad_input(self, grad: Tensor, mask: Tensor) -> Tensor:
        return grad.masked_fill(mask, 0)


class MaskedFillBackward1(MaskedFillBackward0):
    """Fills with a 0-d tensor."""

    def grad_value(self, grad: Tensor, mask: Tensor) -> Tensor:
        return grad.where(mask, 0).sum()


@functools.lru_cache(maxsize=1024)
def _masked_shape(input: Metadata, mask: Metadata) -> Shape:
    if mask.dtype is not dtypes.bool_:
        raise RuntimeError(
            f"masked_fill_ only supports boolean masks, but got mask with dtype {mask.dtype._name}\n"
            "Make the mask with a comparison, such as mask == 0."
        )
    return strides.broadcast(mask.shape, input.shape)


@public
def masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """A copy with one value wherever the mask is true. The mask is broadcast.

    >>> masked_fill(ones(3), tensor([True, False, True]), -inf)
    tensor([-inf, 1., -inf])
    """
    shape, value = _masked_shape(input._metadata, mask._metadata), _fill_value("masked_fill_", input, value)
    if shape != input._metadata.shape:
        input = apply(ExpandBackward0(shape), input)
    return apply(MaskedFillBackward1() if isinstance(value, Tensor) else MaskedFillBackward0(), input, mask, value)


@public
def masked_fill_(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """`masked_fill`, in place.

    >>> ones(3).masked_fill_(tensor([True, False, True]), 0)
    tensor([0., 1., 0.])
    """
    shape, value = _masked_shape(input._metadata, mask._metadata), _fill_value("masked_fill_", input, value)
    if shape != input._metadata.shape:
        raise RuntimeError(f"output with shape {list(input.shape)} doesn't match the broadcast shape {list(shape)}")
    warn_if_expanded("masked_fill_", input)
    return apply_(MaskedFillBackward1() if isinstance(value, Tensor) else MaskedFillBackward0(), input, mask, value)


@public
def fill_diagonal_(self: Tensor, fill_value: Number, wrap: bool = False) -> Tensor:
    """Set the places whose indices are all equal, in place. With `wrap`, a tall matrix starts again after a gap.

    >>> zeros(2, 2).fill_diagonal_(5)
    tensor([[5., 0.],
            [0., 5.]])
    """
    if self.ndim < 2 or (self.ndim > 2 and len(set(self.shape)) > 1):
        raise RuntimeError(f"fill_diagonal_ needs a matrix, or more dimensions of equal length, not {list(self.shape)}")
    shape, steps = self._metadata.shape, self._metadata.strides
    fill_(apply(AsStridedBackward0((min(shape),), (sum(steps),)), self, 0), fill_value)
    if wrap and self.ndim == 2:
        for row in range(shape[1] + 1, shape[0], shape[1] + 1):
            fill_diagonal_(self[row:], fill_value)
    return self


class IndexFillBackward0(Overwrite):
    """Fills with a number."""

    dim: int
    keeps_layout = True

    def rule(self, input: Metadata, index: Metadata, value: Metadata) -> Metadata:
        checks.index_dtype("index_fill_", index)
        if index.ndim > 1:
            raise RuntimeError("index_fill_(): Index has to be a vector/scalar")
        self.dim = shapes.wrap_dim(self.dim, input.ndim)
        return super().rule()

    def forward_(self, xp: Namespace, input: Array, index: Array, value: Array | Number) -> None:
        if index.size:
            input = input if input.ndim else input.reshape(1)
            checks.bounds(xp, index, input.shape[self.dim], self.dim, IndexError, allow_negative=True)
            value = xp.scalar(input.dtype, value) if self.inputs[2].is_number else value
            input[*[slice(None)] * self.dim, index.reshape(-1)] = value

    def grad_input(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.index_fill(self.dim, index, 0)


class IndexFillBackward1(IndexFillBackward0):
    """Fills with a 0-d tensor."""

    def grad_value(self, grad: Tensor, index: Tensor) -> Tensor:
        is_filled = grad.new_zeros(grad.shape, dtype=dtypes.bool_).index_fill_(self.dim, index, True)
        return grad.where(is_filled, 0).sum()


def _index_filling(input: Tensor, dim: int, index: Tensor, value: Operand) -> tuple[Overwrite, Tensor, Tensor, Operand]:
    kind = IndexFillBackward1 if isinstance(value, Tensor) else IndexFillBackward0
    index = moved(index, input._backend, "index") if index._backend is CPU else index
    return kind(shapes.whole(dim, "dim")), input, index, _fill_value("index_fill_", input, value)


@public
def index_fill_(self: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """Fill the slices that `index` names along `dim`, in place.

    >>> zeros(3).index_fill_(0, tensor([0, 2]), 1)
    tensor([1., 0., 1.])
    """
    warn_if_expanded("index_fill_", self)
    return apply_(*_index_filling(self, dim, index, value))


@public
def index_fill(input: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """A copy, with the slices that `index` names along `dim` filled.

    >>> index_fill(zeros(3), 0, tensor([1]), 7)
    tensor([0., 7., 0.])
    """
    return apply(*_index_filling(input, dim, index, value))
