"""Calling a function on one set of inputs, and recording all that it did."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any, TypeAlias, TypeGuard

import numpy as np

from ...explain.inspect.footprints import Array, is_array, is_tensor, shares_memory
from ...explain.inspect.values import Sample, number_type, require_readable, sample
from ...explain.wording import kind_of
from .line_limit import LineLimit

Function: TypeAlias = Callable[..., Any]
Arguments: TypeAlias = Callable[[ModuleType], tuple[Any, ...]]  # Makes those of one call, with the given library.
Path: TypeAlias = tuple[Any, ...]  # The indices and keys that lead to a part of a result.
Outcome: TypeAlias = "Trial | BaseException"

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
    requires_grad: bool
    is_leaf: bool
    shares_with: tuple[str, ...]  # The arguments that it has memory in common with.

    @cached_property
    def drawn(self) -> Sample:
        return sample(self.numbers)


@dataclass(frozen=True, eq=False)
class ModelSnapshot:
    """A module as it was at one moment."""

    kind: str
    layers: tuple[str, ...]  # Each as it prints.
    state: Mapping[str, Any]
    training: tuple[bool, ...]  # The module's own flag comes first.


@dataclass(frozen=True)
class Opaque:
    """An argument that cannot be compared by value, such as a function or an optimizer."""

    description: str


@dataclass(frozen=True)
class ResultCall:
    """A call to make of a module, class or function in a result."""

    path: Path
    arguments: Arguments
    training: bool | None  # The mode to put a module in.
    is_guess: bool  # The exercise did not give these arguments, so a right answer may refuse some.
    then: tuple["ResultCall", ...]  # The calls to make of what this one returns.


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
    result_calls: tuple[tuple[ResultCall, Outcome], ...]


def library_of(function: Function) -> ModuleType:
    """PyTorch if the function was written for it, and otherwise tensorkit."""
    function = inspect.unwrap(function)  # A decorator such as `no_grad` has another module's globals.
    scope = getattr(function, "__globals__", {})
    tensorkit, pytorch = sys.modules["tensorkit"], sys.modules.get("torch")
    mentioned = getattr(getattr(function, "__code__", None), "co_names", ())
    for name in (*mentioned, "torch", *scope):
        if isinstance(module := scope.get(name), ModuleType) and module in (tensorkit, pytorch):
            return module
    return tensorkit


@contextmanager
def keeping_random_state(libraries: Iterable[ModuleType]) -> Iterator[None]:
    """Trials set the seed, so give the notebook its own random numbers back afterward."""
    states = {library: library.get_rng_state() for library in libraries}
    try:
        yield
    finally:
        for library, state in states.items():
            library.set_rng_state(state)


def run_trial(
    function: Function, arguments: Mapping[str, Any], library: ModuleType, limit: LineLimit, calls: Sequence[ResultCall]
) -> Trial:
    before = {name: freeze(value) for name, value in arguments.items()}
    leaves = {name: x for name, x in arguments.items() if is_tensor(x) and x.requires_grad and x.is_leaf}
    library.default_generator.manual_seed(CALL_SEED)
    # An answer that switches recording off must not leave it off for the notebook.
    with library.enable_grad(), limit:
        result = function(*arguments.values())
        left_grad_off = not library.is_grad_enabled()
    frozen = freeze(result, arguments)
    after = {name: freeze(value) for name, value in arguments.items()}
    grads_after = {name: freeze(leaf.grad) for name, leaf in leaves.items()}
    if is_module(function):  # By position, because the learner may have chosen other names for the layers.
        leaves |= {f"parameter {i}": x for i, x in enumerate(function.parameters()) if x.requires_grad}
    try:
        with limit:  # The backward pass runs the learner's hooks and `backward` methods.
            gradients, weighted = (_gradients(result, leaves, library, step) for step in (0, 1))
        backward_error = None
    except RuntimeError as error:
        gradients, weighted, backward_error = {}, {}, str(error).partition("\n")[0]
    parts = dict(callables_in(result))
    called = tuple((call, _outcome(call, parts[call.path], library, limit)) for call in calls if call.path in parts)
    return Trial(before, frozen, after, grads_after, gradients, weighted, backward_error, left_grad_off, called)


def _outcome(call: ResultCall, part: Any, library: ModuleType, limit: LineLimit) -> Outcome:
    values = call.arguments(library)
    arguments = {"input" if len(values) == 1 else f"input {i}": x for i, x in enumerate(values)}
    try:
        if is_module(part) and call.training is not None:
            part.train(call.training)
        return run_trial(runner_of(part), arguments, library, limit, call.then)
    except Exception as error:
        return error


def callables_in(result: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each module, class and function in a result, which may be frozen."""
    if isinstance(result, list | tuple | dict):
        for key, item in result.items() if isinstance(result, dict) else enumerate(result):
            yield from callables_in(item, (*path, key))
    elif callable(result) or isinstance(result, ModelSnapshot):
        yield path, result


def runner_of(part: Any) -> Any:
    return part.apply if is_autograd_function(part) else part


def freeze(value: Any, arguments: Mapping[str, Any] | None = None) -> Any:
    """The value with a snapshot in place of each tensor, array or module. A result comes with its `arguments`."""
    if isinstance(value, list | tuple):
        return tuple(freeze(item, arguments) for item in value)
    if isinstance(value, dict):
        return {key: freeze(item, arguments) for key, item in value.items()}
    if isinstance(value, np.generic):
        return value.item()
    if is_module(value):
        layers = tuple(repr(part) for part in value.modules() if not any(True for _ in part.children()))
        state = freeze(value.state_dict(keep_vars=True), arguments)
        return ModelSnapshot(kind_of(value), layers, state, tuple(part.training for part in value.modules()))
    if not is_array(value):
        # Arguments are made afresh for each call, so one that is equal only to itself would always seem changed.
        return Opaque(describe(value)) if arguments is None and is_equal_only_to_itself(value) else value
    place = require_readable(value)
    return Snapshot(
        is_numpy=not is_tensor(value),
        dtype=place.dtype,
        device=str(value.device),
        drawn_device=place.device,
        numbers=np.array(value.tolist(), number_type(place.dtype)).reshape(place.shape),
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


def is_equal_only_to_itself(value: object) -> bool:
    return callable(value) or (value is not None and type(value).__eq__ is object.__eq__)


def is_module(value: object) -> TypeGuard[Any]:
    return isinstance(value, _in_each_library("nn", "Module"))


def is_autograd_function(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, _in_each_library("autograd", "Function"))


def _in_each_library(package: str, name: str) -> tuple[type, ...]:
    classes = (getattr(sys.modules.get(f"{library}.{package}"), name, None) for library in ("tensorkit", "torch"))
    return tuple(cls for cls in classes if isinstance(cls, type))


def _overlaps(array: Array, argument: Any) -> bool:
    parts = argument.state_dict().values() if is_module(argument) else [argument]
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
