"""The loss had no graph, a `.grad` was None, or an optimizer was given nothing that it can train."""

from ...recording.run import Backward, Failure
from ..evidence import Evidence, first, last, switches_grad, weights_behind
from ..findings import Finding, caller_of, finding, raiser_of
from ..lessons import LEAVES
from ..parameters import cut, not_a_leaf, unregistered
from ..phrases import on


def explain(evidence: Evidence, failure: Failure) -> Finding | None:
    if "empty parameter list" in failure.message:
        hidden = first(each for each in evidence.run.parameters if each.hidden_in)
        return unregistered.explain(hidden) if hidden else None
    if "NoneType" in failure.message:
        read = last(each for each in evidence.operations[-6:] if each.name == "grad" and not each.outputs)
        return not_a_leaf.explain(read.inputs[0], raiser_of(failure)) if read and not read.inputs[0].parameter else None
    if "non-leaf" in failure.message:
        results = [value for each in evidence.operations for value in each.outputs]
        unused = first(each for each in results if each.requires_grad and not (each.uses or each.memory.parameter))
        return not_a_leaf.explain(unused, raiser_of(failure)) if unused else None
    if "does not require grad" in failure.message and evidence.backwards:
        return _cut(evidence) or _nothing_requires_grad(evidence.backwards[-1], failure)
    return None


def _cut(evidence: Evidence) -> Finding | None:
    parameters = [each for each in evidence.run.parameters if each.requires_grad and each.uses]
    for parameter in reversed(parameters):
        if found := cut.cut_before(evidence.backwards[-1], parameter, parameters):
            return found
    return None


def _nothing_requires_grad(backward: Backward, failure: Failure) -> Finding:
    frozen = last(weights_behind([backward.loss]))
    freezing = last(filter(switches_grad, frozen.uses)) if frozen else None
    return finding(
        "graph-cut",
        f"Nothing that the loss {on(backward.loss.source)} is computed from requires grad, so `backward()` has no "
        "graph to follow.",
        "Leave at least one layer unfrozen." if frozen else "Make the weights with `requires_grad=True`.",
        LEAVES,
        [
            (freezing, "freezes the weights"),
            *raiser_of(failure),
            (backward.loss.source, "computes the loss"),
            *caller_of(freezing),
        ],
    )
