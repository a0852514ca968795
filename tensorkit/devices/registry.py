"""Finding the back end that a `device=` argument names."""

from __future__ import annotations

from typing import TypeAlias

from .backend import Backend
from .cpu import CPU
from .naming import device

DeviceLike: TypeAlias = device | str | int | None


def backend_for(given: DeviceLike, default: Backend = CPU) -> Backend:
    if given is None:
        return default
    named = device(given)
    if named.type == "cpu":
        return CPU
    if named.type == "cuda":
        raise AssertionError(
            "Torch not compiled with CUDA enabled\n"
            "tensorkit runs on the CPU. For code that runs anywhere, choose the device like this:\n"
            "  device = 'cuda' if torch.cuda.is_available() else 'cpu'"
        )
    raise RuntimeError(f"tensorkit does not offer PyTorch's '{named.type}' device. Use 'cpu'.")
