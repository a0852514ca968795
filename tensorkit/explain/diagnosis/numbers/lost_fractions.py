"""Fractions are stored into a tensor of integers, and what is left of them is trained on."""

from ...recording.dataflow import descendants
from ...recording.run import Operation, Value
from ..evidence import Evidence, by_line
from ..findings import Finding, finding
from ..lessons import CASTING
from ..phrases import on

_CASTS = {"long", "int", "short", "byte", "to", "type", "type_as"}
_TAKE_INDICES = {"embedding", "cross_entropy", "nll_loss", "one_hot", "gather", "scatter_", "scatter", "index_select"}


def check(evidence: Evidence) -> Finding | None:
    if not evidence.is_training:
        return None
    for operation, *_ in by_line(each for each in evidence.operations if "lost" in each.facts):
        if _is_accident(evidence, operation):
            return _finding(operation)
    return None


def _finding(operation: Operation) -> Finding:
    result, lost = operation.outputs[0], operation.facts["lost"]
    maker = _allocation_of(result).source
    return finding(
        "fractions-lost",
        f"Fractions go into a tensor of dtype {result.dtype} {on(operation)}: {lost:.4g} becomes {int(lost)}. "
        "The model is trained on what is left.",
        "Make that tensor with a floating dtype, such as `dtype=torch.float32`.",
        CASTING,
        [
            (maker, "chooses the dtype"),
            (operation, "stores the fractions"),
            (maker.inputs[0].source if maker and maker.inputs else None, "makes what that is made from"),
        ],
        operation,
    )


def _allocation_of(value: Value) -> Value:
    while value.source and value.source.inputs and value.source.inputs[0].memory is value.memory:
        value = value.source.inputs[0]
    return value


def _is_accident(evidence: Evidence, operation: Operation) -> bool:
    """A cast on purpose makes indices or levels. By accident, the result is used as a real number again."""
    given, result = (operation.inputs or operation.outputs)[0], operation.outputs[0]
    versions = [result, *(value for each in result.memory.writes for value in each.outputs)]
    later = descendants(versions, lambda each: not _gives_floats(each) and not _takes_indices(each))
    as_numbers = [each for each in later if _gives_floats(each) and not _takes_indices(each)]
    if not any(each in evidence.feeding_a_loss for each in as_numbers):
        return False
    has_lost_everything = result.low == result.high and given.low != given.high
    return operation.name not in _CASTS or (not result.is_learned and (has_lost_everything or given.largest <= 1))


def _gives_floats(operation: Operation) -> bool:
    return any(each.is_float for each in operation.outputs)


def _takes_indices(operation: Operation) -> bool:
    is_subscript = operation.name == "__getitem__" and operation.inputs[0].is_float
    return operation.name in _TAKE_INDICES or operation.name == "eq" or is_subscript
