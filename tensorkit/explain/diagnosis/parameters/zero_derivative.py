"""An operation on the way to the loss has a derivative of zero, so the gradients behind it are all zero."""

from ...recording.dataflow import ancestors
from ..evidence import Evidence, made_by, names_of, weights_of
from ..findings import Finding, finding, on

_STEPS = {"round", "floor", "ceil", "trunc", "sign", "sgn", "heaviside", "__floordiv__", "floor_divide", "div"}
# Through these a zero comes from the other operand: a weight or a coefficient that starts at 0, or a mask.
_PRODUCTS = (
    "mul",
    "linear",
    "matmul",
    "mm",
    "conv",
    "einsum",
    "where",
    "masked_fill",
    "__getitem__",
    "embedding",
    "cat",
)


def check(evidence: Evidence) -> Finding | None:
    learning = {parameter for used in evidence.learning_from.values() for parameter in used}
    stuck = {
        parameter
        for parameter, passes in evidence.passes_reaching.items()
        if parameter in learning and len(passes) > 1 and not any(each.gradients[parameter].after for each in passes)
    }
    for backward in evidence.backwards[:4] if stuck else ():
        for operation in backward.zeroed_by:
            behind = [each for step in ancestors(operation.inputs) for each in weights_of(step) if each in stuck]
            behind += [each for each in weights_of(operation) if each in stuck]
            if not behind or operation.name.startswith(_PRODUCTS):
                continue
            if operation.name in _STEPS:
                why, fix = (
                    "It is a step function, flat between its steps. ",
                    "Compute the loss from the value before it.",
                )
            elif "softmax" in operation.name or operation.name == "cross_entropy":
                why, fix = (
                    "",
                    "Softmax over a single score is always 1. For one output, use a sigmoid or BCEWithLogitsLoss.",
                )
                if 1 not in operation.inputs[0].shape:
                    fix = "Scale its input down, and check its `dim`."
            else:
                low, high = operation.inputs[0].low, operation.inputs[0].high
                why, fix = (
                    f"Its input runs from {low:.3g} to {high:.3g}, and it is flat there. ",
                    "Remove it, or bring its input into the range where it has a slope.",
                )
            return finding(
                "zero-derivative",
                f"A gradient arrives at `{operation.name.strip('_')}` {on(operation)}, and only zeros leave it. {why}"
                f"So the gradient of {names_of(behind)} was exactly 0 at every watched pass, and they cannot learn.",
                fix,
                "15-surprising-gradients",
                [
                    (made_by(operation.outputs[0]), "has a derivative of zero"),
                    (operation, "calls it"),
                    (made_by(operation.inputs[0]), "makes its input"),
                ],
                operation,
            )
    return None
