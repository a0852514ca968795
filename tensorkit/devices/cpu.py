"""Ordinary memory, through NumPy."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ..hints import Array, Namespace
from ..observer import Cause
from . import memory_guard, memory_limit, naming, numpy_namespace
from .backend import bytes_spanned, size_in_words
from .memory_guard import LARGE
from .running import copy_as

if TYPE_CHECKING:
    from ..declarations import Metadata


_BYTE = np.dtype(np.uint8)


IN_A_BROWSER = sys.platform == "emscripten"


def _installed_memory() -> int:
    if IN_A_BROWSER:  # WebAssembly can address 4 GiB, and an operation needs room for its inputs and its result.
        return 2**30
    sysconf = getattr(os, "sysconf", None)
    # Windows has no sysconf and needs none: it refuses a hopeless request itself, where Linux may grant it.
    return int(sysconf("SC_PHYS_PAGES") * sysconf("SC_PAGE_SIZE")) if sysconf else 2**62


def too_large_a_view(shape: Sequence[int], nbytes: int) -> RuntimeError:
    place = " in a browser tab" if IN_A_BROWSER else ""
    return RuntimeError(
        f"can't read a view of shape {list(shape)}: its elements add up to {size_in_words(nbytes)}\n"
        f"NumPy's limit{place} is {size_in_words(sys.maxsize)}, even if they share memory. Take a slice of it first."
    )


class CpuBackend:
    device = naming.device("cpu")
    xp: Namespace = numpy_namespace.namespace()
    is_simulated = False
    capacity = _installed_memory()

    def check_room(self, nbytes: int) -> None:
        if nbytes <= LARGE:
            memory_guard.count(nbytes)
        elif allowed := memory_guard.shortage(nbytes + memory_limit.HEADROOM):
            raise RuntimeError(
                f"can't allocate memory: you tried to allocate {nbytes} bytes\n"
                f"That is {size_in_words(nbytes)}. {allowed}"
            )
        if nbytes > self.capacity:
            place = " for one tensor in a browser tab, which is 1 GiB" if IN_A_BROWSER else ""
            raise RuntimeError(
                f"can't allocate memory: you tried to allocate {nbytes} bytes\n"
                f"That is {size_in_words(nbytes)}, more than this machine has{place}. "
                "Is one of the sizes a mistake?"
            )

    def guard_memory(self, kernel: Callable[..., Any], inputs: Sequence[Metadata], nbytes: int) -> Callable[..., Any]:
        return memory_guard.guarded(self, kernel, inputs, nbytes)

    def empty(self, metadata: Metadata) -> Array:
        if metadata.nbytes > LARGE:
            self.check_room(metadata.nbytes)
            array = np.ndarray(metadata.shape, metadata.numpy_dtype, None, 0, metadata.byte_strides)
            return memory_guard.claim(array) if memory_limit.exists() else array
        if metadata.is_row_major or not metadata.numel:
            return np.empty(metadata.shape, metadata.numpy_dtype)
        return np.ndarray(metadata.shape, metadata.numpy_dtype, None, 0, metadata.byte_strides)

    copy_as = copy_as

    def window(self, memory: Array, metadata: Metadata, offset: int) -> Array:
        if not metadata.numel:
            return np.empty(metadata.shape, metadata.numpy_dtype)
        start = offset * metadata.dtype.itemsize
        try:
            return np.ndarray(metadata.shape, metadata.numpy_dtype, memory, start, metadata.byte_strides)
        except ValueError:
            if metadata.nbytes <= sys.maxsize:
                raise
            raise too_large_a_view(metadata.shape, metadata.nbytes) from None

    def memory_under(self, array: Array) -> Array:
        if array.base is None or array.flags.c_contiguous:  # An array that owns its memory has no gaps either.
            return array.ravel("K").view(_BYTE)
        return as_strided(array, (bytes_spanned(array) // array.itemsize,), (array.itemsize,)).view(_BYTE)

    def address(self, array: Array) -> int:
        return int(array.ctypes.data) if array.size else 0

    def to_host(self, array: Array, cause: Cause = "check", source: object = None) -> NDArray[Any]:
        return np.asarray(array)

    def from_host(self, array: NDArray[Any], cause: Cause, source: object = None, non_blocking: bool = False) -> Array:
        return array


CPU = CpuBackend()
