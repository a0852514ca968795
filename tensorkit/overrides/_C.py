"""PyTorch's compiled module is private, but subclasses of Tensor are commonly written with these names from it."""

from ..namespaces import attribute_hooks
from .dispatch import all_disabled as DisableTorchFunction
from .dispatch import disabled_torch_function
from .dispatch import subclasses_disabled as DisableTorchFunctionSubclass

__all__ = ["DisableTorchFunction", "DisableTorchFunctionSubclass", "_disabled_torch_function_impl"]

_disabled_torch_function_impl = staticmethod(disabled_torch_function)

__getattr__, __dir__ = attribute_hooks(globals())
