"""A pretend GPU, for machines that have none. It has a GPU's rules and counters, and none of its speed."""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...hints import Array, Namespace
from .. import numpy_namespace
from ..cpu import CPU
from . import imitated_faults
from .backend import BLOCK, Gpu
from .imitation import DeviceArray, Imitation, bus
from .namespace import GpuNamespace

if TYPE_CHECKING:
    from ...declarations import Metadata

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

    def guard_memory(self, kernel: Callable[..., Any], inputs: Sequence[Metadata], nbytes: int) -> Callable[..., Any]:
        """Its arrays take up main memory too, and are counted only after they are made. So ask first."""
        guarded = CPU.guard_memory(kernel, inputs, nbytes)

        def call(*arrays: Any) -> Any:
            self.check_room(nbytes)
            return guarded(*arrays)

        return call

    def empty(self, metadata: Metadata) -> Array:
        self.check_room(metadata.nbytes)
        return self.adopt(CPU.empty(metadata))

    def window(self, memory: Array, metadata: Metadata, offset: int) -> Array:
        return self.adopt(CPU.window(memory._host, metadata, offset))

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
