"""A loss is built from a gradient that has no graph, as a gradient penalty is without `create_graph=True`."""

from ...recording.dataflow import LOSSES, descendants
from ...recording.run import Operation
from ..evidence import Evidence, by_line, first
from ..findings import Finding, caller_of, finding
from ..lessons import CREATE_GRAPH
from ..phrases import on

# After these, a gradient is meant as a constant: a perturbation of the input, or a weight on some term.
_DELIBERATE = {"sign", "detach", "data"}


def check(evidence: Evidence) -> Finding | None:
    for backward, *_ in by_line(evidence.backwards):
        if any(each.requires_grad for each in backward.results):
            continue
        later = descendants(backward.results, _stays_constant)
        joining = first(each for each in later if any(value.requires_grad for value in each.inputs))
        if joining and joining in evidence.feeding_a_loss and _is_a_term(joining):
            return finding(
                "graph-cut",
                f"`autograd.grad` {on(backward)} returns a gradient with no graph, and it becomes part of a loss "
                f"{on(joining)}. There it is a constant, so nothing is learned from how it depends on the parameters.",
                "Pass `create_graph=True` to `autograd.grad`.",
                CREATE_GRAPH,
                [(backward, "computes the gradient"), (joining, "puts it in the loss"), *caller_of(backward)],
                backward,
            )
    return None


def _stays_constant(operation: Operation) -> bool:
    return operation.name not in _DELIBERATE and not any(each.requires_grad for each in operation.inputs)


def _is_a_term(operation: Operation) -> bool:
    """Added to a parameter or an input, it is a step. Added to a result, it is a term of the loss."""
    is_step = any(each.parameter for each in operation.inputs) or not operation.grad_enabled
    is_sum = operation.name in ("add", "sub", "add_") or operation.name in LOSSES
    goes_into_a_model = any(each.call and each.name not in LOSSES for each in descendants(operation.outputs)[:3])
    return is_sum and not is_step and not goes_into_a_model
