"""New tensors of a given shape, filled with one value or with nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypedDict, Unpack

from ... import _tensor, layouts, promotion, shapes, type_info
from ...boundary import public
from ...core import dtypes, strides
from ...core.storage import UntypedStorage
from ...core.strides import Geometry
from ...core.tensor import Tensor, on_storage
from ...devices import CPU, Backend, DeviceLike, backend_for, carefully, registry
from ...errors import autograd_errors
from ...hints import Ints, Number, Shape
from .. import checks
from ..out import deliver

__all__ = ["empty", "empty_like", "eye", "full", "full_like", "ones", "ones_like", "zeros", "zeros_like"]

Fill = Callable[["Tensor"], object]


class Options(TypedDict, total=False):
    """The keywords that every function for making a tensor takes."""

    dtype: dtypes.dtype | type | None
    device: DeviceLike
    layout: layouts.layout | None
    requires_grad: bool
    pin_memory: bool


class OptionsWithOut(Options, total=False):
    out: Tensor | None


class OptionsWithFormat(Options, total=False):
    memory_format: layouts.memory_format | None


def create(
    shape: Shape,
    fill: Fill | None,
    default_dtype: dtypes.dtype | None = None,
    default_backend: Backend | None = None,
    layout_strides: Shape | None = None,
    /,
    *,
    dtype: dtypes.dtype | type | None = None,
    device: DeviceLike = None,
    layout: layouts.layout | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Allocate a tensor as the options say, and have `fill` write its values."""
    if layout not in (None, layouts.strided):
        raise TypeError(f"argument 'layout' must be torch.strided, not {layout!r}")
    if out is not None:
        default_dtype, default_backend = checks.tensor(out).dtype, out._backend
    dtype = dtypes.parse(dtype, default_dtype or dtypes.default)
    shape, backend = shapes.check_sizes(shape), backend_for(device, default_backend)
    if pin_memory and backend is not CPU:
        raise RuntimeError("Only dense CPU tensors can be pinned")
    result = (
        allocate_pinned(shape, dtype, layout_strides)
        if pin_memory
        else _tensor.allocate(shape, dtype, backend, layout_strides)
    )
    if requires_grad is True and not dtype.is_floating_point:
        raise autograd_errors.not_floating("Only Tensors of floating point and complex", result)
    if requires_grad is not False:
        result.requires_grad_(requires_grad)  # before filling, so that a refusal draws no random numbers
    if fill is not None:
        carefully(backend, math.prod(shape), fill, result, unwritten=result._array.nbytes)
    if out is None:
        return result
    return deliver(result.detach(), out).requires_grad_() if requires_grad else deliver(result, out)


def allocate_pinned(shape: Shape, dtype: dtypes.dtype, layout: Shape | None) -> Tensor:
    if isinstance(gpu := registry.find_gpu(), str):
        raise RuntimeError(
            f"Cannot access accelerator device when none is available.\nPinned memory exists to feed a GPU. {gpu}\n"
            "tensorkit.cuda.simulate() gives you a simulated one."
        )
    geometry = Geometry(tuple(shape), layout or strides.row_major(tuple(shape)))
    CPU.check_room(nbytes := strides.span(geometry) * dtype.itemsize)
    storage = UntypedStorage(gpu.pinned_bytes(nbytes), CPU)
    storage._pinned = True
    return on_storage(storage, dtype, geometry)


def create_like(
    input: Tensor, fill: Fill | None, memory_format: layouts.memory_format | None = None, **options: Unpack[Options]
) -> Tensor:
    geometry = input._geometry
    return create(
        geometry.shape, fill, input.dtype, input._backend, layouts.for_copy(geometry, memory_format), **options
    )


def constant(value: Any) -> Fill:
    number = checks.number(value)
    return lambda tensor: tensor._backend.xp.fill(tensor._array, type_info.fitted(number, tensor.dtype))


