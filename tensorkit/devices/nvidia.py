"""A real GPU, through CuPy, which is imported only when one is first asked for."""

from __future__ import annotations

import functools
import importlib
import math
from typing import Any

from numpy.typing import NDArray

from ..dtypes import dtype
from ..hints import Array, Namespace, Shape
from ..strides import Geometry, span
from .gpu import Gpu
from .gpu_namespace import GpuNamespace

_NO_DEVICE = 100  # CUDA's status when the driver works but finds no GPU


@functools.cache
def find() -> CupyBackend | str:
    """The GPU, or else what is missing."""
    try:
        cupy = importlib.import_module("cupy")
    except ImportError as error:
        if error.name == "cupy":
            return 'CuPy is not installed. With an NVIDIA GPU, add it: pip install ".[cuda12]" or ".[cuda13]".'
        return f"CuPy is installed but cannot load NVIDIA's driver or libraries: {str(error).strip().splitlines()[0]}"
    if not hasattr(cupy, "cuda"):
        return f"CuPy is not installed: what `import cupy` finds is {cupy}."
    try:
        count = cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        if getattr(error, "status", None) != _NO_DEVICE:
            return f"CuPy is installed, but NVIDIA's driver is missing or too old ({error})."
        count = 0
    return CupyBackend(cupy) if count else "CuPy and NVIDIA's driver are installed, but there is no GPU device."


def _erf(array: Array) -> Array:
    return importlib.import_module("cupyx.scipy.special").erf(array)


class CupyBackend(Gpu):
    is_simulated = False

    def __init__(self, cupy: Any) -> None:
        self.cupy, self.pool = cupy, cupy.get_default_memory_pool()
        self.xp: Namespace = GpuNamespace(self, _erf, importlib.import_module("cupyx").errstate)
        properties = cupy.cuda.runtime.getDeviceProperties(0)
        self.name, self.capacity = properties["name"].decode(), properties["totalGlobalMem"]
        cupy.cuda.set_allocator(self._allocate)

    def _allocate(self, nbytes: int) -> Any:
        """CuPy's usual pool, watched for its peak and for running out."""
        try:
            memory = self.pool.malloc(nbytes)
        except MemoryError:
            raise self.out_of_memory(nbytes) from None
        self.peak = max(self.peak, self.pool.used_bytes())
        return memory

    def allocated(self) -> int:
        return int(self.pool.used_bytes())

    def reserved(self) -> int:
        return int(self.pool.total_bytes())

    def release_cache(self) -> None:
        self.pool.free_all_blocks()

    def synchronize(self) -> None:
        self.cupy.cuda.runtime.deviceSynchronize()

    def pinned_bytes(self, nbytes: int) -> NDArray[Any]:
        pinned: NDArray[Any] = importlib.import_module("cupyx").empty_pinned(nbytes, "uint8")
        return pinned

    def empty(self, shape: Shape, dtype: dtype) -> Array:
        self.check_room(math.prod(shape) * dtype.itemsize)
        return self.cupy.empty(shape, dtype._numpy)

    def window(self, memory: Array, dtype: dtype, geometry: Geometry) -> Array:
        shape, strides, offset = geometry
        if 0 in shape:
            return self.cupy.empty(shape, dtype._numpy)
        size = dtype.itemsize
        return self.cupy.ndarray(shape, dtype._numpy, memory.data + offset * size, [step * size for step in strides])

    def memory_under(self, array: Array) -> Array:
        length = span(Geometry(array.shape, tuple(step // array.itemsize for step in array.strides)))
        return self.cupy.ndarray((length * array.itemsize,), "uint8", array.data)

    def address(self, array: Array) -> int:
        return int(array.data.ptr) if array.size else 0

    def from_dlpack(self, source: Any) -> Array:
        return self.cupy.from_dlpack(source)
