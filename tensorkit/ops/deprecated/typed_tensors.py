"""The old way to make tensors and to name their types: `Tensor(2, 3)`, `LongTensor([1])`, `x.type()`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...data_types.default import set_default_dtype
from ...data_types.parsing import parse_dtype
from ...devices import DeviceLike, backend_for, registry
from ...devices import device as Device
from ...errors import dtype_errors
from ...errors.lines import warn
from ...hints import Ints
from ..creation import factories, from_data, interop
from ..creation.nested_lists import is_labeled

__all__ = [
    "BFloat16Tensor",
    "BoolTensor",
    "ByteTensor",
    "CharTensor",
    "DoubleTensor",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "ShortTensor",
    "set_default_tensor_type",
]


@public
def new(
    self: Tensor, *args: Any, device: DeviceLike = None, size: Ints | None = None, other: Tensor | None = None
) -> Tensor:
    """A new tensor with this one's dtype and device. Integers are a shape to leave uninitialized; a list is copied.

    >>> tensor([1.0]).new([2, 3]), tensor([1.0]).new(2, 3).shape
    (tensor([2., 3.]), torch.Size([2, 3]))
    """
    return construct(
        self.dtype, args if other is None else (*args, other), self.device if device is None else device, size
    )


def construct(
    dtype: dtypes.dtype, args: tuple[Any, ...], device: DeviceLike, size: Ints | None = None, any_tensor: bool = False
) -> Tensor:
    device = registry.default.device if device is None else device  # `with device(...)` does not reach the old way.
    data = args[0] if len(args) == 1 and size is None else None
    if isinstance(data, Tensor):
        if data.dtype is not dtype and not any_tensor:
            raise TypeError(
                f"expected {dtype._old_name} (got {data.dtype._old_name})\n"
                f"Convert it with {dtype_errors.cast_to(dtype)}."
            )
        return data[...]
    if isinstance(data, np.ndarray):
        return interop.around(data).to(device, dtype)
    if (isinstance(data, Sequence) and not isinstance(data, shapes.Size)) or is_labeled(data):
        return from_data.copied(data, dtype=dtype, device=device)
    if len(args) == 1 and not isinstance(args[0], int | np.integer | shapes.Size):
        raise TypeError(
            f"new(): data must be a sequence (got {type(args[0]).__name__})\n"
            "With a capital T, bare numbers are a shape. For a value, use tensor(...) with a small t."
        )
    return factories.empty(shapes.variadic(args, size) if args or size is not None else 0, dtype=dtype, device=device)


class TensorType(type):
    """No tensor is really of these classes. Calling one gives a plain Tensor, and `isinstance` looks at the dtype."""

    dtype: dtypes.dtype
    is_cuda: bool

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor) and (instance.dtype, instance.device.type) == (cls.dtype, cls._place)

    @public
    def __call__(cls, *args: Any, device: DeviceLike = None, size: Ints | None = None) -> Tensor:
        if device is not None and (Device(device).type == "cuda") != cls.is_cuda:
            raise RuntimeError(
                f"legacy constructor expects device type: {cls._place} but device type: {device} was passed"
            )
        return construct(cls.dtype, args, cls._place if device is None else device, size)

    @property
    def _place(cls) -> str:
        return "cuda" if cls.is_cuda else "cpu"


def _tensor_type(dtype: dtypes.dtype, is_cuda: bool = False) -> TensorType:
    name = f"{dtype._old_name}Tensor"
    doc = f"""A new {dtype._name} tensor. Integers are a shape to leave uninitialized; a list is copied.

    >>> {name}(2, 3).shape, {name}([2, 3]).shape
    (torch.Size([2, 3]), torch.Size([2]))
    """
    return TensorType(
        name, (), {"dtype": dtype, "is_cuda": is_cuda, "__module__": "tensorkit" + ".cuda" * is_cuda, "__doc__": doc}
    )


BoolTensor = _tensor_type(dtypes.bool_)
ByteTensor = _tensor_type(dtypes.uint8)
CharTensor = _tensor_type(dtypes.int8)
ShortTensor = _tensor_type(dtypes.int16)
IntTensor = _tensor_type(dtypes.int32)
LongTensor = _tensor_type(dtypes.int64)
HalfTensor = _tensor_type(dtypes.float16)
BFloat16Tensor = _tensor_type(dtypes.bfloat16)
FloatTensor = _tensor_type(dtypes.float32)
DoubleTensor = _tensor_type(dtypes.float64)


CUDA_TYPES = [_tensor_type(each, is_cuda=True) for each in dtypes.ALL]


def _name(dtype: dtypes.dtype, place: str) -> str:
    return f"torch{'' if place == 'cpu' else '.' + place}.{dtype._old_name}Tensor"


def _meaning(given: Any) -> tuple[str | None, dtypes.dtype]:
    """The device, if any is implied, and the dtype."""
    if isinstance(given, TensorType):
        return given._place, given.dtype
    if given is Tensor:
        return "cpu", dtypes.default
    if not isinstance(given, str):
        return None, parse_dtype(given)
    for dtype, place in itertools.product(dtypes.ALL, ("cpu", "cuda")):
        if given.replace("tensorkit", "torch") == _name(dtype, place):
            return place, dtype
    raise ValueError(f"invalid type: '{given}'. Write it like 'torch.FloatTensor'.")


@public
def type_(self: Tensor, dtype: Any = None, non_blocking: bool = False) -> Any:
    """The old name of this tensor's type. Given a dtype or such a name, a copy in it, unless nothing would change.

    >>> zeros(1).type(), zeros(1).type(LongTensor)
    ('torch.FloatTensor', tensor([0]))
    """
    if dtype is None:
        return _name(self.dtype, self.device.type)
    return self.to(*_meaning(dtype), non_blocking=non_blocking)


@public
def set_default_tensor_type(t: Any) -> None:
    """The old form of `set_default_dtype`.

    >>> set_default_tensor_type(FloatTensor)
    """
    if not isinstance(t, TensorType | str):
        raise TypeError(f"invalid type object: only floating-point types such as FloatTensor are supported, not {t!r}")
    place, dtype = _meaning(t)
    backend = backend_for(place)
    set_default_dtype(dtype)
    registry.default = backend
    warn("set_default_tensor_type() is deprecated. Use set_default_dtype().")
