"""The GPU: a real one through CuPy, or a simulated one."""

from ..devices.gpu import OutOfMemoryError
from ..namespaces import attribute_hooks
from ..ops.deprecated.typed_tensors import CUDA_TYPES
from .device_info import current_device, device_count, get_device_name, get_device_properties, is_available, simulate
from .memory import empty_cache, max_memory_allocated, memory_allocated, memory_reserved, reset_peak_memory_stats
from .seeds import get_rng_state, manual_seed, manual_seed_all, set_rng_state
from .timing import Event, synchronize

BoolTensor, ByteTensor, CharTensor, ShortTensor, IntTensor, LongTensor = CUDA_TYPES[:6]
HalfTensor, BFloat16Tensor, FloatTensor, DoubleTensor = CUDA_TYPES[6:]

__all__ = [
    "BFloat16Tensor",
    "BoolTensor",
    "ByteTensor",
    "CharTensor",
    "DoubleTensor",
    "Event",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "OutOfMemoryError",
    "ShortTensor",
    "current_device",
    "device_count",
    "empty_cache",
    "get_device_name",
    "get_device_properties",
    "get_rng_state",
    "is_available",
    "manual_seed",
    "manual_seed_all",
    "max_memory_allocated",
    "memory_allocated",
    "memory_reserved",
    "reset_peak_memory_stats",
    "set_rng_state",
    "simulate",
    "synchronize",
]

__getattr__, __dir__ = attribute_hooks(globals(), submodules=("amp",))
