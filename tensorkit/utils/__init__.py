"""Tools around training."""

from ..namespaces import attribute_hooks
from . import data

__all__ = ["data"]

__getattr__, __dir__ = attribute_hooks(globals())
