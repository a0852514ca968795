"""Data crossing between the host and a GPU, and the rule that an operation keeps to one side."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..devices import CPU, Backend
from ..hints import Array
from ..lines import PACKAGE_FOLDER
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


def note_reading(tensor: Tensor, cause: str, nbytes: int | None = None) -> None:
    """Python is about to look at a tensor's values. On a GPU that is a transfer, although no `to` is in sight."""
    if listeners and tensor._backend is not CPU and _asked_by_learner():
        tell(Listener.transfer, tensor, CPU.device, tensor.nbytes if nbytes is None else nbytes, cause)


def _asked_by_learner() -> bool:
    """Our own checks look at values too. PyTorch would not, so those do not count."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.endswith(_READERS):
        frame = frame.f_back
    return not frame.f_code.co_filename.startswith(PACKAGE_FOLDER)


_READERS = ("transfers.py", "scalars.py", "printing.py", "parameter.py", "return_types.py", "boundary.py")


def common_backend(tensors: Sequence[Tensor]) -> Backend:
    backend = tensors[0]._backend
    for each in tensors:
        if each._backend is not backend:
            raise _on_two_devices(tensors)
    return backend


def _on_two_devices(tensors: Sequence[Tensor]) -> RuntimeError:
    places = "".join(
        f"\n  operand {number}, of shape {list(each.shape)}, "
        f"is on {each.device}{' (simulated)' * each._backend.is_simulated}"
        for number, each in enumerate(tensors[:6], 1)
    )
    return RuntimeError(
        f"Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu!{places}\n"
        "Move one, and keep the result: x = x.to('cuda'). A module moves in place: model.to('cuda')."
    )


def beside(tensor: Tensor, other: Tensor) -> Tensor:
    """A 0-d tensor on the CPU is as good as a number, so it may follow another tensor onto a GPU."""
    return tensor.to(other.device) if tensor._backend is CPU is not other._backend and not tensor.ndim else tensor
