"""New tensors of a given shape, filled with one value or with nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from ... import layouts, shapes
from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import Full
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...data_types import type_info
from ...hints import Array, Ints, Namespace, Number
from .. import checks
from .options import Empty, Factory, Options, OptionsWithFormat, OptionsWithOut, finish, requested, requested_like

__all__ = ["empty", "empty_like", "eye", "full", "full_like", "ones", "ones_like", "zeros", "zeros_like"]


def _full(metadata: Metadata, value: Number, options: Mapping[str, Any]) -> Tensor:
    return finish(apply(Full(metadata), type_info.filled(value, metadata.dtype, metadata.numel)), options)


@public
def empty(
    *sizes: Ints,
    size: Ints | None = None,
    memory_format: layouts.memory_format | None = None,
    **options: Unpack[OptionsWithOut],
) -> Tensor:
    """A new tensor of uninitialized memory: it holds whatever was there before, which is not the same as random.

    >>> empty(2, 3).shape
    torch.Size([2, 3])
    """
    shape = shapes.variadic(sizes, size)
    strides = None if memory_format is None else layouts.strides_for(shape, memory_format)
    return finish(apply(Empty(requested(shape, None, None, strides, **options))), options)


@public
def zeros(*sizes: Ints, size: Ints | None = None, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new tensor of zeros.

    >>> zeros(2, 3)
    tensor([[0., 0., 0.],
            [0., 0., 0.]])
    """
    return finish(apply(Full(requested(shapes.variadic(sizes, size), **options)), 0), options)


@public
def ones(*sizes: Ints, size: Ints | None = None, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new tensor of ones.

    >>> ones(3, dtype=int64)
    tensor([1, 1, 1])
    """
    return finish(apply(Full(requested(shapes.variadic(sizes, size), **options)), 1), options)


@public
def full(size: Sequence[int], fill_value: Number, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new tensor with one value everywhere, which also decides the dtype.

    >>> full((2, 2), 7)
    tensor([[7, 7],
            [7, 7]])
    """
    shape, value = shapes.sequence(size), checks.number(fill_value)
    dtype = dtypes.default if isinstance(value, float) else dtypes.bool_ if isinstance(value, bool) else dtypes.int64
    return _full(requested(shape, dtype, **options), value, options)


class Eye(Factory):
    def forward(self, xp: Namespace) -> Array:
        matrix, columns = self.backend.empty(self.result), self.result.shape[1]
        matrix.fill(0)
        matrix.ravel()[: columns * columns : columns + 1].fill(1)  # Each step is one row down and one column across.
        return matrix


@public
def eye(n: int, m: int | None = None, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new matrix with ones on its diagonal and zeros elsewhere.

    >>> eye(2)
    tensor([[1., 0.],
            [0., 1.]])
    """
    return finish(apply(Eye(requested(shapes.integers((n, n if m is None else m)), **options))), options)


@public
def empty_like(input: Tensor, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new, uninitialized tensor with the shape, dtype, device and order of strides of `input`.

    >>> empty_like(zeros(2, 3).t()).stride()
    (1, 3)
    """
    return finish(apply(Empty(requested_like(input, **options))), options)


@public
def zeros_like(input: Tensor, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor of zeros with the shape, dtype and device of `input`.

    >>> zeros_like(tensor([4, 5]))
    tensor([0, 0])
    """
    return finish(apply(Full(requested_like(input, **options)), 0), options)


@public
def ones_like(input: Tensor, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor of ones with the shape, dtype and device of `input`.

    >>> ones_like(tensor([4.0, 5.0]))
    tensor([1., 1.])
    """
    return finish(apply(Full(requested_like(input, **options)), 1), options)


@public
def full_like(input: Tensor, fill_value: Number, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor of one value with the shape, dtype and device of `input`.

    >>> full_like(tensor([4, 5]), 2.9)
    tensor([2, 2])
    """
    return _full(requested_like(input, **options), checks.number(fill_value), options)


@public
def new_empty(self: Tensor, *sizes: Ints, size: Ints | None = None, **options: Unpack[Options]) -> Tensor:
    """A new, uninitialized tensor of any shape, with this one's dtype and device.

    >>> tensor([1]).new_empty(2, 3).dtype
    torch.int64
    """
    like, shape = self._metadata, shapes.variadic(sizes, size)
    return finish(apply(Empty(requested(shape, like.dtype, like.backend, **options))), options)


@public
def new_zeros(self: Tensor, *sizes: Ints, size: Ints | None = None, **options: Unpack[Options]) -> Tensor:
    """A new tensor of zeros of any shape, with this one's dtype and device.

    >>> tensor([1]).new_zeros(3)
    tensor([0, 0, 0])
    """
    like, shape = self._metadata, shapes.variadic(sizes, size)
    return finish(apply(Full(requested(shape, like.dtype, like.backend, **options)), 0), options)


@public
def new_ones(self: Tensor, *sizes: Ints, size: Ints | None = None, **options: Unpack[Options]) -> Tensor:
    """A new tensor of ones of any shape, with this one's dtype and device.

    >>> tensor([1]).new_ones(3)
    tensor([1, 1, 1])
    """
    like, shape = self._metadata, shapes.variadic(sizes, size)
    return finish(apply(Full(requested(shape, like.dtype, like.backend, **options)), 1), options)


@public
def new_full(self: Tensor, size: Sequence[int], fill_value: Number, **options: Unpack[Options]) -> Tensor:
    """A new tensor of one value and any shape, with this one's dtype and device.

    >>> tensor([1.0]).new_full((3,), 7)
    tensor([7., 7., 7.])
    """
    like, shape = self._metadata, shapes.sequence(size)
    return _full(requested(shape, like.dtype, like.backend, **options), checks.number(fill_value), options)
