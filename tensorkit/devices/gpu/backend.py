"""What the real GPU and the simulated one share: the bookkeeping of memory, and the one way across to it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ...hints import Array, Namespace
from ...observer import Cause, Listener, listeners, tell
from ..backend import size_in_words
from ..cpu import CPU
from ..naming import device
from ..running import copy_as

if TYPE_CHECKING:
    from ...declarations import Metadata, Tensor


BLOCK = 512  # memory is handed out in multiples of this many bytes, as in PyTorch and CuPy


class OutOfMemoryError(RuntimeError, MemoryError):  # Inside a sort, CuPy expects no error but a MemoryError.
    """The GPU has no room for a tensor. Nothing is harmed: free some memory and try again."""


class Gpu:
    device = device("cuda", 0)
    is_simulated: bool
    name: str
    capacity: int
    cupy: Namespace
    peak = last_refused = 0

    def crossing(
        self, cause: Cause, nbytes: int, source: Tensor | None = None, to_gpu: bool = False
    ) -> AbstractContextManager[None]:
        """Announce a transfer, which the block then makes. Every one comes through here."""
        if listeners and nbytes:
            tell(Listener.transfer, source, self.device if to_gpu else CPU.device, nbytes, cause)
        return self.open_bus()

    def open_bus(self) -> AbstractContextManager[None]:
        """A real GPU's is always open. The simulated one refuses a transfer outside this block."""
        return contextlib.nullcontext()

    def to_host(self, array: Array, cause: Cause = "check", source: Tensor | None = None) -> NDArray[Any]:
        with self.crossing(cause, array.nbytes, source):
            host: NDArray[Any] = array.get()
        return host

    def from_host(
        self, array: NDArray[Any], cause: Cause, source: Tensor | None = None, non_blocking: bool = False
    ) -> Array:
        with self.crossing(cause, array.nbytes, source, to_gpu=True):
            # CuPy does not copy a 0-d array but fills one, which turns -0.0 into 0.0.
            sent = self.cupy.asarray(array if array.ndim else array.reshape(1), blocking=not non_blocking)
        return sent if array.ndim else sent.reshape(())

    def allocated(self) -> int:
        raise NotImplementedError

    def reserved(self) -> int:
        """What is allocated, and what has been freed but is kept for reuse."""
        return self.allocated()

    def release_cache(self) -> None:
        """Hand freed memory back."""

    def synchronize(self) -> None:
        """Wait until all the work that was queued is done."""

    def pinned_bytes(self, nbytes: int) -> NDArray[Any]:
        """Host memory that the GPU can read directly."""
        raise NotImplementedError

    def check_room(self, nbytes: int) -> None:
        if nbytes > self.capacity - self.allocated():
            raise self.out_of_memory(nbytes)

    def guard_memory(self, kernel: Callable[..., Any], inputs: Sequence[Metadata], nbytes: int) -> Callable[..., Any]:
        """CuPy's allocator refuses by itself."""
        return kernel

    copy_as = copy_as

    def out_of_memory(self, nbytes: int) -> OutOfMemoryError:
        self.last_refused = nbytes
        return OutOfMemoryError(
            f"CUDA out of memory. Tried to allocate {size_in_words(nbytes)}. {self.name} has a total capacity of "
            f"{size_in_words(self.capacity)}, of which {size_in_words(self.allocated())} is allocated.\n"
            "Use a smaller batch, `del` tensors that you no longer need, or evaluate under no_grad()."
        )
