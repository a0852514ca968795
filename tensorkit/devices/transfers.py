"""Data crossing between the host and a GPU, and the rule that an operation keeps to one side."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..hints import Array
from ..observer import Cause
from .backend import Backend, on_two_devices
from .cpu import CPU
from .meta import META

if TYPE_CHECKING:
    from ..declarations import Tensor


def values_on(backend: Backend, tensor: Tensor, cause: Cause, non_blocking: bool = False) -> Array:
    """The tensor's array if it is on that device already, and otherwise a copy there."""
    if tensor._backend is backend:
        return tensor._array
    if backend is META:  # No values are wanted, so none cross.
        return META.empty(tensor._metadata.preserved)
    on_host = tensor._backend.to_host(tensor._array, cause, tensor)
    return backend.from_host(
        on_host, cause, tensor, non_blocking and tensor._storage is not None and tensor._storage._pinned
    )


def value_of(tensor: Tensor, cause: Cause) -> Any:
    """A tensor's one element, as a Python number."""
    return (tensor._array if tensor._backend is CPU else values_on(CPU, tensor, cause)).item()


def as_lists(array: Array) -> Any:
    """Python's numbers and lists take many times the memory of the array on the host that they come from."""
    if array.size > 64:
        rows = sum(math.prod(array.shape[:dim]) for dim in range(array.ndim))
        CPU.check_room((8 if array.itemsize == 1 else 40) * array.size + 80 * rows)
    return array.tolist()


def common_backend(tensors: Sequence[Tensor]) -> Backend:
    backend = tensors[0]._backend
    for each in tensors:
        if each._backend is not backend:
            raise on_two_devices([each._metadata for each in tensors])
    return backend
