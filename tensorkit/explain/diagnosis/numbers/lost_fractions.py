"""Fractions are stored into a tensor of integers, and what is left of them is trained on."""

from ...recording.dataflow import descendants, origin
from ...recording.run import Operation
from ..evidence import Evidence
from ..findings import Finding, finding, on

_CASTS = {"long", "int", "short", "byte", "to", "type", "type_as"}
_TAKE_INDICES = {
    "embedding",
    "cross_entropy",
    "nll_loss",
    "one_hot",
    "gather",
    "scatter_",
    "scatter",
    "index_select",
    "eq",
}


def check(evidence: Evidence) -> Finding | None:
    examined = set()
    for operation in evidence.operations if evidence.is_training else ():
        if "lost" not in operation.facts or operation.stack in examined:
            continue
        examined.add(operation.stack)
        if _is_accident(evidence, operation):
            result, lost = operation.outputs[0], operation.facts["lost"]
            made = result
            while made.source and made.source.inputs and made.source.inputs[0].memory is made.memory:
                made = made.source.inputs[0]
            return finding(
                "fractions-lost",
                f"Fractions go into a tensor of dtype {result.dtype} {on(operation)}: {lost:.4g} becomes {int(lost)}. "
                "The model is trained on what is left.",
                "Make that tensor with a floating dtype, such as `dtype=torch.float32`.",
                "09-dtypes-and-promotion",
                [
                    (made.source, "chooses the dtype"),
                    (operation, "stores the fractions"),
                    (
                        (made.source and made.source.inputs and origin(made.source.inputs[0]).source) or None,
                        "makes the integers",
                    ),
                ],
                operation,
            )
    return None


def _is_accident(evidence: Evidence, operation: Operation) -> bool:
    """A cast on purpose makes indices or levels. By accident, the result is used as a real number again."""
    result = operation.outputs[0]
    writes = [value for each in result.memory.writes for value in each.outputs]
    later = descendants(
        [result, *writes],
        lambda each: bool(each.outputs) and not each.outputs[0].is_float and each.name not in _TAKE_INDICES,
    )
    as_numbers = [
        each
        for each in later
        if each in evidence.feeding_a_loss
        and each.name not in _TAKE_INDICES
        and each.outputs
        and each.outputs[0].is_float
        if not (each.name == "__getitem__" and each.inputs[0].is_float)
    ]
    if operation.name not in _CASTS:
        return (
            bool(as_numbers)
            or (operation in evidence.feeding_a_loss and result.is_learned)
            or any(each in evidence.feeding_a_loss for each in result.memory.writes[-1:] if not later)
        )
    has_lost_everything = result.low == result.high and operation.inputs[0].low != operation.inputs[0].high
    return bool(as_numbers) and not result.is_learned and (has_lost_everything or operation.inputs[0].largest <= 1)
