"""A pretend GPU, for machines that have none. It has a GPU's rules and counters, and none of its speed."""

from __future__ import annotations

import math
import weakref
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import dtype
from ..hints import Array, Namespace, Shape
from ..strides import Geometry
from . import imitated_faults, numpy_namespace
from .cpu import CPU
from .gpu import BLOCK, Gpu
from .gpu_namespace import GpuNamespace
from .imitation import DeviceArray, Imitation, bus

DEFAULT_CAPACITY = 2**30


class SimulatedBackend(Gpu):
    is_simulated = True
    name = "Simulated GPU"
    capacity = DEFAULT_CAPACITY

    def __init__(self) -> None:
        self._blocks: dict[int, int] = {}  # the size of each block that is alive, by the id of its owner
        self._allocated = 0
        self.cupy = Imitation(self.adopt)
        self.xp: Namespace = GpuNamespace(self, self._erf, imitated_faults.errstate)

    def _erf(self, array: Array) -> Array:
        return self.adopt(numpy_namespace.erf(array._host))

    def adopt(self, host: Any) -> DeviceArray:
        """Count an array's memory as the device's, until its last view is gone."""
        owner = host = np.asarray(host)
        while isinstance(owner.base, np.ndarray):
            owner = owner.base
        if id(owner) not in self._blocks:
            size = math.ceil(owner.nbytes / BLOCK) * BLOCK
            self.check_room(size)
            self._blocks[id(owner)] = size
            self._allocated += size
            self.peak = max(self.peak, self._allocated)
            weakref.finalize(owner, self._free, id(owner))
        return DeviceArray(host, self.adopt)

    def _free(self, owner: int) -> None:
        self._allocated -= self._blocks.pop(owner)

    def allocated(self) -> int:
        return self._allocated

    def pinned_bytes(self, nbytes: int) -> NDArray[Any]:
        return np.empty(nbytes, np.uint8)

    def empty(self, shape: Shape, dtype: dtype) -> Array:
        self.check_room(math.prod(shape) * dtype.itemsize)
        return self.adopt(CPU.empty(shape, dtype))

    def window(self, memory: Array, dtype: dtype, geometry: Geometry) -> Array:
        return self.adopt(CPU.window(memory._host, dtype, geometry))

    def memory_under(self, array: Array) -> Array:
        return DeviceArray(CPU.memory_under(array._host), self.adopt)

    def address(self, array: Array) -> int:
        return CPU.address(array._host)

    def open_bus(self) -> AbstractContextManager[None]:
        return bus.opened()

    def from_dlpack(self, source: Any) -> Array:
        if not isinstance(array := getattr(source, "_array", source), DeviceArray):
            raise BufferError("The simulated GPU cannot share memory with a real one.")
        return array


SIMULATED = SimulatedBackend()
