"""The `meta` device, whose tensors have a dtype, a shape and strides, but no memory and so no values.

An operation on it is its rule alone: `forward` never runs. So a model of any size can be built, run and
differentiated in a moment, to learn its shapes or to count its parameters.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ..hints import Array, Namespace, Shape
from ..observer import Cause
from . import naming
from .backend import bytes_spanned
from .cpu import CPU

if TYPE_CHECKING:
    from ..declarations import Metadata

_ADVICE = "A meta tensor has a shape and a dtype, but no values."
_BYTE = np.dtype(np.uint8)


def no_values(cause: Cause) -> RuntimeError:
    if cause in ("item", "if", "number", "compare", "check", "size"):
        return RuntimeError(f"Tensor.item() cannot be called on meta tensors\n{_ADVICE} This call needs to read one.")
    return NotImplementedError(
        f"Cannot copy out of meta tensor; no data!\n{_ADVICE} To get memory that you then fill, use "
        "empty_like(x, device='cpu') or model.to_empty(device='cpu')."
    )


def shape_depends_on_values() -> NotImplementedError:
    return NotImplementedError(
        f"attempted to run this operator with Meta tensors, but its result's shape depends on the values\n{_ADVICE}"
    )


class MetaArray:
    """An array's outline. Writing to it does nothing, and reading from it is an error."""

    base = None

    def __init__(self, dtype: np.dtype[Any], shape: Shape, strides: Shape, address: int = 0) -> None:
        self.dtype, self.shape, self.strides, self.address = dtype, shape, strides, address
        self.itemsize = dtype.itemsize

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def copy(self) -> MetaArray:
        return MetaArray(self.dtype, self.shape, self.strides)

    def astype(self, dtype: np.dtype[Any], copy: bool = True) -> MetaArray:
        return MetaArray(dtype, self.shape, tuple(step // self.itemsize * dtype.itemsize for step in self.strides))

    def __setitem__(self, key: object, values: object) -> None:
        pass

    def __iadd__(self, values: object) -> MetaArray:
        return self

    def _read(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise no_values("check")

    __array__ = __getitem__ = __lt__ = __le__ = __gt__ = __ge__ = item = all = any = max = min = sum = _read


# What every kernel gives. No result has these strides, so `match_rule` always replaces it with what the rule says.
NOT_COMPUTED = MetaArray(_BYTE, (0,), (-1,))


class MetaNamespace:
    """Rules may ask it what they would ask NumPy's."""

    def asarray(self, array: MetaArray) -> MetaArray:
        return array

    def read(self, array: MetaArray, cause: Cause) -> NoReturn:
        raise no_values(cause)

    def __getattr__(self, name: str) -> Any:
        return getattr(CPU.xp, name)


class MetaBackend:
    device = naming.device("meta")
    xp: Namespace = MetaNamespace()
    is_simulated = False

    def check_room(self, nbytes: int) -> None:
        """Everything fits."""

    def guard_memory(self, kernel: Callable[..., Any], inputs: Sequence[Metadata], nbytes: int) -> Callable[..., Any]:
        return lambda inputs: NOT_COMPUTED

    def empty(self, metadata: Metadata) -> Array:
        return MetaArray(metadata.numpy_dtype, metadata.shape, metadata.byte_strides)

    def copy_as(self, array: Array, metadata: Metadata) -> Array:
        return self.empty(metadata)

    def window(self, memory: Array, metadata: Metadata, offset: int) -> Array:
        """Every storage is at address 0, as in PyTorch."""
        return MetaArray(metadata.numpy_dtype, metadata.shape, metadata.byte_strides, offset * metadata.dtype.itemsize)

    def memory_under(self, array: Array) -> Array:
        return MetaArray(_BYTE, (bytes_spanned(array),), (1,))

    def address(self, array: Array) -> int:
        return int(array.address) if array.size else 0

    def to_host(self, array: Array, cause: Cause = "check", source: object = None) -> NDArray[Any]:
        raise no_values(cause)

    def from_host(self, array: NDArray[Any], cause: Cause, source: object = None, non_blocking: bool = False) -> Array:
        return MetaArray(array.dtype, array.shape, array.strides)


META = MetaBackend()
