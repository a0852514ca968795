"""The loss had no graph, a `.grad` was None, or an optimizer was given nothing that it can train."""

from ...recording.dataflow import ancestors
from ...recording.run import Failure, Operation, Value
from ..evidence import Evidence, weights_of
from ..findings import Finding, finding, on
from ..parameters import cut, not_optimized


def explain(evidence: Evidence, failure: Failure) -> Finding | None:
    raised = (failure.stack[0] if failure.stack else None, "raises the error")
    if "empty parameter list" in failure.message:
        return not_optimized.unregistered(evidence, [each for each in evidence.run.parameters if each.hidden_in])
    reads = [each for each in evidence.operations[-6:] if each.name == "grad" and not each.outputs]
    if "NoneType" in failure.message and reads and not reads[-1].inputs[0].parameter:
        return _not_a_leaf(reads[-1].inputs[0], raised)
    if "non-leaf" in failure.message:
        results = [
            value for each in evidence.operations for value in each.outputs if value.requires_grad and not value.uses
        ]
        return _not_a_leaf(results[0], raised) if results else None
    if "does not require grad" not in failure.message or not evidence.backwards:
        return None
    backward = evidence.backwards[-1]
    parameters = [each for each in evidence.run.parameters if each.requires_grad and each.uses]
    for parameter in parameters[::-1]:
        if found := cut.cut_before(evidence, backward, parameters, parameter):
            return found
    frozen = [each for step in ancestors([backward.loss]) for each in weights_of(step)]
    freezing = [use for each in frozen for use in each.uses if use.name in ("requires_grad_", "set_requires_grad")]
    return finding(
        "graph-cut",
        f"Nothing that the loss {on(backward.loss.source)} is computed from requires grad, so `backward()` has no "
        "graph to follow.",
        "Make the weights with `requires_grad=True`, and leave at least one layer unfrozen.",
        "10-gradients-and-graphs",
        [*((each, "freezes them") for each in freezing[-1:]), raised, (backward.loss.source, "computes the loss")],
    )


def _not_a_leaf(value: Value, raised: tuple[object, str]) -> Finding | None:
    maker: Operation | None = value.source
    if not maker:
        return None
    is_update = any(each.is_from_gradient for each in maker.inputs)
    return finding(
        "not-a-leaf",
        f"The tensor that `{maker.name}` makes {on(maker)} is "
        + ("the result of an operation, not a leaf" if value.requires_grad else "a new one that does not require grad")
        + ". Only a leaf that requires grad gets a `.grad`, or can be given to an optimizer.",
        "Update in place, with `w -= lr * w.grad` under `torch.no_grad()`."
        if is_update
        else "Scale or convert the tensor first, and call `requires_grad_()` on it last.",
        "11-fitting-a-line",
        [(maker, "makes it"), raised],  # type: ignore[list-item]
        maker,
    )
