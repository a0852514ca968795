"""The names by which libraries ask whether TorchScript is in use."""

from __future__ import annotations

from typing import Any

from ..nn.modules.module import Module


class ScriptModule(Module):
    """For `isinstance`, as torchinfo uses it. No module here is one.

    >>> isinstance(nn.ReLU(), jit.ScriptModule)
    False
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError("tensorkit does not offer TorchScript; PyTorch does. Subclass nn.Module instead.")


def is_scripting() -> bool:
    """Whether this code runs as TorchScript. Here it never does.

    >>> jit.is_scripting()
    False
    """
    return False


def is_tracing() -> bool:
    """Whether this code is being traced. Here it never is.

    >>> jit.is_tracing()
    False
    """
    return False
