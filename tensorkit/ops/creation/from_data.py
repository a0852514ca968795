"""New tensors from Python's numbers and nested lists."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from ... import layouts, promotion, shapes, type_info
from ...boundary import public
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.tensor import Tensor
from ...devices import CPU, DeviceLike, foreign
from ...devices.transfers import values_on
from ...errors.lines import warn
from ...hints import Array, Shape
from . import interop
from .factories import Options, create

__all__ = ["as_tensor", "tensor"]

_NESTS = (list, tuple, range, np.ndarray, Sequence)


@public
def tensor(
    data: Any,
    *,
    dtype: dtypes.dtype | type | None = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A new tensor holding a copy of a number, nested lists, an array or a tensor. It has no history.

    >>> tensor([[1, 2], [3, 4]]), tensor(0.5)
    (tensor([[1, 2],
            [3, 4]]), tensor(0.5000))
    """
    if isinstance(data, Tensor):
        warn("To copy construct from a tensor, it is recommended to use x.detach().clone() rather than tensor(x).")
    return copied(data, dtype=dtype, device=device, requires_grad=requires_grad, pin_memory=pin_memory)


@public
def new_tensor(
    self: Tensor,
    data: Any,
    *,
    dtype: dtypes.dtype | None = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """A new tensor holding a copy of `data`, with this one's dtype and device.

    >>> zeros(1).new_tensor([1, 2])
    tensor([1., 2.])
    """
    return tensor(
        data, dtype=dtype or self.dtype, device=self.device if device is None else device, requires_grad=requires_grad
    )


@public
def as_tensor(data: Any, dtype: dtypes.dtype | type | None = None, device: DeviceLike = None) -> Tensor:
    """A tensor that shares memory with an array or tensor where it can. Lists, and changes of dtype, need a copy.

    >>> array = np.zeros(2)
    >>> as_tensor(array)[0] = 5
    >>> array
    array([5., 0.])
    """
    if isinstance(data, np.ndarray):
        data = interop.from_numpy(data)
    elif foreign.is_gpu_array(data):
        data = interop.from_dlpack(data)
    if isinstance(data, Tensor):
        return data.to(device=device, dtype=dtype)
    return copied(data, dtype=dtype, device=device)


def copied(data: Any, **options: Unpack[Options]) -> Tensor:
    if foreign.is_gpu_array(data):
        data = interop.from_dlpack(data)
    is_tensor = isinstance(data, Tensor)
    if isinstance(data, np.ndarray):
        data = interop.around(data)
    if isinstance(data, Tensor):
        source, layout = data, layouts.for_copy(data._geometry)

        def copy(new: Tensor) -> None:
            new._array[...] = values_on(new._backend, source, "tensor")

        return create(data.shape, copy, data.dtype, data._backend if is_tensor else None, layout, **options)
    shape = _outline(data)
    items = _flattened(data, shape)
    dtype = dtypes.parse(options.get("dtype"), _inferred_dtype(items))

    def fill(new: Tensor) -> None:
        if new._array.size:
            new._array[...] = new._backend.from_host(
                _converted(items, dtype).reshape(shape).astype(dtype._numpy, copy=False), "tensor"
            )

    return create(shape, fill, dtype, **options)


def _is_nest(item: Any) -> bool:
    if isinstance(item, str | bytes):
        raise (ValueError if item else TypeError)(
            f"too many dimensions '{type(item).__name__}'\n"
            f"A tensor holds numbers, not text such as {item!r:.30}. Give each word a number first."
        )
    return (isinstance(item, _NESTS) or is_labelled(item)) and getattr(item, "ndim", 1) > 0


def is_labelled(item: Any) -> bool:
    """Whether it is a table, a column or an index of pandas, which need not be installed."""
    return hasattr(type(item), "to_numpy") and hasattr(type(item), "__len__")


def _unlabelled(item: Any) -> Any:
    """A column's values, as scalars that keep its dtype."""
    if not is_labelled(item):
        return item
    if item.ndim > 1:
        raise TypeError("not a sequence\nLooping over a table gives its labels, not its rows. Pass its .to_numpy().")
    return list(item.to_numpy())


def _first(nest: Any) -> Any:
    try:
        return nest[0]
    except KeyError:
        raise ValueError(
            f"could not determine the shape of object type '{type(nest).__name__}'\n"
            "It is indexed by labels, and has none called 0. Pass its .to_numpy()."
        ) from None


def _outline(data: Any) -> Shape:
    """The shape that the first item at each depth suggests."""
    if isinstance(data, str | bytes):
        raise TypeError(f"new(): invalid data type '{type(data).__name__}'\nA tensor holds numbers, not text.")
    shape: list[int] = []
    while _is_nest(data):
        shape.append(len(data))
        if len(shape) > shapes.MAX_DIMS:
            raise ValueError(f"too many dimensions '{type(data).__name__}': a tensor can have {shapes.MAX_DIMS}")
        if not len(data):
            break
        data = _first(data)
    CPU.check_room(8 * math.prod(size or 1 for size in shape))
    return tuple(shape)


def _flattened(data: Any, shape: Shape) -> list[Any]:
    """The innermost items in order, once each list on the way has been seen to have the right length."""
    level = [data]
    for dim, size in enumerate(shape):
        if is_labelled(level[0] if level else None):
            level = [_unlabelled(item) for item in level]
        if all(isinstance(item, np.ndarray) and item.shape == shape[dim:] for item in level):
            break  # NumPy joins these far faster
        for item in level:
            if type(item) is not list and not _is_nest(item) and not (isinstance(item, Tensor) and item.ndim):
                raise TypeError(
                    f"not a sequence\nAt dim {dim} there is {item!r:.30}, where its neighbours have a list of {size}."
                )
            if len(item) != size:
                raise ValueError(
                    f"expected sequence of length {size} at dim {dim} (got {len(item)})\n"
                    "A tensor is rectangular. Pad the rows to one length."
                )
        level = list(itertools.chain.from_iterable(level))
    else:
        if not set(map(type, level)) <= {bool, int, float}:
            level = [_checked_element(item) for item in level]
    return level


def _checked_element(item: Any) -> Any:
    if isinstance(item, Tensor):
        if item.numel() != 1:
            raise ValueError(
                "only one element tensors can be converted to Python scalars\nTo join tensors, use stack([...])."
            )
        return values_on(CPU, item, "number").reshape(())[()]
    if _is_nest(item):
        raise TypeError(
            f"must be real number, not {type(item).__name__}\n"
            "A tensor is rectangular, but here is a list among numbers."
        )
    if isinstance(item, np.ndarray | np.generic):
        return np.asarray(item)[()]
    if isinstance(item, int | float):
        return item if type(item) is bool else int(item) if isinstance(item, int) else float(item)
    if foreign.is_gpu_array(item):
        raise TypeError(
            "Could not infer dtype of a GPU array inside a list\n"
            "Make tensors of the arrays, and join those: stack([from_dlpack(each) for each in arrays])."
        )
    cure = (
        "tensorkit does not offer complex numbers."
        if isinstance(item, complex)
        else "A tensor is made of numbers, in lists or in an array."
    )
    raise RuntimeError(f"Could not infer dtype of {type(item).__name__}\n{cure}")


def _inferred_dtype(items: list[Any]) -> dtypes.dtype:
    samples = items if items and isinstance(items[0], np.ndarray) else {type(item): item for item in items}.values()
    found = {
        dtypes.of_numpy(each.dtype) if hasattr(each, "dtype") else promotion.common_dtype([each]) for each in samples
    }
    return functools.reduce(promotion.promote_types, found or [dtypes.default])


def _converted(items: list[Any], dtype: dtypes.dtype) -> Array:
    if dtype._kind is not Kind.INTEGER or isinstance(items[0], np.ndarray):
        return np.array(items, "float64" if dtype.is_floating_point else None)
    numbers = [item.item() if isinstance(item, np.generic) else item for item in items]
    for extreme in (min(numbers), max(numbers), *[each for each in numbers if each != each][:1]):
        if isinstance(extreme, int) and not -(2**63) <= extreme < 2**63:
            raise ValueError("Overflow when unpacking long long\nA tensor's integers have at most 64 bits.")
        type_info.fitted(extreme, dtype)
    return np.array(numbers, "int64")
