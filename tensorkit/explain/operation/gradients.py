"""The backward pass, on a replay of the tape. No hook, `.grad` or graph of the learner's takes part."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..inspect.operands import Numbers
from ..recording.nested import instances_in
from ..recording.tape import Slot
from .capture import Capture, Given, copy_with_strides
from .experiments import is_about
from .tape import own_values, values_of


class NoBackward(Exception):
    """Its message is the sentence that says why."""


class Backward:
    """`wanted` are the inputs that are to require grad, and `results` are the function's, with their real values."""

    def __init__(self, capture: Capture, wanted: Sequence[Given], results: Sequence[tuple[Slot, Numbers]]) -> None:
        self.library = capture.library
        self.leaves = {
            given.slot: copy_with_strides(given.original.detach()).detach().requires_grad_() for given in wanted
        }
        tensors = self._replay(capture)
        self.results = [tensors[slot] for slot, _ in results]
        if not all(is_about(values_of(tensors[slot]), values) for slot, values in results):
            raise NoBackward(
                "The backward pass is not shown, because the operations gave another result when run again."
            )
        self.is_counting = False
        self.gradients = self._pass()
        # The rows of a softmax always add up to 1, so a gradient of all ones would show nothing.
        counted = self._pass(is_counting=True)
        if any(_cancels(self.gradients[slot], counted[slot]) for slot in self.gradients):
            self.is_counting, self.gradients = True, counted

    def _replay(self, capture: Capture) -> dict[Slot, Any]:
        tensors = {slot: tensor.detach().clone() for slot, tensor in capture.aliases.items()}
        for given in capture.given.values():
            tensors[given.slot] = copy_with_strides(self.leaves.get(given.slot, given.original.detach()))
        for step in capture.steps:
            with self.library.set_grad_enabled(step.grad_enabled):
                results = instances_in(step.call([tensors[slot] for slot in step.slots]), self.library.Tensor)
                tensors.update(zip(step.returned, results, strict=True))
        return tensors

    def seed(self, result: Any, is_counting: bool) -> Any:
        """The gradient that arrives at a result: all ones, or 1, 2, 3 and so on up to 9 and round again."""
        count = math.prod(result.shape)
        numbers = np.arange(count, dtype=np.int64) % 9 + 1 if is_counting else np.ones(count)
        return self._like(result, numbers)

    def _pass(self, is_counting: bool = False) -> dict[Slot, Numbers]:
        results = [result for result in self.results if result.requires_grad]
        return self._grad(results, [self.seed(result, is_counting) for result in results])

    def derivatives(self, number: int, position: int) -> dict[Slot, Numbers]:
        """Those of one element of one result, with respect to every input that it has any for."""
        result = self.results[number]
        one_hot = np.zeros(math.prod(result.shape))
        one_hot[position] = 1
        return self._grad([result], [self._like(result, one_hot)])

    def _grad(self, results: list[Any], seeds: list[Any]) -> dict[Slot, Numbers]:
        if not results or not self.leaves:
            return {}
        found = self.library.autograd.grad(
            results, [*self.leaves.values()], seeds, retain_graph=True, allow_unused=True
        )
        pairs = zip(self.leaves, found, strict=True)
        return {slot: own_values(_in_memory(gradient)) for slot, gradient in pairs if gradient is not None}

    def _like(self, result: Any, numbers: Numbers) -> Any:
        tensor = self.library.from_numpy(numbers.reshape(tuple(result.shape)))
        return tensor.to(device=result.device, dtype=result.dtype)


def _in_memory(gradient: Any) -> Any:
    """PyTorch may give a sparse gradient, or one of zeros that has no storage."""
    return gradient.to_dense() if gradient.is_sparse else gradient.clone()


def _cancels(with_ones: Numbers, with_counting: Numbers) -> bool:
    return bool(np.abs(with_ones).max(initial=0) < 1e-5 * np.abs(with_counting).max(initial=0))


def backward_of(capture: Capture, arguments: Sequence[Given], results: Sequence[tuple[Slot, Numbers]]) -> Backward:
    """With a gradient for each float argument, or else for as many as the operations allow."""
    if capture.gap:
        raise NoBackward(f"The backward pass is not shown, because {capture.gap}.")
    if not capture.library.is_grad_enabled():
        raise NoBackward("There is no backward pass, because this picture was made while gradients were turned off.")
    if capture.has_own_backward:
        raise NoBackward("The backward pass is not shown, because it would run a custom Function's backward or a hook.")
    required = [given for given in capture.given.values() if given.original.requires_grad]
    others = [given for given in arguments if given.original.is_floating_point() and not given.original.requires_grad]
    failures = []
    for extra in (others, others[:1]):  # Running statistics, for one, must not require grad.
        try:
            return Backward(capture, [*required, *extra], results)
        except (RuntimeError, TypeError, ValueError, KeyError) as error:
            failures.append(str(error).strip().split("\n")[0])
    supposed = " and with inputs that require grad" if others else ""
    raise NoBackward(f"The backward pass is not shown. On copies{supposed}, it raised an error: {failures[0]}")
