"""A loss is built from a gradient that has no graph, as a gradient penalty is without `create_graph=True`."""

from ...recording.dataflow import LOSSES, descendants
from ...recording.run import Operation
from ..evidence import Evidence, callers_of
from ..findings import Finding, finding, on

# After these, a gradient is meant as a constant: a perturbation of the input, or a weight on some term.
_DELIBERATE = {"sign", "detach", "data"}


def check(evidence: Evidence) -> Finding | None:
    examined = set()
    for backward in evidence.backwards:
        if backward.stack in examined or any(each.requires_grad for each in backward.results):
            continue
        examined.add(backward.stack)
        later = descendants(backward.results, _stays_constant)
        joining = next((each for each in later if any(value.requires_grad for value in each.inputs)), None)
        if joining and joining in evidence.feeding_a_loss and _is_a_term(joining):
            return finding(
                "graph-cut",
                f"`autograd.grad` {on(backward)} returns a gradient with no graph, and it becomes part of a loss "
                f"{on(joining)}. There it is a constant, so nothing is learned from how it depends on the parameters.",
                "Pass `create_graph=True` to `autograd.grad`.",
                "12-controlling-the-graph",
                [(backward, "computes the gradient"), (joining, "puts it in the loss"), *callers_of(backward)],
                backward,
            )
    return None


def _stays_constant(operation: Operation) -> bool:
    return operation.name not in _DELIBERATE and not any(each.requires_grad for each in operation.inputs)


def _is_a_term(operation: Operation) -> bool:
    """Added to a parameter or an input, it is a step. Added to a result, it is a term of the loss."""
    is_step = any(each.parameter for each in operation.inputs) or not operation.grad_enabled
    is_sum = operation.name in ("add", "sub", "add_") or operation.name in LOSSES
    return (
        is_sum
        and not is_step
        and not any(each.call for each in descendants(operation.outputs)[:3] if each.name not in LOSSES)
    )
