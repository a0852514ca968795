"""Following a tensor back through the operations that work on it element by element, or only move its elements."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..recording.dataflow import REARRANGING, RESHAPES
from ..recording.run import Operation, Value
from .facts import Positions

_SWAPS = {"transpose", "swapaxes", "swapdims"}
TRANSPOSES = _SWAPS | {"t", "T", "mT", "permute", "movedim", "moveaxis"}
_MOVING = REARRANGING | TRANSPOSES | {"half", "bfloat16", "type", "type_as"}
_ELEMENT_WISE = {
    "add", "sub", "mul", "div", "multiply", "divide", "true_divide", "neg", "where", "masked_fill", "setitem",
    "tanh", "clamp", "clip", "clamp_min", "clamp_max", "maximum", "minimum", "tril", "triu", "nan_to_num", "dropout",
    "relu", "leaky_relu",
}  # fmt: skip


@dataclass(frozen=True)
class Trail:
    start: Operation
    steps: tuple[Operation, ...]  # What was then done to its result, in order.

    @property
    def factor(self) -> float:
        return math.prod(factor for step in self.steps if (factor := constant_factor(step)) is not None)

    @property
    def changes(self) -> tuple[str, ...]:
        """The steps that do more than move the numbers."""
        return tuple(kind_of_step(step) for step in self.steps if _is_change(step))

    def sources(self, subscripts: Mapping[Operation, Any]) -> Positions:
        """For each element at the end, the flat index of the one at the start that it came from."""
        shape = self.start.outputs[0].shape
        indices = np.arange(math.prod(shape), dtype=np.intp).reshape(shape)
        for step in self.steps:
            indices = indices[subscripts[step]] if step.name == "__getitem__" else _moved(indices, step)
        return indices


def kind_of_step(step: Operation) -> str:
    """The name without its underscores, which is the same for an operation and its in-place form."""
    return step.name.strip("_")


def trail_to(value: Value, starts: Container[Operation], subscripts: Container[Operation]) -> Trail | None:
    """The shortest trail that leads from one of `starts` to this value."""
    pending: list[tuple[Value, tuple[Operation, ...]]] = [(value, ())]
    seen = set()
    for current, steps in pending:  # which grows as we go
        step = current.source
        if step is None or step in seen:
            continue
        seen.add(step)
        if step in starts:
            return Trail(step, steps)
        if step.is_write and current not in step.outputs:
            write = replace(step, outputs=[current])
            pending += [(each, (write, *steps)) for each in _before_write_to_a_part(current, step)]
        elif step.name in _MOVING and (step.name != "__getitem__" or step in subscripts):
            pending.append((step.inputs[0], (step, *steps)))
        elif kind_of_step(step) in _ELEMENT_WISE:
            pending += [(each, (step, *steps)) for each in step.inputs[: 1 if step.is_write else 3]]
    return None


def _before_write_to_a_part(value: Value, write: Operation) -> list[Value]:
    """For `scores[:, 3:].fill_(-inf)`: what `scores` held when the part was taken, if that can be told."""
    part = write.inputs[0]
    while part.source and part.source.name in _MOVING and part.memory is value.memory:
        part = part.source.inputs[0]
        if part.shape == value.shape:
            return [part]
    return []


def constant_factor(step: Operation) -> float | None:
    """What this step multiplies by, if it multiplies or divides by a single number."""
    kind = kind_of_step(step)
    if kind not in ("mul", "multiply", "div", "divide", "true_divide") or step.kwargs.get("rounding_mode"):
        return None
    first, second = step.argument(0, "input"), step.argument(1, "other")
    number = _single_number(second)
    if kind.startswith("mul"):
        return _single_number(first) if number is None else number
    return 1 / number if number else None


def factor_in(value: Value) -> float:
    """The constant that a tensor of queries or keys has just been multiplied by."""
    total = 1.0
    while (step := value.source) and step.inputs:
        factor = 1.0 if step.name in _MOVING else constant_factor(step)
        if not factor or not math.isfinite(factor):
            break
        total, value = total * factor, max(step.inputs[: 1 if step.name in _MOVING else 2], key=lambda each: each.size)
    return total


def _single_number(argument: object) -> float | None:
    if isinstance(argument, Value):
        return argument.low if argument.size == 1 else None
    return float(argument) if isinstance(argument, int | float) else None


def _is_change(step: Operation) -> bool:
    if kind_of_step(step) == "dropout":
        return bool(step.argument(1, "p", 0.5) and step.argument(2, "training", step.kwargs.get("train", True)))
    return step.name not in _MOVING


def _moved(indices: Positions, step: Operation) -> Positions:
    name, shape = step.name, step.outputs[0].shape
    dims = [*step.args[1:], *step.kwargs.values()]
    if name in _SWAPS:
        return indices.swapaxes(*dims)
    if name == "permute":
        return indices.transpose(*dims)
    if name in ("movedim", "moveaxis"):
        return np.moveaxis(indices, *dims)
    if name in TRANSPOSES:
        return indices.swapaxes(-1, -2) if name == "mT" else indices.T
    if name in RESHAPES or name in ("squeeze", "unsqueeze"):
        return indices.reshape(shape)
    return np.broadcast_to(indices, shape)
