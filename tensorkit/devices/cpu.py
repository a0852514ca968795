"""Ordinary memory, through NumPy."""

from __future__ import annotations

import math
import os
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ..dtypes import dtype
from ..hints import Array, Namespace, Shape
from ..observer import Cause
from ..strides import Geometry, span
from . import memory_limit, naming, numpy_namespace
from .backend import size_in_words

ALWAYS_FITS = 2**22  # bytes. Asking how much memory is left would cost more than making so small a tensor.
SMALL = ALWAYS_FITS // 8  # elements


def _installed_memory() -> int:
    sysconf = getattr(os, "sysconf", None)
    # Windows has no sysconf and needs none: it refuses a hopeless request itself, where Linux may grant it.
    return int(sysconf("SC_PHYS_PAGES") * sysconf("SC_PAGE_SIZE")) if sysconf else 2**62


class CpuBackend:
    device = naming.device("cpu")
    xp: Namespace = numpy_namespace
    is_simulated = False
    capacity = _installed_memory()

    def check_room(self, nbytes: int) -> None:
        if nbytes <= ALWAYS_FITS:
            return
        if (allowed := memory_limit.tightest()) and nbytes > allowed.for_tensors:
            raise RuntimeError(
                f"can't allocate memory: you tried to allocate {nbytes} bytes\n"
                f"That is {size_in_words(nbytes)}. {allowed}"
            )
        if nbytes > self.capacity:
            raise RuntimeError(
                f"can't allocate memory: you tried to allocate {nbytes} bytes\n"
                f"That is {nbytes // 2**30:,} GiB, more than this machine has. Is one of the sizes a mistake?"
            )

    def empty(self, shape: Shape, dtype: dtype) -> Array:
        self.check_room(math.prod(shape) * dtype.itemsize)
        return np.empty(shape, dtype._numpy)

    def window(self, memory: Array, dtype: dtype, geometry: Geometry) -> Array:
        shape, strides, offset = geometry
        if 0 in shape:
            return np.empty(shape, dtype._numpy)
        size = dtype.itemsize
        return np.ndarray(shape, dtype._numpy, memory, offset * size, [stride * size for stride in strides])

    def memory_under(self, array: Array) -> Array:
        if array.flags.c_contiguous:
            return array.reshape(-1).view(np.uint8)
        length = span(Geometry(array.shape, tuple(step // array.itemsize for step in array.strides)))
        return as_strided(array, (length,), (array.itemsize,)).view(np.uint8)

    def address(self, array: Array) -> int:
        return int(array.ctypes.data) if array.size else 0

    def to_host(self, array: Array, cause: Cause = "check", source: object = None) -> NDArray[Any]:
        return np.asarray(array)

    def from_host(self, array: NDArray[Any], cause: Cause, source: object = None, non_blocking: bool = False) -> Array:
        return array


CPU = CpuBackend()
