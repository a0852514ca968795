"""Data crossing between the host and a GPU, and the rule that an operation keeps to one side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..devices import CPU, Backend
from ..devices.backend import on_two_devices
from ..hints import Array
from ..observer import Listener, listeners, tell

if TYPE_CHECKING:
    from .._tensor import Tensor


def values_on(backend: Backend, tensor: Tensor, cause: str, non_blocking: bool = False) -> Array:
    """The tensor's array if it is on that device already, and otherwise a copy there."""
    if tensor._backend is backend:
        return tensor._array
    if listeners and tensor.numel():
        tell(Listener.transfer, tensor, backend.device, tensor.nbytes, cause)
    return backend.from_host(tensor._backend.to_host(tensor._array), non_blocking and tensor.is_pinned())


def common_backend(tensors: Sequence[Tensor]) -> Backend:
    backend = tensors[0]._backend
    for each in tensors:
        if each._backend is not backend:
            raise on_two_devices(tensors)
    return backend


def beside(tensor: Tensor, other: Tensor) -> Tensor:
    """A 0-d tensor on the CPU is as good as a number, so it may follow another tensor onto a GPU."""
    return tensor.to(other.device) if tensor._backend is CPU is not other._backend and not tensor.ndim else tensor
