"""An operation on the way to the loss has a derivative of zero, so the gradients behind it are all zero."""

from ...recording.dataflow import ancestors
from ...recording.run import Operation, Parameter
from ..evidence import Evidence, made_by, weights_behind, weights_of
from ..findings import Finding, finding
from ..lessons import MISSING_GRADIENTS
from ..phrases import by_number, described, names_of, range_of

_STEPS = {"round", "floor", "ceil", "trunc", "sign", "sgn", "heaviside", "__floordiv__", "floor_divide"}
# Through these a zero comes from the other operand: a weight or a coefficient that starts at 0, or a mask.
_PRODUCTS = (
    "mul", "linear", "matmul", "mm", "conv", "einsum", "where", "masked_fill", "__getitem__", "embedding", "cat",
)  # fmt: skip


def check(evidence: Evidence) -> Finding | None:
    stuck = _with_only_zeros(evidence)
    for backward in evidence.backwards[:4] if stuck else ():
        for operation in backward.zeroed_by:
            behind = [each for each in weights_behind(operation.inputs) + weights_of(operation) if each in stuck]
            if behind and not operation.name.startswith(_PRODUCTS):
                return _finding(operation, behind)
    return _of_one_number(evidence)


def _of_one_number(evidence: Evidence) -> Finding | None:
    """Normalizing a single number gives a constant. Rounding can leave a gradient that is not quite zero."""
    for backward in list(evidence.learning_from)[:1]:
        steps = ancestors([backward.loss])
        for operation in filter(_normalizes_one_number, steps):
            behind = [each for each in weights_behind(operation.inputs[:1]) if each in evidence.updated]
            if behind:
                return finding(
                    "zero-derivative",
                    f"{described(operation)} works along an axis of size 1, in a tensor of shape "
                    f"{operation.inputs[0].shape}. The result does not depend on the size of that one number, so its "
                    f"derivative is zero, and {names_of(behind)} cannot learn through it.",
                    "Remove it, or normalize along an axis that has several features.",
                    MISSING_GRADIENTS,
                    [(made_by(operation.outputs[0]), "has a derivative of zero"), (operation, "calls it")],
                    operation,
                )
    return None


def _normalizes_one_number(operation: Operation) -> bool:
    if operation.name == "layer_norm":
        return operation.argument(1, "normalized_shape") in (1, (1,))
    dim = operation.argument(2, "dim", 1)
    return operation.name == "normalize" and isinstance(dim, int) and operation.inputs[0].shape[dim:][:1] == (1,)


def _with_only_zeros(evidence: Evidence) -> set[Parameter]:
    stuck = set()
    for parameter in {each for updates in evidence.learning_from.values() for each in updates}:
        passes = evidence.passes_reaching[parameter]
        if len(passes) > 1 and not any(each.gradients[parameter].after for each in passes):
            stuck.add(parameter)
    return stuck


def _reason_and_fix(operation: Operation) -> tuple[str, str]:
    given, is_softmax = operation.inputs[0], "softmax" in operation.name or operation.name == "cross_entropy"
    if operation.name in _STEPS or operation.kwargs.get("rounding_mode"):
        return "It is a step function, flat between its steps.", "Compute the loss from the value before it."
    if is_softmax and 1 in given.shape:
        return (
            f"Its input has shape {given.shape}, and the softmax of a single score is always 1.",
            "Check its `dim`. For one output, use a sigmoid or `BCEWithLogitsLoss`.",
        )
    reason = f"It is given values {range_of(given)}, and it is flat there."
    return reason, "Bring its input into the range where its derivative is not 0, or use another function."


def _finding(operation: Operation, behind: list[Parameter]) -> Finding:
    reason, fix = _reason_and_fix(operation)
    return finding(
        "zero-derivative",
        f"A gradient arrives at {described(operation)}, and only zeros leave it. {reason} So every watched gradient of "
        f"{names_of(behind)} was exactly 0, and {by_number(behind, 'it', 'they')} cannot learn.",
        fix,
        MISSING_GRADIENTS,
        [
            (made_by(operation.outputs[0]), "has a derivative of zero"),
            (operation, "calls it"),
            (made_by(operation.inputs[0]), "makes its input"),
        ],
        operation,
    )
