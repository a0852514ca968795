"""Adding to an error which layer it happened in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..._tensor import Tensor

if TYPE_CHECKING:
    from .module import Module


def naming(module: Module, args: tuple[Any, ...], error: Exception) -> Exception:
    """The built-in layer that failed says what it got. Then the module around it says what it calls that layer."""
    if type(error) not in (RuntimeError, ValueError, IndexError, NotImplementedError) or len(error.args) != 1:
        return error
    notes = vars(error)
    if "layer" not in notes and type(module).__module__.startswith(__package__) and not module._modules:
        given = " and ".join(_described(each) for each in args if isinstance(each, Tensor))
        weight = module._parameters.get("weight")
        own = "" if weight is None else f", and its weight is {_described(weight)}"
        if given:
            error.args, notes["layer"] = (f"{error}\n{module} was given {given}{own}.",), module
    elif name := next((name for name, child in module._modules.items() if child is notes.get("layer", ...)), None):
        error.args, notes["layer"] = (f"{error} It is ({name}) in {type(module).__name__}.",), ...
    return error


def _described(tensor: Tensor) -> str:
    return f"{list(tensor.shape)} {tensor.dtype._name}"
