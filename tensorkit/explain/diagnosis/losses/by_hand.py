"""A negative log-likelihood is written by hand, and picks its numbers from the raw scores."""

from ...recording.dataflow import REARRANGING, origin
from ...recording.run import Operation, Value
from ..evidence import Evidence, by_line, weights_of
from ..findings import Finding, finding
from ..lessons import LOGITS
from ..phrases import described, range_of

_LINEAR = (REARRANGING - {"__getitem__"}) | {"mean", "sum", "neg", "mul", "div"}


def check(evidence: Evidence) -> Finding | None:
    for backward, *_ in by_line(evidence.learning_from):
        picking = _averaged_in(backward.loss)
        if not picking or not _picks_classes(picking):
            continue
        scores = origin(picking.inputs[0])
        is_from_a_layer = scores.made_with in ("linear", "matmul", "add")
        if is_from_a_layer and any(each in evidence.updated for each in weights_of(scores.source)):
            return finding(
                "wrong-kind-of-scores",
                f"{described(picking)} picks raw scores, {range_of(scores)}, and the loss uses them as if they were "
                "log-probabilities. It then has no lower bound, and falls by making scores ever larger.",
                "Apply `log_softmax` to the scores before picking from them.",
                LOGITS,
                [
                    (picking, "picks them"),
                    (scores.source, "computes the scores"),
                    (backward.loss.source, "computes the loss"),
                ],
                picking,
            )
    return None


def _averaged_in(loss: Value) -> Operation | None:
    """What made the values of which the loss is only a weighted sum."""
    operation = loss.source
    while operation and operation.name in _LINEAR:
        learned = [each for each in operation.inputs if each.requires_grad]
        operation = learned[0].source if len(learned) == 1 else None
    return operation


def _picks_classes(operation: Operation) -> bool:
    if operation.name not in ("gather", "__getitem__") or operation.inputs[-1].dtype != "int64":
        return False
    return (
        operation.outputs[0].size * operation.inputs[0].shape[-1]
        == operation.inputs[0].size
        > operation.outputs[0].size
    )
