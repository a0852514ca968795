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
from ...data_types.type_info import fitted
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
        other = apply(Full(self._metadata.new(())), fitted(checks.number(other), self._metadata.dtype))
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
    """A number that fits the input's dtype, or a 0-d tensor on its device."""
    if not isinstance(value, Tensor):
        return fitted(checks.number(value), input._metadata.dtype)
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
    op = FillBackward3() if isinstance(value, Tensor) else FillBackward2()
    return apply_(op, input, _fill_value("fill_", input, value))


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
def fill_diagonal_(self: Tensor, fill_value: Number) -> Tensor:
    """Set the places whose indices are all equal, in place.

    >>> zeros(2, 2).fill_diagonal_(5)
    tensor([[5., 0.],
            [0., 5.]])
    """
    if self.ndim < 2 or (self.ndim > 2 and len(set(self.shape)) > 1):
        raise RuntimeError(f"fill_diagonal_ needs a matrix, or more dimensions of equal length, not {list(self.shape)}")
    shape, steps = self._metadata.shape, self._metadata.strides
    fill_(apply(AsStridedBackward0((min(shape),), (sum(steps),)), self, 0), fill_value)
    return self


@public
def index_fill_(self: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """Fill the slices that `index` names along `dim`, in place.

    >>> zeros(3).index_fill_(0, tensor([0, 2]), 1)
    tensor([1., 0., 1.])
    """
    checks.index_dtype("index_fill_", index)
    if index._metadata.ndim > 1:
        raise RuntimeError("index_fill_(): Index has to be a vector/scalar")
    ndim = self._metadata.ndim
    (self if ndim else self.view(1))[*[slice(None)] * shapes.wrap_dim(dim, ndim), index] = value
    return self


@public
def index_fill(input: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """A copy, with the slices that `index` names along `dim` filled.

    >>> index_fill(zeros(3), 0, tensor([1]), 7)
    tensor([0., 7., 0.])
    """
    return index_fill_(input.clone(), dim, index, value)
