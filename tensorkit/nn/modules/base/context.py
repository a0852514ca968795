"""Adding to an error which layer it happened in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ....core.tensor import Tensor
from ...parameter import is_lazy

if TYPE_CHECKING:
    from ....declarations import Module


def naming(module: Module, args: tuple[Any, ...], error: Exception) -> Exception:
    """The built-in layer that failed says what it got. Then the module around it says what it calls that layer."""
    if type(error) not in (RuntimeError, ValueError, IndexError, NotImplementedError) or len(error.args) != 1:
        return error
    notes = vars(error)  # "layer" is the one that failed, and None once its place has been told
    if "layer" not in notes:
        if _is_built_in_layer(module) and (given := [each for each in args if isinstance(each, Tensor)]):
            error.args = (f"{error}\n{_what_it_got(module, given)}",)
            notes["layer"] = module
    elif notes["layer"] is not None:
        names = [name for name, child in vars(module).get("_modules", {}).items() if child is notes["layer"]]
        if names:
            error.args = (f"{error} It is ({names[0]}) in {type(module).__name__}.",)
            notes["layer"] = None
    return error


def _is_built_in_layer(module: Module) -> bool:
    return type(module).__module__.startswith("tensorkit.nn.") and not module._modules


def _what_it_got(layer: Module, given: list[Tensor]) -> str:
    sentence = f"{layer} was given {' and '.join(map(_described, given))}"
    weight = layer._parameters.get("weight")
    if weight is None or is_lazy(weight):
        return f"{sentence}."
    return f"{sentence}, and its weight is {_described(weight)}."


def _described(tensor: Tensor) -> str:
    return f"{list(tensor.shape)} {tensor.dtype._name}"
