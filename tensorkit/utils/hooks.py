"""Where PyTorch keeps the handle that registering a hook returns."""

from ..autograd.handles import RemovableHandle
from ..namespaces import attribute_hooks

__all__ = ["RemovableHandle"]

__getattr__, __dir__ = attribute_hooks(globals())
