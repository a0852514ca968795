"""PyTorch's compiler is not here, but code that calls it runs, and gives the same results."""

from ..namespaces import attribute_hooks
from .wrapping import compile, disable, is_compiling, reset

__all__ = ["compile", "disable", "is_compiling", "reset"]

__getattr__, __dir__ = attribute_hooks(globals())
