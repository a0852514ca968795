"""TorchScript is not offered, but code that only asks about it runs."""

from ..namespaces import attribute_hooks
from .scripting import ScriptModule, is_scripting, is_tracing

__all__ = ["ScriptModule", "is_scripting", "is_tracing"]

__getattr__, __dir__ = attribute_hooks(globals())
