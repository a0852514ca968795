"""A negative log-likelihood is written by hand, and picks its numbers from the raw scores, or lacks its minus sign."""

from ...recording.dataflow import REARRANGING, ancestors, origin
from ...recording.run import Backward, Operation, Value
from ..evidence import Evidence, by_line, first, weights_behind, weights_of
from ..findings import Finding, finding
from ..lessons import LOGITS
from ..phrases import described, on, range_of

_LINEAR = (REARRANGING - {"__getitem__"}) | {"mean", "sum", "neg", "mul", "div"}


def check(evidence: Evidence) -> Finding | None:
    for backward, *_ in by_line(evidence.learning_from):
        if not (picking := _picking_in(backward.loss)):
            continue
        if found := _of_raw_scores(evidence, backward, picking) or _upside_down(evidence, backward, picking):
            return found
    return None


def _of_raw_scores(evidence: Evidence, backward: Backward, picking: Operation) -> Finding | None:
    scores = _scores_of(picking)
    is_from_a_layer = scores.made_with in ("linear", "matmul", "add")
    if not (is_from_a_layer and any(each in evidence.updated for each in weights_of(scores.source))):
        return None
    return finding(
        "wrong-kind-of-scores",
        f"{described(picking)} picks raw scores, {range_of(scores)}, and the loss uses them as if they were "
        "log-probabilities. It then has no lower bound, and falls by making scores ever larger.",
        "Apply `log_softmax` to the scores before picking from them.",
        LOGITS,
        [(picking, "picks them"), (scores.source, "computes the scores"), (backward.loss.source, "computes the loss")],
        picking,
    )


def _upside_down(evidence: Evidence, backward: Backward, picking: Operation) -> Finding | None:
    """A policy's log-probabilities are weighted by rewards, of either sign. A classifier's are only averaged."""
    scores, losses = _scores_of(picking), evidence.run.losses.get(backward.place)
    is_weighted = any(len(each.inputs) > 1 for each in ancestors([backward.loss]) if each.time > picking.time)
    trains_a_model = any(each in evidence.updated and len(each.shape) > 1 for each in weights_behind([scores])[-2:])
    if scores.made_with not in ("log_softmax", "log") or is_weighted or not trains_a_model or not losses:
        return None
    if len(evidence.run.losses) > 1 or not losses.points or losses.points[0] >= 0 or losses.last > 2 * losses.points[0]:
        return None
    return finding(
        "loss-diverges",
        f"The loss {on(backward.loss.source)} went from {losses.points[0]:.3g} to {losses.last:.3g}. It is made of the "
        "log-probabilities of the right classes, with no minus sign, so training makes those classes ever less likely.",
        "Put a minus sign before it.",
        LOGITS,
        [(backward.loss.source, "computes the loss"), (picking, "picks the log-probabilities")],
        picking,
    )


def _scores_of(picking: Operation) -> Value:
    return origin(next(each for each in picking.inputs if each.requires_grad))


def _picking_in(loss: Value) -> Operation | None:
    """What picks one class for each sample, if the loss is only a weighted sum of its results."""
    operation = loss.source
    while operation and not _picks_classes(operation):
        learned = [each for each in operation.inputs if each.requires_grad]
        operation = learned[0].source if len(learned) == 1 and operation.name in _LINEAR else None
    return operation


def _picks_classes(operation: Operation) -> bool:
    if operation.name == "mul":
        mask = first(each for each in operation.inputs if not each.requires_grad)
        return bool(mask and origin(mask).made_with == "one_hot" and mask.shape == operation.outputs[0].shape)
    if operation.name not in ("gather", "__getitem__") or operation.inputs[-1].dtype != "int64":
        return False
    scores, picked = operation.inputs[0], operation.outputs[0]
    return scores.requires_grad and picked.size * scores.shape[-1] == scores.size > picked.size
