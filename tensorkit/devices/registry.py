"""Finding the back end that a `device=` argument names."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypeAlias

from .backend import Backend
from .cpu import CPU
from .meta import META
from .naming import chosen, device

if TYPE_CHECKING:
    from .gpu.nvidia import CupyBackend
    from .gpu.simulated import SimulatedBackend

DeviceLike: TypeAlias = device | str | int | None

simulating = os.environ.get("TENSORKIT_SIMULATE_GPU") == "1"
default: Backend = CPU  # for a thread that has chosen none. Only `set_default_tensor_type` changes it.


def find_gpu() -> SimulatedBackend | CupyBackend | str:
    """The simulated GPU if that was asked for, or else the real one, or else what is missing."""
    if simulating:
        from .gpu.simulated import SIMULATED

        return SIMULATED
    from .gpu import nvidia

    return nvidia.find()


def gpu() -> SimulatedBackend | CupyBackend:
    if isinstance(found := find_gpu(), str):
        raise AssertionError(
            f"Torch not compiled with CUDA enabled\n{found}\n"
            "To learn the rules without a GPU, simulate one: call tensorkit.cuda.simulate().\n"
            "For code that runs anywhere, use device = 'cuda' if torch.cuda.is_available() else 'cpu'."
        )
    return found


def backend_for(given: DeviceLike, fallback: Backend | None = None) -> Backend:
    if given is None:
        return fallback or (default if chosen.default is None else backend_for(chosen.default))
    named = given if isinstance(given, device) else device(given)
    if named._type == "cpu":
        return CPU
    if named._type == "meta":
        return META
    if named.type != "cuda":
        raise RuntimeError(f"tensorkit does not offer PyTorch's '{named.type}' device. Use 'cpu' or 'cuda'.")
    backend = gpu()
    if named.index:
        raise RuntimeError(f"CUDA error: invalid device ordinal\nThere is no {named}: tensorkit uses one GPU, cuda:0.")
    return backend


def set_default_device(device: DeviceLike) -> None:
    """Choose where this thread makes new tensors when no `device=` is given.

    >>> set_default_device("meta")
    >>> ones(2).device
    device(type='meta')
    >>> set_default_device(None)
    """
    chosen.default = None if device is None else backend_for(device).device


def get_default_device() -> device:
    """Where new tensors are made when no `device=` is given.

    >>> get_default_device()
    device(type='cpu')
    """
    return backend_for(None).device
