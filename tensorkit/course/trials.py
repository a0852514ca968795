"""Calling a function on one set of inputs, and recording all that it did."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from ..explain.footprints import Array, footprint, is_array, is_tensor, shares_memory
from ..explain.values import Sample, number_type, sample

Function: TypeAlias = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A tensor or an array as it was at one moment."""

    is_numpy: bool
    dtype: str
    device: str
    drawn_device: str  # The same, but a picture also says when it is simulated.
    numbers: np.ndarray[Any, Any]
    drawn: Sample
    requires_grad: bool
    is_leaf: bool
    shares_with: tuple[str, ...]  # The arguments that it has memory in common with.


@dataclass(frozen=True)
class Trial:
    """One call. Every tensor and array in it has been replaced by a Snapshot."""

    before: Mapping[str, Any]
    result: Any
    after: Mapping[str, Any]
    grads_after: Mapping[str, Snapshot | None]  # The .grad that the call left on its arguments.
    gradients: Mapping[str, Snapshot | None]  # Those of the result with respect to the arguments.
    backward_error: str | None
    left_grad_off: bool


def library_of(function: Function) -> ModuleType:
    """PyTorch if the function was written for it, and otherwise tensorkit."""
    scope = getattr(function, "__globals__", {})
    tensorkit, pytorch = sys.modules["tensorkit"], sys.modules.get("torch")
    mentioned = getattr(getattr(function, "__code__", None), "co_names", ())
    for name in (*mentioned, "torch", *scope):
        if isinstance(module := scope.get(name), ModuleType) and module in (tensorkit, pytorch):
            return module
    return tensorkit


def run_trial(function: Function, arguments: Mapping[str, Any], library: ModuleType) -> Trial:
    before = {name: freeze(value) for name, value in arguments.items()}
    leaves = {name: x for name, x in arguments.items() if is_tensor(x) and x.requires_grad and x.is_leaf}
    with library.enable_grad():  # An answer that switches recording off must not leave it off for the notebook.
        result = function(*arguments.values())
        left_grad_off = not library.is_grad_enabled()
    frozen = freeze(result, arguments)
    after = {name: freeze(value) for name, value in arguments.items()}
    grads_after = {name: freeze(leaf.grad) for name, leaf in leaves.items()}
    try:
        gradients, backward_error = _gradients(result, leaves, library), None
    except RuntimeError as error:
        gradients, backward_error = {}, str(error).splitlines()[0]
    return Trial(before, frozen, after, grads_after, gradients, backward_error, left_grad_off)


def freeze(value: Any, arguments: Mapping[str, Any] | None = None) -> Any:
    """The value with a Snapshot in place of each tensor or array."""
    if isinstance(value, list | tuple):
        return tuple(freeze(item, arguments) for item in value)
    if isinstance(value, dict):
        return {key: freeze(item, arguments) for key, item in value.items()}
    if isinstance(value, np.generic):
        return value.item()
    if not is_array(value):
        return value
    place, drawn = footprint(value), sample(value)
    return Snapshot(
        is_numpy=not is_tensor(value),
        dtype=place.dtype,
        device=str(value.device),
        drawn_device=place.device,
        numbers=np.array(value.tolist(), number_type(place.dtype)).reshape(place.shape),
        drawn=drawn,
        requires_grad=is_tensor(value) and value.requires_grad,
        is_leaf=not is_tensor(value) or value.is_leaf,
        shares_with=tuple(name for name, x in (arguments or {}).items() if is_array(x) and shares_memory(value, x)),
    )


def _gradients(result: Any, leaves: Mapping[str, Array], library: ModuleType) -> dict[str, Snapshot | None]:
    parts: Sequence[Any] = result if isinstance(result, list | tuple) else [result]
    outputs = [part for part in parts if is_tensor(part) and part.requires_grad]
    if not outputs or not leaves:
        return {}
    # Unequal weights, because with equal ones a gradient that lands in the wrong place can still add up right.
    weights = [output.new_tensor([*range(1, output.numel() + 1)]).reshape(output.shape) for output in outputs]
    gradients = library.autograd.grad(outputs, list(leaves.values()), weights, allow_unused=True)
    return dict(zip(leaves, map(freeze, gradients), strict=True))
