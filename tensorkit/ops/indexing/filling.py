"""Overwriting elements with a number, or with another tensor's values."""

from __future__ import annotations

from typing import ClassVar

from ... import shapes
from ...boundary import public
from ...core import dtypes, strides
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Number, Operand, Shape
from .. import checks
from ..creation.casts import beside, moved
from ..unported import writes
from ..unported.writes import Overwrite, overwrite, overwrite_copy
from ..views.reshaping import atleast_1d

__all__ = ["fill_", "index_fill", "masked_fill", "zero_"]


class Erasing(Overwrite):
    """The old values have no effect on the new ones, so their gradient is 0."""

    input_names: ClassVar[tuple[str, ...]] = ("input",)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)


class CopyBackwards(Erasing):
    def forward(self, xp: Namespace, input: Array, src: Array) -> Array:
        input[...] = src

    def grad_src(self, grad: Tensor) -> Tensor:
        return grad


@public
def copy_(self: Tensor, other: Operand, non_blocking: bool = False) -> Tensor:
    """Copy another tensor's values into this one, in place. They are broadcast and converted to fit.

    >>> zeros(2, 2).copy_(tensor([1, 2]))
    tensor([[1., 2.],
            [1., 2.]])
    """
    if not isinstance(other, Tensor):
        other = self.new_full((), other)
    writes.check_allowed(self, [other])
    is_same = other._storage is self._storage is not None and other._geometry == self._geometry
    if not is_same:  # which `x[i] += 1` ends with
        writes.check_no_overlap(self, [other])
    if other._array.shape != self._array.shape and (shape := strides.broadcast(self.shape, other.shape)) != self.shape:
        raise RuntimeError(f"output with shape {list(self.shape)} doesn't match the broadcast shape {list(shape)}")
    return overwrite(CopyBackwards(), self, moved(other, self._backend, "copy_"))


class FillBackward2(Erasing):
    """Fills with a number."""

    def forward(self, xp: Namespace, input: Array, value: Array) -> Array:
        input[...] = value


class FillBackward3(FillBackward2):
    """Fills with a 0-d tensor."""

    def grad_value(self, grad: Tensor) -> Tensor:
        return grad.sum()


def _as_filling(name: str, input: Tensor, value: Operand) -> Tensor:
    if not isinstance(value, Tensor):
        return input.new_full((), value)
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
    node = FillBackward3() if isinstance(value, Tensor) else FillBackward2()
    if isinstance(node, FillBackward3):
        writes.check_allowed(input, [value])
        writes.check_no_overlap(input)
    return overwrite(node, input, _as_filling("fill_", checks.tensor(input), value))


class ZeroBackward0(Erasing):
    def forward(self, xp: Namespace, input: Array) -> Array:
        input[...] = 0


@public
def zero_(input: Tensor) -> Tensor:
    """Set every element to 0, in place.

    >>> ones(2).zero_()
    tensor([0., 0.])
    """
    return overwrite(ZeroBackward0(), input)


class MaskedFillBackward0(Overwrite):
    """Fills with a number."""

    def forward(self, xp: Namespace, input: Array, mask: Array, value: Array) -> Array:
        xp.copyto(input, value, "unsafe", mask)

    def grad_input(self, grad: Tensor, mask: Tensor) -> Tensor:
        return grad.masked_fill(mask, 0)


class MaskedFillBackward1(MaskedFillBackward0):
    """Fills with a 0-d tensor."""

    def grad_value(self, grad: Tensor, mask: Tensor) -> Tensor:
        return grad.where(mask, 0).sum()


def _masking(input: Tensor, mask: Tensor, value: Operand) -> tuple[Overwrite, Shape, Tensor]:
    if mask.dtype is not dtypes.bool_:
        raise RuntimeError(
            f"masked_fill_ only supports boolean masks, but got mask with dtype {mask.dtype._name}\n"
            "Make the mask with a comparison, such as mask == 0."
        )
    node = MaskedFillBackward1() if isinstance(value, Tensor) else MaskedFillBackward0()
    return node, strides.broadcast(mask.shape, input._array.shape), _as_filling("masked_fill_", input, value)


@public
def masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """A copy with one value wherever the mask is true. The mask is broadcast.

    >>> masked_fill(ones(3), tensor([True, False, True]), -inf)
    tensor([-inf, 1., -inf])
    """
    node, shape, filling = _masking(input, mask, value)
    return overwrite_copy(node, input if shape == input.shape else input.expand(shape), mask, filling)


@public
def masked_fill_(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """`masked_fill`, in place.

    >>> ones(3).masked_fill_(tensor([True, False, True]), 0)
    tensor([0., 1., 0.])
    """
    node, shape, filling = _masking(input, mask, value)
    if shape != input.shape:
        raise RuntimeError(f"output with shape {list(input.shape)} doesn't match the broadcast shape {list(shape)}")
    writes.warn_if_expanded("masked_fill_", input)
    return overwrite(node, input, mask, filling)


@public
def fill_diagonal_(self: Tensor, fill_value: Number) -> Tensor:
    """Set the places whose indices are all equal, in place.

    >>> zeros(2, 2).fill_diagonal_(5)
    tensor([[5., 0.],
            [0., 5.]])
    """
    if self.ndim < 2 or (self.ndim > 2 and len(set(self.shape)) > 1):
        raise RuntimeError(f"fill_diagonal_ needs a matrix, or more dimensions of equal length, not {list(self.shape)}")
    self.as_strided((min(self.shape),), (sum(self.stride()),)).fill_(fill_value)
    return self


@public
def index_fill_(self: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """Fill the slices that `index` names along `dim`, in place.

    >>> zeros(3).index_fill_(0, tensor([0, 2]), 1)
    tensor([1., 0., 1.])
    """
    checks.index_dtype("index_fill_", index)
    if index.ndim > 1:
        raise RuntimeError("index_fill_(): Index has to be a vector/scalar")
    atleast_1d(self)[*[slice(None)] * shapes.wrap_dim(dim, self.ndim), index] = value
    return self


@public
def index_fill(input: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """A copy, with the slices that `index` names along `dim` filled.

    >>> index_fill(zeros(3), 0, tensor([1]), 7)
    tensor([0., 7., 0.])
    """
    return index_fill_(input.clone(), dim, index, value)
