"""What the real GPU and the simulated one share: the bookkeeping of memory."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from .backend import size_in_words
from .naming import device

BLOCK = 512  # memory is handed out in multiples of this many bytes, as in PyTorch and CuPy


class OutOfMemoryError(RuntimeError):
    """The GPU has no room for a tensor. Nothing is harmed: free some memory and try again."""


class Gpu:
    device = device("cuda", 0)
    is_simulated: bool
    name: str
    capacity: int
    peak = 0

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

    def out_of_memory(self, nbytes: int) -> OutOfMemoryError:
        return OutOfMemoryError(
            f"CUDA out of memory. Tried to allocate {size_in_words(nbytes)}. {self.name} has a total capacity of "
            f"{size_in_words(self.capacity)}, of which {size_in_words(self.allocated())} is allocated.\n"
            "Use a smaller batch, `del` tensors that you no longer need, or evaluate under no_grad()."
        )
