"""Gradients are cleared before an update has used them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...recording.run import Backward, Clearing, Event, Operation, Parameter, Update
from ..evidence import Evidence, by_line
from ..findings import Finding, finding
from ..lessons import THE_LOOP
from ..phrases import by_number, names_of, on

KIND = "gradients-discarded"


class EmptyUpdate(NamedTuple):
    parameter: Parameter
    backward: Backward
    clearing: Clearing
    update: Update


def check(evidence: Evidence) -> Finding | None:
    return _always_too_early(evidence) or _all_but_the_last(evidence)


def _always_too_early(evidence: Evidence) -> Finding | None:
    learning = {parameter for update in evidence.updates for parameter, size in update.gradients.items() if size}
    empty = [each for each in _empty_updates(evidence) if each.parameter not in learning and not _freezes(each)]
    if len({each.update for each in empty}) < 2:
        return None
    _, backward, clearing, update = empty[0]
    parameters = [each.parameter for each in empty]
    return finding(
        KIND,
        f"The gradients from `backward()` {on(backward)} are cleared {on(clearing)}, before the update {on(update)} "
        f"can use them. No watched update had a gradient for {names_of(parameters)}, "
        f"so {by_number(parameters, 'it learns', 'they learn')} nothing.",
        "Put the three calls in this order: `zero_grad()`, `backward()`, `step()`."
        if update.optimizer
        else "Clear the gradients after the update, or before `backward()`.",
        THE_LOOP,
        [(clearing, "clears the gradients"), (update, "finds none"), (backward, "computes them")],
        clearing,
    )


def _freezes(empty: EmptyUpdate) -> bool:
    """Picking out some gradients to drop, while the optimizer's others are used, is a way to freeze them."""
    is_picked = len(empty.clearing.parameters) == 1
    return is_picked and bool(empty.update.optimizer) and any(empty.update.gradients.values())


def _empty_updates(evidence: Evidence) -> Iterator[EmptyUpdate]:
    given: dict[Parameter, Backward] = {}
    cleared: dict[Parameter, tuple[Backward, Clearing]] = {}
    for event in evidence.in_windows(given, cleared):
        if isinstance(event, Backward):
            given |= {parameter: event for parameter, gradient in event.gradients.items() if gradient.after}
            for parameter in event.gradients:  # A new gradient has come, even if it is zero.
                cleared.pop(parameter, None)
        elif isinstance(event, Clearing):
            for parameter in filter(given.__contains__, event.parameters):
                cleared[parameter] = given.pop(parameter), event
        elif isinstance(event, Update):
            for parameter in filter(cleared.__contains__, event.gradients):
                yield EmptyUpdate(parameter, *cleared.pop(parameter), event)


def _all_but_the_last(evidence: Evidence) -> Finding | None:
    """A line's gradients are sometimes used, but as often wiped before anything has looked at them."""
    if any(each.kind == "LBFGS" for each in evidence.run.optimizers):  # It reads them where no mode hears it.
        return None
    wiped_by = _wiped_unread(evidence)
    for wiped in by_line(wiped_by):
        backward, clearing = wiped[0], wiped_by[wiped[0]]
        used = [each for each in evidence.learning_from if each.stack == backward.stack]
        if used and len(wiped) >= max(3, len(used)):
            return finding(
                KIND,
                f"Of {len(wiped) + len(used)} watched calls of `backward()` {on(backward)}, {len(wiped)} had their "
                f"gradients cleared {on(clearing)} before any update. Those batches teach the model nothing.",
                "Step after every `backward()`. Or, to add up several batches, clear only after a step.",
                THE_LOOP,
                [
                    (clearing, "clears the gradients"),
                    (evidence.first_update_from(used[0]), "runs less often"),
                    (backward, "computes them"),
                ],
                clearing,
            )
    return None


def _wiped_unread(evidence: Evidence) -> dict[Backward, Clearing]:
    unread: dict[Backward, set[Parameter]] = {}
    wiped_by = {}
    for event in evidence.in_windows(unread):
        if isinstance(event, Backward) and all(math.isfinite(each.after) for each in event.gradients.values()):
            unread[event] = set(event.gradients)
        elif _reads_a_gradient(event):
            unread.clear()
        elif isinstance(event, Clearing):
            for backward, reached in list(unread.items()):
                is_one_of_several = len(event.parameters) == 1 and len(reached) > 1
                if is_one_of_several:
                    reached.difference_update(event.parameters)
                elif reached.intersection(event.parameters):
                    wiped_by[backward] = event
                    del unread[backward]
    return wiped_by


def _reads_a_gradient(event: Event) -> bool:
    if isinstance(event, Operation) and not event.is_write and event.name != "data":
        return any(each.is_from_gradient for each in event.inputs)
    return isinstance(event, Update)
