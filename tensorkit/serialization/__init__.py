"""PyTorch's file format: a zip of each storage's bytes, and one pickle that says how tensors read them."""

from ..namespaces import attribute_hooks
from .allowed import add_safe_globals, clear_safe_globals, get_safe_globals, safe_globals
from .loading import load
from .saving import save

__all__ = ["add_safe_globals", "clear_safe_globals", "get_safe_globals", "load", "safe_globals", "save"]

__getattr__, __dir__ = attribute_hooks(globals())
