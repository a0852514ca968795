"""Tools around training."""

from ..namespaces import attribute_hooks
from . import checkpoint, data, hooks

__all__ = ["checkpoint", "data", "hooks"]

__getattr__, __dir__ = attribute_hooks(globals())
