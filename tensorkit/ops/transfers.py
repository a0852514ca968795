"""Data crossing between the host and a GPU, and the rule that an operation keeps to one side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..devices import CPU, Backend
from ..devices.backend import on_two_devices
from ..hints import Array
from ..observer import Cause

if TYPE_CHECKING:
    from .._tensor import Tensor


def values_on(backend: Backend, tensor: Tensor, cause: Cause, non_blocking: bool = False) -> Array:
    """The tensor's array if it is on that device already, and otherwise a copy there."""
    if tensor._backend is backend:
        return tensor._array
    on_host = tensor._backend.to_host(tensor._array, cause, tensor)
    return backend.from_host(on_host, cause, tensor, non_blocking and tensor.is_pinned())


def value_of(tensor: Tensor, cause: Cause) -> Any:
    """A tensor's one element, as a Python number."""
    return (tensor._array if tensor._backend is CPU else values_on(CPU, tensor, cause)).item()


def common_backend(tensors: Sequence[Tensor]) -> Backend:
    backend = tensors[0]._backend
    for each in tensors:
        if each._backend is not backend:
            raise on_two_devices(tensors)
    return backend
