"""A run, with the things that several checks would each work out from it."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from ..recording.dataflow import ancestors
from ..recording.places import Place
from ..recording.run import (
    AnyEvent,
    Backward,
    Clearing,
    Event,
    Layer,
    ModuleCall,
    Operation,
    Optimizer,
    Parameter,
    Run,
    Update,
    Value,
)

Thing = TypeVar("Thing")

_PRODUCTS = {"matmul", "mm", "einsum", "linear", "cosine_similarity", "cdist"}


class Evidence:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.operations, self.calls = run.all(Operation), run.all(ModuleCall)
        self.backwards, self.updates, self.clearings = run.all(Backward), run.all(Update), run.all(Clearing)

    @cached_property
    def files(self) -> list[str]:
        """The learner's files or cells that took part."""
        stacks = dict.fromkeys(event.stack for event in self.run.events)
        running = [place.file for stack in stacks for place in stack]
        holding = [each.file for each in self.run.collections.values()]
        return list(dict.fromkeys(running + holding))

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
        """Those that had a gradient at some update."""
        found: set[Parameter] = set()
        for update in self.updates:
            found.update(parameter for parameter, size in update.gradients.items() if size is not None)
        return found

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

    @cached_property
    def never_updated(self) -> list[Parameter]:
        """Those that got a gradient other than zero in a program that trains, and that nothing holds or changes."""
        if not self.is_training:
            return []
        found = []
        for parameter, passes in self.passes_reaching.items():
            is_trained = parameter in self.optimizer_of or parameter in self.updated or parameter.has_moved
            if not is_trained and any(each.gradients[parameter].after for each in passes):
                found.append(parameter)
        return found

    @cached_property
    def left_out(self) -> list[Parameter]:
        """Those of `never_updated` that lasted for more than one pass. That is also a way to freeze a network."""
        return [each for each in self.never_updated if len(self.passes_reaching[each]) > 1]

    @cached_property
    def starved(self) -> list[Parameter]:
        """Those that are meant to learn, and never got a gradient."""
        found = []
        for each in self.run.parameters:
            is_updated_by_hand = any(use.name == "grad" and use.passes for use in each.uses)
            is_meant_to_learn = each in self.optimizer_of if self.run.optimizers else is_updated_by_hand
            has_learned = each.has_had_gradient or each.has_moved or each.is_differentiated
            if is_meant_to_learn and each.requires_grad and not has_learned:
                found.append(each)
        return found

    def steps_of(self, optimizer: Optimizer) -> list[Update]:
        return [each for each in self.updates if each.optimizer is optimizer]

    def first_update_from(self, backward: Backward) -> Update:
        return next(iter(self.learning_from[backward].values()))

    def in_windows(self, *states: dict[Any, Any]) -> Iterator[Event]:
        """Every event. The `states` are emptied between windows, where nobody knows what happened."""
        window = 0
        for event in self.run.events:
            if event.window != window:
                window = event.window
                for state in states:
                    state.clear()
            yield event


# Searching lists


def first(things: Iterable[Thing]) -> Thing | None:
    return next(iter(things), None)


def last(things: Iterable[Thing]) -> Thing | None:
    return first(reversed(list(things)))


def latest(events: Iterable[AnyEvent], before: Event) -> AnyEvent | None:
    """Of events that are in order."""
    return last(each for each in events if each.time < before.time)


def grouped(things: Iterable[Thing], key: Callable[[Thing], Hashable]) -> list[list[Thing]]:
    groups = defaultdict(list)
    for each in things:
        groups[key(each)].append(each)
    return list(groups.values())


def by_line(events: Iterable[AnyEvent]) -> list[list[AnyEvent]]:
    """A line in a function counts once for each line that calls it."""
    return grouped(events, lambda each: each.stack)


# Questions about one record


def is_under(parameter: Parameter, layer: Layer) -> bool:
    return bool(parameter.layer and layer in parameter.layer.lineage)


def has_graph(operation: Operation) -> bool:
    return any(each.requires_grad for each in operation.outputs)


def switches_grad(operation: Operation) -> bool:
    """As `p.requires_grad = False` and `p.requires_grad_()` do."""
    return operation.name in ("requires_grad_", "set_requires_grad")


def weights_of(operation: Operation | None) -> list[Parameter]:
    """The parameters that an operation takes, as they are or transposed."""
    inputs = operation.inputs if operation else []
    return [each.memory.parameter for each in inputs if each.memory.parameter]


def weights_behind(values: Iterable[Value]) -> list[Parameter]:
    """The parameters that these values were computed from, in the order of their first use."""
    return list(dict.fromkeys(weight for operation in ancestors(values) for weight in weights_of(operation)))


def is_pairwise(scores: Value) -> bool:
    """Whether a matrix compares two sets of samples, as in a contrastive loss."""
    if len(scores.shape) != 2:
        return False
    for operation in reversed(ancestors([scores])):
        if operation.name in _PRODUCTS:
            return not weights_of(operation)
        if operation.name in ("add", "sub", "mul") and all(
            each.size < operation.outputs[0].size for each in operation.inputs
        ):
            return True
    return False


def initialized_at(parameter: Parameter) -> Place | None:
    """The last line that set a parameter's values before training."""
    write = last(each for each in parameter.writes if not each.passes)
    return write.place if write else parameter.made_at


def made_by(value: Value) -> Place | None:
    """For the result of one of the library's layers, where that layer was made. Otherwise the operation's line."""
    if not value.source:
        return value.parameter.made_at if value.parameter else None
    call = value.source.call
    if call and call.layer.is_builtin and call.layer.made_at:
        return call.layer.made_at
    return value.source.place


def outermost_apart(stack: tuple[Place, ...], other: tuple[Place, ...]) -> Place | None:
    """The line at which one call leaves the callers that it shares with another."""
    pairs = itertools.zip_longest(reversed(stack), reversed(other))
    return first(ours for ours, theirs in pairs if ours != theirs)
