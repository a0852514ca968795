"""Choosing how to call a module, class or function that a solution returns. An answer's is then called likewise."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from ...explain.inspect.footprints import is_array
from .trials import (
    Arguments,
    Function,
    ResultCall,
    callables_in,
    describe,
    is_autograd_function,
    is_equal_only_to_itself,
    is_module,
    runner_of,
)

Shape: TypeAlias = tuple[int, ...]

DEEPEST = 3  # A function may return a class, whose instance is a module.
NUMBERS = ((3, 4, 2, 5), (2.5, 0.5, 1.5, 4.0), (-1.5, 2.0, -0.5, 3.0))


def plan_calls(
    result: Any, sizes: Sequence[int], library: ModuleType, given: Sequence[Arguments] = (), depth: int = DEEPEST
) -> tuple[ResultCall, ...]:
    """Calls with the `given` arguments, or else with those that the solution's result turns out to accept."""
    calls: list[ResultCall] = []
    for path, part in callables_in(result) if depth else ():
        working = [(arguments, runner_of(part)(*arguments(library))) for arguments in given]
        working = working or [found for kind in _guesses(part, sizes) if (found := _first_to_work(part, kind, library))]
        if not working and not is_module(part) and "<locals>" in getattr(part, "__qualname__", ""):
            raise ValueError(
                f"The exercise's solution returns {describe(part)}, and the check found no call of it with a result "
                "that it can compare. Give the arguments to try as result_inputs=."
            )
        for arguments, output in working:
            then = plan_calls(output, sizes, library, depth=depth - 1)
            modes = (True, False) if is_module(part) else (None,)
            calls += [ResultCall(path, arguments, training, not given, then) for training in modes]
    return tuple(calls)


def sizes_in(arguments: Sequence[Any]) -> list[int]:
    """What a returned function takes is likely to be as long as one of these."""
    found = (x.shape if is_array(x) else [x] if type(x) is int else [] for x in arguments)
    return [size for sizes in found for size in sizes if 0 < size <= 1024]


def _first_to_work(part: Function, guesses: Sequence[Arguments], library: ModuleType) -> tuple[Arguments, Any] | None:
    for arguments in guesses:
        try:
            with warnings.catch_warnings(action="error"):
                output = runner_of(part)(*arguments(library))
        except Exception:
            continue
        if callable(output) or is_array(output) or not is_equal_only_to_itself(output):
            return arguments, output
    return None


def _guesses(part: Any, sizes: Sequence[int]) -> Iterator[Sequence[Arguments]]:
    """A list for each kind of argument: numbers, vectors and batches."""
    counts = _argument_counts(part)
    is_differentiable = is_module(part) or is_autograd_function(part)

    def tensors(shapes: Sequence[Shape]) -> list[Arguments]:
        makers: list[Callable[..., tuple[Any, ...]]] = [_all_floats, _floats_and_labels, _floats_and_numbers, _indices]
        return [partial(make, s, count, is_differentiable) for make in makers for s in shapes for count in counts]

    if is_module(part):
        sizes = [*(weight.shape[min(1, weight.ndim - 1)] for weight in part.parameters() if weight.ndim), *sizes]
    widths = list(dict.fromkeys([*sizes, 4]))
    if not is_differentiable:
        yield from ([partial(_numbers, numbers[:count]) for count in counts] for numbers in NUMBERS)
    if not is_module(part) and (is_differentiable or not isinstance(part, type)):
        yield tensors([(n,) for n in widths])
    if is_differentiable or not isinstance(part, type):
        images = [(3, n, side, side) for n in widths for side in (8, 28, 32)]
        yield tensors([*((3, n) for n in widths), *((3, n, 8) for n in widths), *images])


def _argument_counts(part: Any) -> list[int]:
    function = part.forward if is_module(part) or is_autograd_function(part) else part
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # A built-in function may have no signature.
        return [1, 2]
    count = sum(x.default is x.empty and x.kind in (x.POSITIONAL_ONLY, x.POSITIONAL_OR_KEYWORD) for x in parameters)
    if is_autograd_function(part):
        return [count - 1, count]  # With `ctx`, and without.
    return [count + 1, count + 2, count] if any(x.kind is x.VAR_POSITIONAL for x in parameters) else [count]


def _floats(shape: Shape, position: int, library: ModuleType) -> Any:
    """Values of both signs, none of them alike."""
    values = 3 * np.sin(1.7 * np.arange(math.prod(shape)) + position + 1)
    return library.tensor(values.reshape(shape).astype(np.float32))


def _numbers(numbers: tuple[float, ...], library: ModuleType) -> tuple[Any, ...]:
    return numbers


def _all_floats(shape: Shape, count: int, requires_grad: bool, library: ModuleType) -> tuple[Any, ...]:
    return tuple(_floats(shape, i, library).requires_grad_(requires_grad and i == 0) for i in range(count))


def _floats_and_labels(shape: Shape, count: int, requires_grad: bool, library: ModuleType) -> tuple[Any, ...]:
    return (*_all_floats(shape, 1, requires_grad, library), *_indices(shape[:1], count - 1, False, library))


def _floats_and_numbers(shape: Shape, count: int, requires_grad: bool, library: ModuleType) -> tuple[Any, ...]:
    return (*_all_floats(shape, 1, requires_grad, library), *range(1, count))


def _indices(shape: Shape, count: int, requires_grad: bool, library: ModuleType) -> tuple[Any, ...]:
    return tuple((library.arange(math.prod(shape)) % 2).reshape(shape) for _ in range(count))
