"""Gradients are cleared before an update has used them."""

import math
from collections import Counter

from ...recording.run import Backward, Clearing, Operation, Parameter, Update
from ..evidence import Evidence, names_of
from ..findings import Finding, finding, on


def check(evidence: Evidence) -> Finding | None:
    return _always_too_early(evidence) or _all_but_the_last(evidence)


def _always_too_early(evidence: Evidence) -> Finding | None:
    given: dict[Parameter, Backward] = {}
    cleared: dict[Parameter, tuple[Backward, Clearing]] = {}
    empty: list[tuple[Parameter, Backward, Clearing, Update]] = []
    for event in evidence.in_windows(given, cleared):
        if isinstance(event, Backward):
            given |= {parameter: event for parameter, gradient in event.gradients.items() if gradient.after}
        elif isinstance(event, Clearing):
            cleared |= {each: (given.pop(each), event) for each in event.parameters if each in given}
        elif isinstance(event, Update):
            empty += [(each, *cleared.pop(each), event) for each in event.gradients if each in cleared]
    learning = {parameter for update in evidence.updates for parameter, size in update.gradients.items() if size}
    empty = [each for each in empty if each[0] not in learning]
    if len({each[3] for each in empty}) < 2:
        return None
    _, backward, clearing, update = empty[0]
    return finding(
        "gradients-discarded",
        f"The gradients from `backward()` {on(backward)} are cleared {on(clearing)}, before the update {on(update)} "
        f"can use them. No watched update had a gradient for {names_of(each[0] for each in empty)}, "
        "so they learn nothing.",
        "Put the three calls in this order: `zero_grad()`, `backward()`, `step()`.",
        "11-fitting-a-line",
        [(clearing, "clears the gradients"), (update, "finds none"), (backward, "computes them")],
        clearing,
    )


def _all_but_the_last(evidence: Evidence) -> Finding | None:
    """A line's gradients are sometimes used, but as often wiped before anything has looked at them."""
    if any(each.kind == "LBFGS" for each in evidence.run.optimizers):  # It reads them out of our hearing.
        return None
    unread: dict[int, Backward] = {}
    lost: list[tuple[Backward, Clearing]] = []
    for event in evidence.in_windows(unread):
        if isinstance(event, Backward) and all(math.isfinite(each.after) for each in event.gradients.values()):
            unread[event.time] = event
        elif isinstance(event, Update) or (isinstance(event, Operation) and _reads_a_gradient(event)):
            unread.clear()
        elif isinstance(event, Clearing):
            wiped = [each for each in unread.values() if each.gradients.keys() & set(event.parameters)]
            lost += [(unread.pop(each.time), event) for each in wiped]
    used = Counter(each.stack for each in evidence.learning_from)
    for stack, count in Counter(backward.stack for backward, _ in lost).items():
        if count >= max(3, used[stack]) and used[stack]:
            backward, clearing = next(each for each in lost if each[0].stack == stack)
            first_used = next(each for each in evidence.learning_from if each.stack == stack)
            update = next(iter(evidence.learning_from[first_used].values()))
            return finding(
                "gradients-discarded",
                f"Of {count + used[stack]} watched calls of `backward()` {on(backward)}, {count} had their gradients "
                f"cleared {on(clearing)} before any update. Those batches teach the model nothing.",
                "Step after every `backward()`. Or, to add up several batches, clear only after a step.",
                "11-fitting-a-line",
                [(clearing, "clears the gradients"), (update, "runs less often"), (backward, "computes them")],
                clearing,
            )
    return None


def _reads_a_gradient(operation: Operation) -> bool:
    return (
        not operation.is_write and any(each.is_from_gradient for each in operation.inputs) and operation.name != "data"
    )
