"""A real GPU, through CuPy, which is imported only when one is first asked for."""

from __future__ import annotations

import functools
import importlib
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ...hints import Array, Namespace
from ..backend import bytes_spanned
from .backend import Gpu
from .namespace import GpuNamespace

if TYPE_CHECKING:
    from ...declarations import Metadata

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

    def empty(self, metadata: Metadata) -> Array:
        self.check_room(metadata.nbytes)
        array = self.cupy.empty(metadata.shape, metadata.numpy_dtype)
        return array if array.strides == metadata.byte_strides else self.window(array, metadata, 0)

    def window(self, memory: Array, metadata: Metadata, offset: int) -> Array:
        if not metadata.numel:
            return self.cupy.empty(metadata.shape, metadata.numpy_dtype)
        start = memory.data + offset * metadata.dtype.itemsize
        return self.cupy.ndarray(metadata.shape, metadata.numpy_dtype, start, metadata.byte_strides)

    def memory_under(self, array: Array) -> Array:
        return self.cupy.ndarray((bytes_spanned(array),), "uint8", array.data)

    def address(self, array: Array) -> int:
        return int(array.data.ptr) if array.size else 0

    def from_dlpack(self, source: Any) -> Array:
        return self.cupy.from_dlpack(source)
