"""Telling batch norm by hand, which is meant to mix samples, from another normalization along the wrong axis."""

import re

from ...recording.dataflow import LOSSES, descendants
from ...recording.run import Operation, Value
from ..evidence import weights_of
from ..source_lines import definitions_around

REDUCTIONS = {"mean", "sum", "max", "amax", "min", "std", "var", "norm", "linalg_norm", "linalg_vector_norm"}
_STATISTICS = REDUCTIONS | {"var_mean", "std_mean"}
_ARITHMETIC = {"add", "sub", "pow", "square", "abs", "sqrt", "rsqrt", "clamp", "clamp_min", "unsqueeze", "reciprocal"}
_OF_EACH_SAMPLE = re.compile(r"(layer|instance|group|channel|pixel)_?norm|rms|^_?ln(?![a-z])", re.IGNORECASE)
_OF_THE_BATCH = re.compile(r"batch_?norm|^_?bn|whiten", re.IGNORECASE)


def why_not_batch_norm(statistic: Operation, mixed: set[Operation], prediction: Value) -> str:
    """For a statistic that is taken over the samples. If it may well be meant, there is no reason."""
    if statistic.name not in _STATISTICS or statistic.outputs[0].size == 1 or not statistic.inputs[0].is_learned:
        return ""
    names = _names_around(statistic)
    tensor = _normalized_by(statistic)
    if not tensor or any(map(_OF_THE_BATCH.search, names)) or not _is_part_of_the_model(statistic, prediction):
        return ""
    for name in filter(_OF_EACH_SAMPLE.search, names):
        return f"By its name, `{name}` should normalize each sample by itself."
    statistics = [each for each in _nearby(tensor) if each.name in _STATISTICS]
    if any(each not in mixed for each in statistics):
        return "Another statistic of the same tensor is taken along another axis, for each sample."
    if not any(each.name.endswith("mean") and each.inputs[0] is tensor for each in statistics):
        return "It scales the tensor and subtracts no mean, so it is no batch norm."
    if sum(size > 1 for size in statistic.outputs[0].shape) > 1:
        return "Batch norm would take it over the positions too, and leave one number for each feature."
    if len(statistics) == 1 and not _leads_to_a_layer(statistic):
        return "It shifts the model's outputs, and scales nothing, so it is no batch norm."
    return ""


def _names_around(operation: Operation) -> list[str]:
    layer = operation.call.layer if operation.call else None
    return [*definitions_around(operation.place), *([layer.kind, layer.name] if layer else [])]


def _normalized_by(statistic: Operation) -> Value | None:
    """The tensor that the statistic is of, if it is then subtracted from that or divides it."""
    versions = [statistic.inputs[0]]
    while (source := versions[-1].source) and source.name in ("pow", "square", "abs", "sub", "mul"):
        is_a_square = source.name == "mul" and source.inputs[0] is source.inputs[-1]
        is_centering = source.name == "sub" and source.inputs[-1].made_with == "mean"
        if source.name in ("mul", "sub") and not (is_a_square or is_centering):
            break
        versions.append(source.inputs[0])
    after_it = set(descendants(statistic.outputs, lambda each: each.name in _ARITHMETIC))
    users = descendants(versions[-1:], lambda each: each.name in ("add", "sub"))
    meetings = [each for each in users if each in after_it and each.name in ("sub", "div", "mul")]
    return versions[-1] if meetings else None


def _nearby(tensor: Value) -> list[Operation]:
    """What takes this tensor, as it is or after some arithmetic on each element."""

    def keeps_it(operation: Operation) -> bool:
        is_a_square = operation.name == "mul" and operation.inputs[0] is operation.inputs[-1]
        return is_a_square or operation.name in ("sub", "pow", "square", "abs")

    return descendants([tensor], keeps_it)


def _leads_to_a_layer(statistic: Operation) -> bool:
    later = descendants(statistic.outputs)
    return any(len(weight.shape) > 1 for each in later for weight in weights_of(each))


def _is_part_of_the_model(statistic: Operation, prediction: Value) -> bool:
    """A loss by hand may well standardize its features over the batch, as Barlow Twins does."""
    return _leads_to_a_layer(statistic) or any(each.name in LOSSES for each in prediction.uses)
