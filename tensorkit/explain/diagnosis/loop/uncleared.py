"""Gradients that an update has used are still there for the next one."""

from collections.abc import Iterator

from ...recording.run import Backward, Clearing, Operation, Parameter, Update
from ..evidence import Evidence, names_of
from ..findings import Finding, finding, on
from ..source_lines import named_but_not_called


def check(evidence: Evidence) -> Finding | None:
    reuses = list(_reuses(evidence))
    if len({backward for _, _, backward, _ in reuses}) < 2:
        return None
    parameter, earlier, backward, update = reuses[0]
    parameters = [each for each, _, _, _ in reuses]
    clearings = evidence.run.all(Clearing)
    its_own = next((each for each in clearings if parameter in each.parameters), None)
    last_update = evidence.latest(evidence.updates, backward) or earlier
    others = [each for each in clearings if last_update.time < each.time < backward.time]
    others = others or [each for each in clearings if earlier.time < each.time < update.time]
    uncalled = next(filter(None, (named_but_not_called(name, evidence.files) for name in ("zero_grad", "zero_"))), None)
    return finding(
        "gradients-not-cleared",
        f"`backward()` {on(backward)} adds to gradients that the last update has used already, for "
        f"{names_of(parameters)}. That happened at {len({each[2] for each in reuses})} of the watched passes. "
        "Each update then follows the sum of old and new gradients, so it overshoots.",
        "Add the parentheses: without them the method is not called."
        if uncalled
        else "Clear these gradients once for each update, with their own optimizer's `zero_grad()` or `p.grad = None`.",
        "11-fitting-a-line",
        [
            (uncalled, "names a method without calling it"),
            (others[-1] if others and not its_own else None, "clears other gradients, but not these"),
            (backward, "adds to the old gradients"),
            (its_own, "clears them, but less often than they are used"),
            (update, "uses the sum"),
        ],
        backward,
    )


def _reuses(evidence: Evidence) -> Iterator[tuple[Parameter, Update, Backward, Update]]:
    used: dict[Parameter, Update] = {}
    added_to: dict[Parameter, Backward] = {}

    def forget(parameter: Parameter | None) -> None:
        used.pop(parameter, None), added_to.pop(parameter, None)  # type: ignore[arg-type]

    for event in evidence.in_windows(used, added_to):
        if isinstance(event, Backward) and event.fills_grad:
            for parameter, gradient in event.gradients.items():
                if not gradient.before:
                    forget(parameter)
                elif parameter in used:
                    added_to[parameter] = event
        elif isinstance(event, Clearing):
            for parameter in event.parameters:
                forget(parameter)
        elif isinstance(event, Operation) and event.name == "set_grad":
            if not event.inputs[-1].memory.gradient_of:
                forget(event.inputs[0].parameter)
        elif isinstance(event, Operation) and event.is_write and event.inputs[0].memory.gradient_of not in added_to:
            forget(event.inputs[0].memory.gradient_of)  # Shrinking an old gradient is momentum, written by hand.
        elif isinstance(event, Update):
            for parameter in event.gradients:
                if parameter in added_to:
                    yield parameter, used[parameter], added_to.pop(parameter), event
                used[parameter] = event
