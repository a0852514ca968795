"""Gradients that an update has used are still there for the next one."""

from collections.abc import Iterator
from typing import NamedTuple

from ...recording.run import Backward, Clearing, Event, Operation, Parameter, Update
from ..evidence import Evidence, first, last, latest
from ..findings import Finding, finding
from ..lessons import ACCUMULATING
from ..phrases import ADD_PARENTHESES, names_of, on
from ..source_lines import named_but_not_called


class Reuse(NamedTuple):
    parameter: Parameter
    earlier: Update
    backward: Backward
    update: Update


def check(evidence: Evidence) -> Finding | None:
    reuses = list(_reuses(evidence))
    passes = {each.backward for each in reuses}
    if len(passes) < 2:
        return None
    parameter, _, backward, update = reuses[0]
    own_clearing = first(each for each in evidence.clearings if parameter in each.parameters)
    uncalled = named_but_not_called({"zero_grad", "zero_"}, evidence.files)
    if update.optimizer:
        fix = "Call this optimizer's `zero_grad()` once for each of its steps, before `backward()`."
    else:
        fix = "Clear every parameter's gradient after each update, with `p.grad = None` or `p.grad.zero_()`."
    return finding(
        "gradients-not-cleared",
        f"At {len(passes)} of the {len(evidence.backwards)} watched passes, `backward()` {on(backward)} added to "
        f"gradients that an update had used already, for {names_of(each.parameter for each in reuses)}. "
        "The next update then follows the sum of old and new gradients, and tends to overshoot.",
        ADD_PARENTHESES if uncalled else fix,
        ACCUMULATING,
        [
            (uncalled, "names a method without calling it"),
            (None if own_clearing else _other_clearing(evidence, reuses[0]), "clears other gradients, but not these"),
            (backward, "adds to the old gradients"),
            (own_clearing, "clears them, but less often than they are used"),
            (update, "uses the sum"),
        ],
        backward,
    )


def _other_clearing(evidence: Evidence, reuse: Reuse) -> Clearing | None:
    """The one that stands where this parameter's should."""

    def between(start: Event, end: Event) -> Clearing | None:
        return last(each for each in evidence.clearings if start.time < each.time < end.time)

    last_update = latest(evidence.updates, reuse.backward) or reuse.earlier
    return between(last_update, reuse.backward) or between(reuse.earlier, reuse.update)


def _reuses(evidence: Evidence) -> Iterator[Reuse]:
    used: dict[Parameter, Update] = {}
    added_to: dict[Parameter, Backward] = {}
    for event in evidence.in_windows(used, added_to):
        for parameter in _started_afresh(event, added_to):
            used.pop(parameter, None)
            added_to.pop(parameter, None)
        if isinstance(event, Backward) and event.fills_grad:
            added_to |= {parameter: event for parameter in event.gradients if parameter in used}
        elif isinstance(event, Update):
            for parameter in event.gradients:
                if parameter in added_to:
                    yield Reuse(parameter, used[parameter], added_to.pop(parameter), event)
                used[parameter] = event


def _started_afresh(event: Event, added_to: dict[Parameter, Backward]) -> list[Parameter]:
    """The parameters whose old gradient is gone, or has been dealt with."""
    if isinstance(event, Clearing):
        return event.parameters
    if isinstance(event, Backward) and event.fills_grad:
        return [parameter for parameter, gradient in event.gradients.items() if not gradient.before]
    parameter = None
    if isinstance(event, Operation) and event.name == "set_grad":
        parameter = None if event.inputs[-1].memory.gradient_of else event.inputs[0].parameter
    elif isinstance(event, Operation) and event.is_write and event.inputs[0].memory.gradient_of not in added_to:
        parameter = event.inputs[0].memory.gradient_of  # Shrinking an old gradient is momentum, written by hand.
    return [parameter] if parameter else []
