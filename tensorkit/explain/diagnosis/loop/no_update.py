"""Gradients are computed again and again, and the parameters never change."""

import ast

from ...recording.dataflow import descendants
from ...recording.operations import READERS
from ...recording.places import Place
from ...recording.run import Operation, Parameter
from ..evidence import Evidence, first, latest
from ..findings import Finding, finding
from ..lessons import OPTIMIZERS, UPDATING
from ..phrases import ADD_PARENTHESES, by_number, names_of, on
from ..source_lines import calls_of, enclosing, named_but_not_called

KIND = "no-step"
LEAST_PASSES = 4


def check(evidence: Evidence) -> Finding | None:
    idle = [
        parameter
        for parameter, passes in evidence.passes_reaching.items()
        if len(passes) >= LEAST_PASSES and not parameter.has_moved and parameter not in evidence.updated
    ]
    if not idle:
        return None
    return _never_stepped(evidence, idle) or _computed_and_dropped(evidence, idle) or _never_read(evidence, idle)


def _never_stepped(evidence: Evidence, idle: list[Parameter]) -> Finding | None:
    held = [each for each in idle if each in evidence.optimizer_of and not evidence.optimizer_of[each].steps]
    if not held:
        return None
    optimizer, passes = evidence.optimizer_of[held[0]], evidence.passes_reaching[held[0]]
    # In an adversarial pair both losses reach one network. Its own is the one that nothing else learns from.
    backward = first(each for each in passes[:-1] if each not in evidence.learning_from) or passes[0]
    # Where two optimizers share a loss, the last step before the next pass is the one most likely to be misnamed.
    other_step = latest([each for each in evidence.updates if each.time > backward.time], passes[-1])
    uncalled = named_but_not_called({"step"}, evidence.files)
    skipped = _step_that_never_ran(evidence)
    fix = "Call that optimizer's `step()` after `backward()`."
    if skipped:
        fix = f"Change the condition around the `step()` on line {skipped.line}, which never ran."
    return finding(
        KIND,
        f"{len(passes)} watched backward passes gave gradients to {names_of(held)}, but `step()` was never called on "
        f"the {optimizer.kind} optimizer that holds {by_number(held, 'it', 'them')}. So nothing is learned there.",
        ADD_PARENTHESES if uncalled else fix,
        OPTIMIZERS,
        [
            (uncalled, "names `step` without calling it"),
            (enclosing(skipped, ast.If) if skipped else None, "decides whether the step runs"),
            (skipped, "has a `step()` that never ran"),
            (optimizer.schedule.stepped_at if optimizer.schedule else None, "steps the schedule, not the optimizer"),
            (other_step, "steps another optimizer"),
            (backward, "computes the gradients"),
            (optimizer.made, "makes the optimizer"),
        ],
    )


def _step_that_never_ran(evidence: Evidence) -> Place | None:
    has_run = {place for each in evidence.updates for place in each.stack}
    steps = [place for place, receiver in calls_of("step", evidence.files) if "opt" in receiver.lower()]
    return first(each for each in steps if each not in has_run and enclosing(each, ast.If))


def _computed_and_dropped(evidence: Evidence, idle: list[Parameter]) -> Finding | None:
    for operation in evidence.operations:
        uses_a_gradient = any(each.is_from_gradient for each in operation.inputs)
        if operation.name not in ("sub", "add", "sub_", "add_") or not uses_a_gradient:
            continue
        parameter = _copied_from(operation)
        if parameter and parameter in idle and not _goes_anywhere(evidence, operation):
            return finding(
                KIND,
                f"The new values for {names_of([parameter])} are computed {on(operation)}, but in another tensor that "
                f"nothing uses. After {evidence.run.passes:,} backward passes the parameter has not changed.",
                "Write into the parameter itself: `p -= lr * p.grad`, under `torch.no_grad()`.",
                UPDATING,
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
    later = descendants(operation.outputs)
    return any(each.call or each.name in READERS or each in evidence.feeding_a_loss for each in later)


def _never_read(evidence: Evidence, idle: list[Parameter]) -> Finding | None:
    """With no optimizer, a program may be after the gradients themselves. But then it looks at them."""
    backward = evidence.passes_reaching[idle[0]][0]
    is_cleared = sum(idle[0] in each.parameters for each in evidence.clearings) >= LEAST_PASSES
    readers = [each for each in evidence.operations if not each.is_write and each.name != "data"]
    is_read = any(value.is_from_gradient for each in readers for value in each.inputs)
    if evidence.is_training or not backward.fills_grad or not is_cleared or is_read:
        return None
    return finding(
        KIND,
        f"`backward()` {on(backward)} computes gradients for {names_of(idle)}, and they are cleared without ever being "
        f"used. After {evidence.run.passes:,} backward passes no parameter has changed.",
        "Update after `backward()`: with an optimizer's `step()`, or `p -= lr * p.grad` under `torch.no_grad()`.",
        UPDATING,
        [(backward, "computes the gradients"), (evidence.clearings[-1], "clears them")],
    )
