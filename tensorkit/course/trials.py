"""Calling a function on one set of inputs, and recording all that it did."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from ..explain.footprints import Array, footprint, is_array, is_tensor, shares_memory
from ..explain.values import Sample, number_type, sample
from ..explain.wording import kind_of

Function: TypeAlias = Callable[..., Any]

# Not seeds that a learner would pick, so that forgetting to set one still shows.
INPUT_SEED, CALL_SEED = 8_128_496, 33_550_336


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


@dataclass(frozen=True, eq=False)
class ModelSnapshot:
    """A module as it was at one moment."""

    kind: str
    layers: tuple[str, ...]  # Each as it prints.
    state: Mapping[str, Any]
    training: tuple[bool, ...]  # The module's own flag comes first.


@dataclass(frozen=True)
class Opaque:
    """An argument that cannot be compared by value, such as a function or an optimiser."""

    description: str


@dataclass(frozen=True)
class Trial:
    """One call. Every tensor, array and module in it has been replaced by a snapshot."""

    before: Mapping[str, Any]
    result: Any
    after: Mapping[str, Any]
    grads_after: Mapping[str, Snapshot | None]  # The .grad that the call left on its arguments.
    gradients: Mapping[str, Snapshot | None]  # Those of the result's sum with respect to the arguments.
    weighted_gradients: Mapping[str, Snapshot | None]  # In a plain sum, a gradient in the wrong place can go unseen.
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


@contextmanager
def seeded(library: ModuleType, seed: int) -> Iterator[None]:
    """Give every trial the same random numbers, and the notebook its own back afterwards."""
    state = library.get_rng_state()
    library.default_generator.manual_seed(seed)
    try:
        yield
    finally:
        library.set_rng_state(state)


def run_trial(function: Function, arguments: Mapping[str, Any], library: ModuleType) -> Trial:
    before = {name: freeze(value) for name, value in arguments.items()}
    leaves = {name: x for name, x in arguments.items() if is_tensor(x) and x.requires_grad and x.is_leaf}
    # An answer that switches recording off must not leave it off for the notebook.
    with seeded(library, CALL_SEED), library.enable_grad():
        result = function(*arguments.values())
        left_grad_off = not library.is_grad_enabled()
    frozen = freeze(result, arguments)
    after = {name: freeze(value) for name, value in arguments.items()}
    grads_after = {name: freeze(leaf.grad) for name, leaf in leaves.items()}
    try:
        gradients, weighted = (_gradients(result, leaves, library, step) for step in (0, 1))
        backward_error = None
    except RuntimeError as error:
        gradients, weighted, backward_error = {}, {}, str(error).splitlines()[0]
    return Trial(before, frozen, after, grads_after, gradients, weighted, backward_error, left_grad_off)


def freeze(value: Any, arguments: Mapping[str, Any] | None = None) -> Any:
    """The value with a snapshot in place of each tensor, array or module. A result comes with its `arguments`."""
    if isinstance(value, list | tuple):
        return tuple(freeze(item, arguments) for item in value)
    if isinstance(value, dict):
        return {key: freeze(item, arguments) for key, item in value.items()}
    if isinstance(value, np.generic):
        return value.item()
    if _is_module(value):
        layers = tuple(repr(part) for part in value.modules() if not any(True for _ in part.children()))
        state = freeze(value.state_dict(keep_vars=True), arguments)
        return ModelSnapshot(kind_of(value), layers, state, tuple(part.training for part in value.modules()))
    if not is_array(value):
        # Arguments are made afresh for each call, so one that is equal only to itself would always seem changed.
        return Opaque(describe(value)) if arguments is None and _is_equal_only_to_itself(value) else value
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
        shares_with=tuple(name for name, x in (arguments or {}).items() if _overlaps(value, x)),
    )


def describe(value: object) -> str:
    """Like `repr`, but never with an address, which tells a learner nothing and changes with every run."""
    if isinstance(value, type):
        return f"the class {value.__name__}"
    if callable(value) and hasattr(value, "__name__"):
        return "a lambda function" if value.__name__ == "<lambda>" else f"the function {value.__name__}"
    text = repr(value)
    return kind_of(value) if " at 0x" in text or "\n" in text else text


def _is_equal_only_to_itself(value: object) -> bool:
    return callable(value) or (value is not None and type(value).__eq__ is object.__eq__)


def _is_module(value: object) -> bool:
    classes = (getattr(sys.modules.get(f"{library}.nn"), "Module", None) for library in ("tensorkit", "torch"))
    return any(isinstance(cls, type) and isinstance(value, cls) for cls in classes)


def _overlaps(array: Array, argument: Any) -> bool:
    parts = argument.state_dict().values() if _is_module(argument) else [argument]
    return any(is_array(part) and shares_memory(array, part) for part in parts)


def _gradients(result: Any, leaves: Mapping[str, Array], library: ModuleType, step: int) -> dict[str, Snapshot | None]:
    """Those of a sum of the result's elements, whose weights begin at 1 and go up by `step`."""
    parts: Sequence[Any] = result if isinstance(result, list | tuple) else [result]
    outputs = [part for part in parts if is_tensor(part) and part.requires_grad]
    if not outputs or not leaves:
        return {}
    weights = [y.new_tensor([1 + step * i for i in range(y.numel())]).reshape(y.shape) for y in outputs]
    gradients = library.autograd.grad(outputs, list(leaves.values()), weights, retain_graph=True, allow_unused=True)
    return dict(zip(leaves, map(freeze, gradients), strict=True))
