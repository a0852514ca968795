"""`torch.jit`. TorchScript is not offered. These are the names by which libraries ask whether it is in use."""

from __future__ import annotations

from typing import Any, NoReturn

from ..nn.modules.module import Module

__all__ = ["ScriptModule", "is_scripting", "is_tracing"]

_NOT_OFFERED = "tensorkit does not offer TorchScript (compilation and export); PyTorch does."


class ScriptModule(Module):
    """For `isinstance`, as torchinfo uses it. No module here is one."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError(f"{_NOT_OFFERED} Subclass nn.Module instead.")


def is_scripting() -> bool:
    """Whether this code runs as TorchScript. Here it never does."""
    return False


def is_tracing() -> bool:
    """Whether this code is being traced. Here it never is."""
    return False


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(f"module 'torch.jit' has no attribute '{name}'. {_NOT_OFFERED}")
