"""Function transforms: each takes a function and gives another, so they can be combined, as in `vmap(grad(f))`."""

from ..namespaces import attribute_hooks
from .batching import vmap
from .derivatives import grad, grad_and_value, hessian, jacfwd, jacrev, jvp, vjp
from .modules import functional_call, stack_module_state

__all__ = [
    "functional_call",
    "grad",
    "grad_and_value",
    "hessian",
    "jacfwd",
    "jacrev",
    "jvp",
    "stack_module_state",
    "vjp",
    "vmap",
]

__getattr__, __dir__ = attribute_hooks(globals())
