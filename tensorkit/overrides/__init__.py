"""`__torch_function__`: how a subclass, another type or a mode takes over calls of public functions.

Read dispatch.py first. boundary.py sends it each call of a function or method, and members.py all the others.
"""

from ..namespaces import attribute_hooks
from .modes import (
    TorchFunctionMode,
    handle_torch_function,
    has_torch_function,
    has_torch_function_unary,
    has_torch_function_variadic,
    is_tensor_like,
)
from .modes import _get_current_function_mode_stack as _get_current_function_mode_stack

__all__ = [
    "TorchFunctionMode",
    "handle_torch_function",
    "has_torch_function",
    "has_torch_function_unary",
    "has_torch_function_variadic",
    "is_tensor_like",
]

__getattr__, __dir__ = attribute_hooks(globals())
