"""Gradients are computed again and again, and the parameters never change."""

from ...recording.dataflow import descendants
from ...recording.operations import READERS
from ...recording.run import Operation, Parameter
from ..evidence import Evidence, names_of
from ..findings import Finding, finding, on
from ..source_lines import named_but_not_called

LEAST_PASSES = 4


def check(evidence: Evidence) -> Finding | None:
    idle = [
        parameter
        for parameter, passes in evidence.passes_reaching.items()
        if len(passes) >= LEAST_PASSES and not parameter.has_moved and parameter not in evidence.updated
    ]
    return _never_stepped(evidence, idle) or _computed_and_dropped(evidence, idle)


def _never_stepped(evidence: Evidence, idle: list[Parameter]) -> Finding | None:
    held = [each for each in idle if each in evidence.optimizer_of and not evidence.optimizer_of[each].steps]
    if not held:
        return None
    optimizer, passes = evidence.optimizer_of[held[0]], evidence.passes_reaching[held[0]]
    # In an adversarial pair both losses reach one network. Its own is the one that nothing else learns from.
    backward = next((each for each in passes[:-1] if each not in evidence.learning_from), passes[0])
    instead = next((each for each in evidence.updates if each.time > backward.time), None)
    scheduled_at = optimizer.schedule.stepped_at if optimizer.schedule else None
    uncalled = named_but_not_called("step", evidence.files)
    return finding(
        "no-step",
        f"{len(passes)} watched backward passes gave gradients to {names_of(held)}, but `step()` was never called on "
        f"their {optimizer.kind} optimizer. They still have their first values.",
        "Add the parentheses: without them the method is not called."
        if uncalled
        else "Call that optimizer's `step()` after `backward()`.",
        "11-fitting-a-line",
        [
            (uncalled, "names `step` without calling it"),
            (scheduled_at, "steps the schedule, which changes only the rate"),
            (instead, "steps another optimizer"),
            (backward, "computes the gradients"),
            (optimizer.made, "makes the optimizer"),
        ],
    )


def _computed_and_dropped(evidence: Evidence, idle: list[Parameter]) -> Finding | None:
    for operation in evidence.operations:
        is_update = operation.name in ("sub", "add", "sub_", "add_") and any(
            each.is_from_gradient for each in operation.inputs
        )
        parameter = _copied_from(operation) if is_update else None
        if parameter in idle and parameter and not _goes_anywhere(evidence, operation):
            return finding(
                "no-step",
                f"The new values for {names_of([parameter])} are computed {on(operation)}, but in another tensor that "
                f"nothing uses. After {evidence.run.passes} backward passes the parameter has not changed.",
                "Write into the parameter itself: `p -= lr * p.grad`, under `torch.no_grad()`.",
                "07-names-objects-and-memory",
                [(operation, "computes the update"), (evidence.passes_reaching[parameter][0], "computes the gradient")],
            )
    return None


def _copied_from(operation: Operation) -> Parameter | None:
    """The parameter that is the first operand, or of which that is a copy."""
    value = operation.inputs[0]
    while not value.memory.parameter and value.source and value.source.name in ("clone", "detach", "sub_", "add_"):
        value = value.source.inputs[0]
    return value.memory.parameter


def _goes_anywhere(evidence: Evidence, operation: Operation) -> bool:
    return any(
        each.call or each.name in READERS or each in evidence.feeding_a_loss for each in descendants(operation.outputs)
    )
