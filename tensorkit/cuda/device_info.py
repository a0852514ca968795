"""Whether there is a GPU and which, and switching the simulated one on."""

from __future__ import annotations

from typing import NamedTuple

from ..boundary import public
from ..devices import CPU, DeviceLike, registry
from ..devices.gpu import Gpu
from ..devices.naming import chosen


@public
def simulate(enabled: bool = True, *, capacity: int | None = None) -> None:
    """Make "cuda" a simulated GPU with `capacity` bytes (1 GiB if left out). It has the rules, and not the speed.

    >>> cuda.simulate()
    >>> ones(2).cuda()
    tensor([1., 1.], device='cuda:0')
    >>> cuda.simulate(False)
    """
    from ..devices.gpu.simulated import DEFAULT_CAPACITY, SIMULATED

    if not isinstance(enabled, bool):
        raise TypeError(f"argument 'enabled' must be bool, not {type(enabled).__name__}. For a size, use capacity=.")
    if capacity is not None and (not enabled or type(capacity) is not int or capacity <= 0):
        raise ValueError(f"capacity must be a positive integer, in bytes, for a GPU that is on, not {capacity!r}")
    if registry.simulating != enabled:
        registry.default = CPU
        if chosen.default and chosen.default.type == "cuda":
            chosen.default = None
    registry.simulating, SIMULATED.capacity = enabled, capacity or DEFAULT_CAPACITY


def is_available() -> bool:
    """Whether tensors can be put on a GPU, real or simulated.

    >>> device = "cuda" if cuda.is_available() else "cpu"
    """
    return not isinstance(registry.find_gpu(), str)


def device_count() -> int:
    """How many GPUs can be used: 1 or 0.

    >>> cuda.device_count() == cuda.is_available()
    True
    """
    return int(is_available())


def named_gpu(device: DeviceLike = None) -> Gpu:
    backend = registry.backend_for("cuda" if device is None else device)
    if not isinstance(backend, Gpu):
        raise ValueError(f"Expected a cuda device, but got: {device}")
    return backend


@public
def current_device() -> int:
    """The number of the GPU in use.

    >>> cuda.current_device()
    0
    """
    return named_gpu().device.index or 0


@public
def get_device_name(device: DeviceLike = None) -> str:
    """The GPU's name.

    >>> cuda.get_device_name()
    'Simulated GPU'
    """
    return named_gpu(device).name


class DeviceProperties(NamedTuple):
    name: str
    total_memory: int


@public
def get_device_properties(device: DeviceLike = None) -> DeviceProperties:
    """The GPU's name, and its memory in bytes.

    >>> cuda.get_device_properties(0)
    DeviceProperties(name='Simulated GPU', total_memory=1073741824)
    """
    gpu = named_gpu(device)
    return DeviceProperties(gpu.name, gpu.capacity)