@public
def empty(*sizes: Ints, size: Ints | None = None, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new tensor of uninitialised memory: it holds whatever was there before, which is not the same as random.

    >>> empty(2, 3).shape
    torch.Size([2, 3])
    """
    return create(shapes.spread_or_packed(sizes, size), None, **options)


@public
def zeros(*sizes: Ints, size: Ints | None = None, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new tensor of zeros.

    >>> zeros(2, 3)
    tensor([[0., 0., 0.],
            [0., 0., 0.]])
    """
    return create(shapes.spread_or_packed(sizes, size), constant(0), **options)


@public
def ones(*sizes: Ints, size: Ints | None = None, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new tensor of ones.

    >>> ones(3, dtype=int64)
    tensor([1, 1, 1])
    """
    return create(shapes.spread_or_packed(sizes, size), constant(1), **options)


@public
def full(size: Sequence[int], fill_value: Number, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new tensor with one value everywhere, which also decides the dtype.

    >>> full((2, 2), 7)
    tensor([[7, 7],
            [7, 7]])
    """
    return create(
        shapes.sequence(size), constant(fill_value), promotion.common_dtype([checks.number(fill_value)]), **options
    )


@public
def eye(n: int, m: int | None = None, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new matrix with ones on its diagonal and zeros elsewhere.

    >>> eye(2)
    tensor([[1., 0.],
            [0., 1.]])
    """

    def fill(tensor: Tensor) -> None:
        tensor._array.fill(0)
        tensor._backend.xp.fill_diagonal(tensor._array, 1)

    return create(shapes.integers((n, n if m is None else m)), fill, **options)


@public
def empty_like(input: Tensor, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new, uninitialised tensor with the shape, dtype, device and order of strides of `input`.

    >>> empty_like(zeros(2, 3).t()).stride()
    (1, 3)
    """
    return create_like(input, None, **options)


@public
def zeros_like(input: Tensor, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor of zeros with the shape, dtype and device of `input`.

    >>> zeros_like(tensor([4, 5]))
    tensor([0, 0])
    """
    return create_like(input, constant(0), **options)


@public
def ones_like(input: Tensor, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor of ones with the shape, dtype and device of `input`.

    >>> ones_like(tensor([4.0, 5.0]))
    tensor([1., 1.])
    """
    return create_like(input, constant(1), **options)


@public
def full_like(input: Tensor, fill_value: Number, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor of one value with the shape, dtype and device of `input`.

    >>> full_like(tensor([4, 5]), 2.9)
    tensor([2, 2])
    """
    return create_like(input, constant(fill_value), **options)


@public
def new_empty(self: Tensor, *sizes: Ints, size: Ints | None = None, **options: Unpack[Options]) -> Tensor:
    """A new, uninitialised tensor of any shape, with this one's dtype and device.

    >>> tensor([1]).new_empty(2, 3).dtype
    torch.int64
    """
    return create(shapes.spread_or_packed(sizes, size), None, self.dtype, self._backend, **options)


@public
def new_zeros(self: Tensor, *sizes: Ints, size: Ints | None = None, **options: Unpack[Options]) -> Tensor:
    """A new tensor of zeros of any shape, with this one's dtype and device.

    >>> tensor([1]).new_zeros(3)
    tensor([0, 0, 0])
    """
    return create(shapes.spread_or_packed(sizes, size), constant(0), self.dtype, self._backend, **options)


@public
def new_ones(self: Tensor, *sizes: Ints, size: Ints | None = None, **options: Unpack[Options]) -> Tensor:
    """A new tensor of ones of any shape, with this one's dtype and device.

    >>> tensor([1]).new_ones(3)
    tensor([1, 1, 1])
    """
    return create(shapes.spread_or_packed(sizes, size), constant(1), self.dtype, self._backend, **options)


@public
def new_full(self: Tensor, size: Sequence[int], fill_value: Number, **options: Unpack[Options]) -> Tensor:
    """A new tensor of one value and any shape, with this one's dtype and device.

    >>> tensor([1.0]).new_full((3,), 7)
    tensor([7., 7., 7.])
    """
    return create(shapes.sequence(size), constant(fill_value), self.dtype, self._backend, **options)
