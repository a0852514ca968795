"""A run, with the things that several checks would each work out from it."""

import itertools
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ..recording.dataflow import ancestors
from ..recording.places import Place
from ..recording.run import Backward, Clearing, Event, Layer, Operation, Optimizer, Parameter, Run, Update, Value
from ..wording import listed
from .findings import Places


class Evidence:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.operations, self.updates = run.all(Operation), run.all(Update)
        self.backwards = run.all(Backward)

    @cached_property
    def files(self) -> list[str]:
        running = [place.file for event in self.run.events for place in event.stack]
        return list(dict.fromkeys([*running, *(each.file for each in self.run.collections.values())]))

    @cached_property
    def feeding_a_loss(self) -> set[Operation]:
        """Those whose result went into something that was differentiated."""
        return set(ancestors(backward.loss for backward in self.backwards))

    @cached_property
    def training_operations(self) -> list[Operation]:
        return [each for each in self.operations if each in self.feeding_a_loss]

    @cached_property
    def is_training(self) -> bool:
        return bool(self.updates or self.run.updates or (self.run.optimizers and self.run.passes))

    @cached_property
    def updated(self) -> set[Parameter]:
        return {
            parameter for update in self.updates for parameter, size in update.gradients.items() if size is not None
        }

    @cached_property
    def optimizer_of(self) -> dict[Parameter, Optimizer]:
        return {parameter: optimizer for optimizer in self.run.optimizers for parameter in optimizer.parameters}

    @cached_property
    def passes_reaching(self) -> dict[Parameter, list[Backward]]:
        found: dict[Parameter, list[Backward]] = {}
        for backward in self.backwards:
            for parameter in backward.gradients:
                found.setdefault(parameter, []).append(backward)
        return found

    @cached_property
    def learning_from(self) -> dict[Backward, dict[Parameter, Update]]:
        """For each pass, the updates that used the gradients that it gave."""
        found: dict[Backward, dict[Parameter, Update]] = {}
        pending: dict[Parameter, list[Backward]] = {}
        for event in self.in_windows(pending):
            if isinstance(event, Backward):
                for parameter in event.gradients:
                    pending.setdefault(parameter, []).append(event)
            elif isinstance(event, Clearing):
                for parameter in event.parameters:
                    pending.pop(parameter, None)
            elif isinstance(event, Update):
                for parameter in event.gradients:
                    for backward in pending.pop(parameter, ()):
                        found.setdefault(backward, {})[parameter] = event
        return found

    def in_windows(self, *states: dict[Any, Any]) -> Iterable[Event]:
        """Every event. The `states` are emptied between windows, where nobody knows what happened."""
        window = 0
        for event in self.run.events:
            if event.window != window:
                window = event.window
                for state in states:
                    state.clear()
            yield event

    def latest(self, events: Iterable[Event], before: Event) -> Event | None:
        return max((each for each in events if each.time < before.time), key=lambda each: each.time, default=None)


def names_of(parameters: Iterable[Parameter]) -> str:
    return listed(list(dict.fromkeys(f"`{each.path}`" if each.name else each.path for each in parameters)), 4)


def is_under(parameter: Parameter, layer: Layer) -> bool:
    return bool(parameter.layer and layer in parameter.layer.lineage)


def weights_of(operation: Operation | None) -> list[Parameter]:
    """The parameters that an operation takes, as they are or transposed."""
    inputs = operation.inputs if operation else []
    return [parameter for each in inputs if (parameter := each.memory.parameter)]


def initialized_at(parameter: Parameter) -> Place | None:
    """The last line that set a parameter's values before training."""
    early = [write for write in parameter.writes if not write.passes]
    return early[-1].place if early else parameter.made_at


def made_by(value: Value) -> Place | None:
    """For the result of one of the library's layers, where that layer was made. Otherwise the operation's line."""
    if not (source := value.source):
        return value.parameter.made_at if value.parameter else None
    is_builtin = source.call and source.call.layer.is_builtin and source.call.layer.made_at
    return source.call.layer.made_at if source.call and is_builtin else source.place


def callers_of(event: Event) -> Places:
    return [(place, "leads there") for place in event.stack[1:2]]


def outermost_apart(stack: tuple[Place, ...], other: tuple[Place, ...]) -> Place | None:
    """The line at which one call leaves the callers that it shares with another."""
    pairs = itertools.zip_longest(reversed(stack), reversed(other))
    return next((ours for ours, theirs in pairs if ours != theirs), None)
