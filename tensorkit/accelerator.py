"""Asking for a GPU without naming its kind."""

from . import cuda
from .devices import device
from .namespaces import attribute_hooks

__all__ = ["current_accelerator", "is_available"]


def is_available() -> bool:
    """Whether there is a GPU to use.

    >>> accelerator.is_available() == cuda.is_available()
    True
    """
    return cuda.is_available()


def current_accelerator(check_available: bool = False) -> device | None:
    """The kind of GPU that there is, or None. It always checks that one is available.

    >>> (accelerator.current_accelerator().type if accelerator.is_available() else "cpu") in ("cpu", "cuda")
    True
    """
    return device("cuda") if is_available() else None


__getattr__, __dir__ = attribute_hooks(globals())
