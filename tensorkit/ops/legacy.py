"""The old way to make tensors and to name their types: `Tensor(2, 3)`, `LongTensor([1])`, `x.type()`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _tensor, dtypes, shapes
from ..boundary import public
from ..devices import DeviceLike
from ..hints import Ints
from ..lines import warn
from . import checks, creation, from_data, interop

if TYPE_CHECKING:
    from .._tensor import Tensor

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
def new(self: Tensor, *args: Any, device: DeviceLike = None, size: Ints | None = None) -> Tensor:
    """A new tensor with this one's dtype and device. Integers are a shape to leave uninitialised; a list is copied.

    >>> tensor([1.0]).new([2, 3]), tensor([1.0]).new(2, 3).shape
    (tensor([2., 3.]), torch.Size([2, 3]))
    """
    return construct(self.dtype, args, self.device if device is None else device, size)


def construct(
    dtype: dtypes.dtype, args: tuple[Any, ...], device: DeviceLike, size: Ints | None = None, any_tensor: bool = False
) -> Tensor:
    data = args[0] if len(args) == 1 and size is None else None
    if isinstance(data, _tensor.Tensor):
        if data.dtype is not dtype and not any_tensor:
            raise TypeError(
                f"expected {dtype._old_name} (got {data.dtype._old_name})\nConvert it with {checks.cast_to(dtype)}."
            )
        return data[...]
    if isinstance(data, np.ndarray):
        return interop.around(data).to(device, dtype)
    if isinstance(data, Sequence) and not isinstance(data, shapes.Size):
        return from_data.copied(data, dtype=dtype, device=device)
    if len(args) == 1 and not isinstance(args[0], int | np.integer | shapes.Size):
        raise TypeError(
            f"new(): data must be a sequence (got {type(args[0]).__name__})\n"
            "With a capital T, bare numbers are a shape. For a value, use tensor(...) with a small t."
        )
    return creation.empty(
        shapes.spread_or_packed(args, size) if args or size is not None else 0, dtype=dtype, device=device
    )


class TensorType(type):
    """No tensor is really of these classes. Calling one gives a plain Tensor, and `isinstance` looks at the dtype."""

    dtype: dtypes.dtype
    is_cuda = False

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _tensor.Tensor) and instance.dtype is cls.dtype

    @public
    def __call__(cls, *args: Any, device: DeviceLike = None, size: Ints | None = None) -> Tensor:
        return construct(cls.dtype, args, device, size)


def _tensor_type(dtype: dtypes.dtype) -> TensorType:
    name = f"{dtype._old_name}Tensor"
    doc = f"""A new {dtype._name} tensor. Integers are a shape to leave uninitialised; a list is copied.

    >>> {name}(2, 3).shape, {name}([2, 3]).shape
    (torch.Size([2, 3]), torch.Size([2]))
    """
    return TensorType(name, (), {"dtype": dtype, "__module__": "tensorkit", "__doc__": doc})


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


def _dtype_of(given: Any) -> dtypes.dtype:
    if isinstance(given, TensorType):
        return given.dtype
    if given is _tensor.Tensor:
        return dtypes.get_default_dtype()
    if not isinstance(given, str):
        return dtypes.parse(given)
    for each in dtypes.ALL:
        if given in (f"torch.{each._old_name}Tensor", f"tensorkit.{each._old_name}Tensor"):
            return each
    raise ValueError(f"invalid type: '{given}'. Write it like 'torch.FloatTensor'.")


@public
def type_(self: Tensor, dtype: Any = None, non_blocking: bool = False) -> Any:
    """The old name of this tensor's type. Given a dtype or such a name, a copy in it, unless nothing would change.

    >>> zeros(1).type(), zeros(1).type(LongTensor)
    ('torch.FloatTensor', tensor([0]))
    """
    if dtype is None:
        return f"torch.{self.dtype._old_name}Tensor"
    return self.to(_dtype_of(dtype), non_blocking=non_blocking)


@public
def set_default_tensor_type(t: Any) -> None:
    """The old form of `set_default_dtype`.

    >>> set_default_tensor_type(FloatTensor)
    """
    if not isinstance(t, TensorType | str):
        raise TypeError(f"invalid type object: only floating-point types such as FloatTensor are supported, not {t!r}")
    dtypes.set_default_dtype(_dtype_of(t))
    warn("set_default_tensor_type() is deprecated. Use set_default_dtype().")
