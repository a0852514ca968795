"""How much of the GPU's memory is in use. Without a GPU, each figure is 0."""

from __future__ import annotations

from ..boundary import public
from ..devices import DeviceLike
from .device_info import is_available, named_gpu


@public
def memory_allocated(device: DeviceLike = None) -> int:
    """The bytes that live storages take up. Each is rounded up to a multiple of 512.

    >>> before, x = cuda.memory_allocated(), zeros(10, device="cuda")
    >>> cuda.memory_allocated() - before
    512
    """
    return named_gpu(device).allocated() if is_available() else 0


@public
def max_memory_allocated(device: DeviceLike = None) -> int:
    """The most that `memory_allocated` has been, temporaries included.

    >>> cuda.max_memory_allocated() >= cuda.memory_allocated()
    True
    """
    return named_gpu(device).peak if is_available() else 0


@public
def reset_peak_memory_stats(device: DeviceLike = None) -> None:
    """Start `max_memory_allocated` again from what is allocated now.

    >>> cuda.reset_peak_memory_stats()
    """
    gpu = named_gpu(device)
    gpu.peak = gpu.allocated()


@public
def memory_reserved(device: DeviceLike = None) -> int:
    """What is allocated, and what has been freed but is kept for reuse. The simulated GPU keeps nothing.

    >>> cuda.memory_reserved() >= cuda.memory_allocated()
    True
    """
    return named_gpu(device).reserved() if is_available() else 0


def empty_cache() -> None:
    """Hand back the memory that is kept for reuse. It frees no tensor: only dropping its last name does that.

    >>> cuda.empty_cache()
    """
    if is_available():
        named_gpu().release_cache()
