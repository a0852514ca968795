"""What a device has to provide."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from numpy.typing import NDArray

from ..hints import Array, Namespace
from ..observer import Cause
from .naming import device

if TYPE_CHECKING:
    from ..declarations import Metadata, Tensor


class Backend(Hashable, Protocol):
    device: device
    xp: Namespace
    is_simulated: bool

    def check_room(self, nbytes: int) -> None:
        """Refuse an allocation that cannot succeed."""

    def guard_memory(self, kernel: Callable[..., Any], inputs: Sequence[Metadata], nbytes: int) -> Callable[..., Any]:
        """What to run in place of a kernel, so that it raises where it or its result of `nbytes` would not fit."""

    def empty(self, metadata: Metadata) -> Array:
        """An array of uninitialized memory, whose strides leave no gaps."""

    def copy_as(self, array: Array, metadata: Metadata) -> Array:
        """An array's values in fresh memory, with this dtype and these strides."""

    def window(self, memory: Array, metadata: Metadata, offset: int) -> Array:
        """An array that reads the flat bytes `memory` through a shape, strides and an offset."""

    def memory_under(self, array: Array) -> Array:
        """The flat bytes from an array's first element to its last."""

    def address(self, array: Array) -> int:
        """Where an array's first element is."""

    def to_host(self, array: Array, cause: Cause = "check", source: Tensor | None = None) -> NDArray[Any]:
        """The values as a NumPy array, for reading only: it may or may not be a copy."""

    def from_host(
        self, array: NDArray[Any], cause: Cause, source: Tensor | None = None, non_blocking: bool = False
    ) -> Array:
        """The values as one of this device's arrays, for reading only."""


def bytes_spanned(array: Array) -> int:
    """From the start of an array's first element to the end of its last."""
    if not array.size:
        return 0
    return int(array.itemsize + sum((size - 1) * step for size, step in zip(array.shape, array.strides, strict=True)))


def size_in_words(nbytes: int) -> str:
    for unit, size in ("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10):
        if nbytes >= size:
            return f"{nbytes / size:.2f} {unit}"
    return f"{nbytes} bytes"


def on_two_devices(tensors: Sequence[Metadata]) -> RuntimeError:
    places = "".join(
        f"\n  operand {number}, of shape {list(each.shape)}, "
        f"is on {each.backend.device}{' (simulated)' * each.backend.is_simulated}"
        for number, each in enumerate(tensors[:6], 1)
    )
    devices = list(dict.fromkeys(each.backend.device.type for each in tensors))
    if "meta" in devices:
        return RuntimeError(
            f"Tensor on device {devices[-1]} is not on the expected device {devices[0]}!{places}\n"
            "A meta tensor has no values to compute with. To work out only shapes, move the others: x.to('meta')."
        )
    return RuntimeError(
        f"Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu!{places}\n"
        "Move one, and keep the result: x = x.to('cuda'). A module moves in place: model.to('cuda')."
    )
