"""Tools around training."""

from ..namespaces import attribute_hooks
from . import checkpoint, data

__all__ = ["checkpoint", "data"]

__getattr__, __dir__ = attribute_hooks(globals())
